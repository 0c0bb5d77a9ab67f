import pytest

from elicit_app.admin import answers
from elicit_app.core import answering, chats, events, messages, provisioning
from elicit_app.core.caller import SERVER, Caller
from elicit_app.models import Elicitation, Event
from elicit_app.protocol import Action
from tests.admin.pages import QUESTIONS, address, text
from tests.support.world import CONFIRMATION, form

REGION = {"title": "Region", "oneOf": [{"const": "q7", "title": "Europe"}, {"const": "q9", "title": "Asia"}]}


def cancel(client, *questions, query="", **extra):
    data = {"action": "cancel", "_selected_action": [question.id for question in questions], **extra}
    return client.post(QUESTIONS + query, data, follow=True)


def test_a_question_reads_in_plain_language_with_its_timeline(root, team):
    question = team.ask("Deploy **now**?", form(region=REGION, replicas={"type": "integer", "default": 2}))
    messages.post(team.chat.id, "Why now?", by=Caller.person(team.person), about=question)
    team.respond(question, content={"region": "q7", "replicas": 0}, comment="After lunch")

    page = root.get(address(question))
    assert "<strong>now</strong>" in page.text
    assert "Region Europe Replicas 0 changed from 2 After lunch Answered by ada in the browser" in text(page)
    assert [(what, event.actor, said) for event, what, said in page.context["timeline"].moments] == [
        ("Asked", "deployer", ""),
        ("Message posted", "ada", "Why now?"),
        ("Accepted", "ada", ""),
    ]
    assert "Region: Europe; Replicas: 0" in text(root.get(QUESTIONS))


def test_votes_links_and_revisions_are_shown(root, team):
    grace = provisioning.provision("grace", "deployer")[0]
    chats.add_member(team.chat, grace, by=SERVER)
    vote = team.ask(schema=CONFIRMATION, quorum=2)
    answering.respond(vote, Action.ACCEPT, by=Caller.person(grace), comment="Fine by me")
    link = team.ask(url="https://example.com/consent", replaces=vote.id)

    assert "1 of 2 approvals grace: yes, “Fine by me”" in text(root.get(address(vote)))
    assert "A revised question" in text(root.get(address(vote)))
    assert "https://example.com/consent" in text(root.get(address(link)))


def test_a_polling_agent_cannot_push_the_rest_out_of_the_timeline(root, team):
    question = team.ask()
    for _ in range(answers.TIMELINE_LENGTH + 1):
        events.record(Event.Type.AGENT_LEFT, team.chat.id, SERVER, elicitation_id=question.id)
    moments, is_abridged, *_ = answers.timeline(question)
    assert (moments[0].what, len(moments), is_abridged) == ("Asked", answers.TIMELINE_LENGTH + 1, True)


def test_agent_text_stays_text(root, team):
    hostile = '"><script>alert(1)</script>\u202e'
    schema = form(**{hostile: {"enum": [hostile], "description": hostile}}) | {
        "x-elicit": {"command": hostile}
    }
    fields = {"tool_name": hostile, "metadata": {hostile: hostile}}
    closed = team.respond(team.ask(hostile, schema, **fields), content={hostile: hostile}, comment=hostile)
    pending = team.ask(hostile)

    for page in (root.get(QUESTIONS), root.get(address(closed)), root.get("/admin/"), cancel(root, pending)):
        assert "<script>alert" not in page.text
        assert '&lt;/script&gt;<span class="unseen">U+202E</span>' in page.text


def test_cancelling_asks_first_and_is_recorded(root, team):
    question = team.ask()
    assert "Cancel 1 question?" in text(cancel(root, question))
    assert "at most 2000" in text(cancel(root, question, confirmed="yes", reason="x" * 2001))
    assert Elicitation.objects.get().is_pending

    assert "Withdrawn by root in the admin" in text(
        cancel(root, question, confirmed="yes", reason="Wrong week")
    )
    question.refresh_from_db()
    assert (question.status, question.comment, question.responded_by) == ("CANCELLED", "Wrong week", None)
    assert question.events.filter(type=Event.Type.CLOSED, actor="root", channel="admin").count() == 1


def test_cancelling_leaves_an_answer_that_came_first(root, team):
    answered, pending = team.ask("First?"), team.ask("Second?")
    team.respond(answered, content={"answer": "yes"})

    page = text(cancel(root, answered, pending, query="?status=PENDING", confirmed="yes"))
    assert "“First?” was left as it is" in page
    assert "Cancelled 1 question." in page
    assert dict(Elicitation.objects.values_list("message", "status")) == {
        "First?": "ACCEPTED",
        "Second?": "CANCELLED",
    }
    assert "Only a pending question" in text(cancel(root, answered))


def test_not_even_a_superuser_adds_edits_or_deletes(root, team):
    question = team.respond(team.ask(), content={"answer": "no"})
    before = list(Elicitation.objects.values()), Event.objects.count()

    for path in (address(question), address(question, "delete"), f"{QUESTIONS}add/"):
        assert root.post(path, {"content": '{"answer": "yes"}', "post": "yes"}).status_code == 403
    root.post(QUESTIONS, {"action": "delete_selected", "_selected_action": question.id, "post": "yes"})
    assert (list(Elicitation.objects.values()), Event.objects.count()) == before


def test_viewing_does_not_allow_cancelling(clerk, team):
    question, viewer = team.ask(), clerk("view_elicitation")
    assert "Cancel question" not in text(viewer.get(address(question)))
    cancel(viewer, question, confirmed="yes")
    assert Elicitation.objects.get().is_pending

    cancel(clerk("change_elicitation"), question, confirmed="yes")
    assert Elicitation.objects.get().status == "CANCELLED"


def test_staff_without_the_permission_see_no_question(clerk, team):
    question, outsider = team.ask("A secret plan"), clerk("view_agent")
    for path in (QUESTIONS, address(question), address(question, "history"), f"{QUESTIONS}export.jsonl"):
        assert outsider.get(path).status_code == 403
    assert (
        outsider.post(QUESTIONS, {"action": "export_csv", "_selected_action": question.id}).status_code == 403
    )
    home = outsider.get("/admin/")
    assert home.status_code == 200
    assert "secret plan" not in home.text


@pytest.mark.parametrize(
    "path", ["/admin/", QUESTIONS, f"{QUESTIONS}export.csv", "/admin/elicit/template/preview/"]
)
def test_the_admin_is_for_staff(client, team, path):
    assert client.get(path).url.startswith("/admin/login/")
    client.force_login(team.person)
    assert client.get(path, follow=True).status_code == 403


def test_an_unknown_question_is_not_found(root):
    assert root.get(f"{QUESTIONS}elicit_0/change/").status_code == 404
