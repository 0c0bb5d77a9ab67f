"""A decision keeps the words that were on its card, whatever the agent does to them afterwards."""

import csv
import io
import json

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from elicit_app.core import asking, closing, messages, payloads, steps
from elicit_app.core.question import Question
from elicit_app.models import Elicitation, Message
from elicit_app.protocol.errors import CardChanged, NotFound
from tests.admin.pages import QUESTIONS, address, text
from tests.support.html import words
from tests.support.team import signed_in
from tests.support.world import CONFIRMATION


def stored(question):
    return Elicitation.objects.get(pk=question.id)


def record(question):
    return payloads.elicitation(stored(question))


def said(wording):
    return wording.placeholder_text, [message.text for message in wording.thread]


def in_order(whole, *pieces):
    places = [whole.index(piece) for piece in pieces]
    return places == sorted(places)


@pytest.fixture
def rewritten(team):
    question = team.ask("Run the migration?", CONFIRMATION)
    scope, backup = team.write(question, "Only staging is touched"), team.write(question, "A backup exists")
    team.edit(question.placeholder, "This is a dry run")
    team.respond(stored(question))
    team.edit(scope, "Production is touched too")
    team.delete(backup)
    team.edit(question.placeholder, "This is for real")
    team.write(question, "All done")
    return question


THEN = ("This is a dry run", "Run the migration?", "Only staging is touched", "A backup exists")
SINCE = (
    "deployer edited the text above the question to say",
    "This is for real",
    "deployer edited “Only staging is touched” to say",
    "Production is touched too",
    "deployer wrote",
    "All done",
    "deployer deleted “A backup exists”",
)


def test_the_closed_card_and_the_admin_show_the_words_then_and_the_edits_after(team, root, rewritten):
    chat = words(signed_in(team.person).get(team.chat.get_absolute_url()).text, "#timeline")
    for page in (chat, text(root.get(address(rewritten)))):
        assert in_order(page, *THEN, "Confirmed by ada", "Changes since the card that ada saw", *SINCE)


def test_the_admins_timeline_gives_each_version_in_its_place(root, rewritten):
    timeline = words(root.get(address(rewritten)).text, "#timeline")
    before, after = timeline.split("Accepted")
    assert in_order(before, "Only staging is touched", "A backup exists", "Placeholder edited", "a dry run")
    assert in_order(after, "Message edited", "Production is", "Message deleted", "for real", "All done")
    assert "Production" not in before and "for real" not in before


def test_both_exports_give_the_words_then_and_the_edits_after(root, rewritten):
    sheet = root.get(f"{QUESTIONS}export.csv").getvalue().decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(sheet, newline=""))
    line = json.loads(root.get(f"{QUESTIONS}export.jsonl").getvalue())
    for exported in (row, line):
        assert exported["shown_placeholder"] == "This is a dry run"
        assert exported["shown_thread"] == "deployer: Only staging is touched\ndeployer: A backup exists"
        assert in_order(exported["later_changes"], *SINCE)


def test_each_vote_keeps_its_own_words(team, root):
    bob = team.colleague("bob")
    question = team.ask("Rotate?", CONFIRMATION, quorum=2)
    scope = team.write(question, "One key")
    team.respond(question)
    team.edit(scope, "Every key")
    bob.respond(stored(question))
    team.delete(scope)

    closed = record(question)
    assert [said(vote.shown) for vote in closed.votes] == [(None, ["One key"]), (None, ["Every key"])]
    assert (said(closed.shown), closed.thread) == ((None, ["Every key"]), [])
    assert "When ada voted, the card said: deployer" in text(root.get(address(question)))
    assert "When bob voted" not in text(root.get(address(question)))
    assert "One key" in root.get(f"{QUESTIONS}export.csv").getvalue().decode()


@pytest.mark.parametrize("quorum", [1, 2])
def test_words_that_the_person_has_not_seen_cannot_be_accepted(team, quorum):
    team.colleague("bob")
    question = team.ask("Go?", CONFIRMATION, quorum=quorum)
    scope = team.write(question, "Staging")
    as_read = stored(question)
    team.edit(scope, "Production")

    with pytest.raises(CardChanged):
        team.respond(as_read, revision=scope.seq)
    assert (record(question).status, record(question).votes) == ("PENDING", [])

    team.respond(stored(question), "decline", revision=scope.seq)
    assert (record(question).status, said(record(question).shown)) == ("DECLINED", (None, ["Staging"]))


def test_repeating_an_accepted_answer_still_stands_after_an_edit(team):
    question = team.respond(team.ask("Go?", CONFIRMATION), revision=0)
    team.write(question, "Going")
    assert team.respond(stored(question), revision=0).status == "ACCEPTED"


@pytest.mark.parametrize("close", ["respond", "withdraw"])
def test_a_row_read_before_a_change_is_pinned_after_it(team, close):
    question = team.ask("Go?", CONFIRMATION)
    read_earlier = stored(question)
    team.write(question, "Wait")
    team.respond(read_earlier) if close == "respond" else closing.cancel(read_earlier, by=team.asker)
    assert said(payloads.elicitation(read_earlier).shown) == said(record(question).shown) == (None, ["Wait"])


def test_a_row_read_before_an_edit_still_gives_the_words_that_were_accepted(team):
    question = team.ask("Go?", CONFIRMATION)
    scope = team.write(question, "Staging")
    team.respond(question)
    read_earlier = stored(question)
    team.edit(scope, "Production")
    assert said(payloads.elicitation(read_earlier).shown) == (None, ["Staging"])


def test_a_change_that_shows_nowhere_is_no_revision(team):
    question = team.ask("Go?", CONFIRMATION)
    team.delete(question.placeholder)
    assert team.respond(stored(question), revision=0).status == "ACCEPTED"


def test_voting_again_on_newer_words_pins_those(team):
    team.colleague("bob")
    question = team.respond(team.ask("Go?", CONFIRMATION, quorum=2), revision=0)
    team.write(question, "Production")
    team.respond(question)
    assert said(record(question).votes[0].shown) == (None, [])
    team.respond(question, revision=question.revision)
    assert said(record(question).votes[0].shown) == (None, ["Production"])


def test_two_edits_from_one_reading_lose_no_version(team):
    question = team.ask("Go?", CONFIRMATION)
    first = team.write(question, "One")
    second = Message.objects.get(pk=first.id)
    team.edit(first, "Two")
    team.respond(stored(question))
    team.edit(second, "Three")
    assert said(record(question).shown) == (None, ["Two"])


def test_a_deleted_message_cannot_be_edited(team):
    message = team.write(team.ask(), "One")
    read_earlier = Message.objects.get(pk=message.id)
    team.delete(message)
    with pytest.raises(NotFound):
        team.edit(read_earlier, "Two")


def test_a_card_does_not_stand_on_a_message_that_has_gained_words(team):
    empty, _ = messages.post(team.chat.id, "", by=team.asker)
    team.edit(Message.objects.get(pk=empty.id), "Only staging")
    asked = asking.ask(team.chat.id, Question("Go?"), by=team.asker, placeholder=empty)
    assert asked.elicitation.placeholder_id != empty.id


def test_progress_shown_beside_a_card_stays_in_the_timeline(team, root):
    question = team.ask()
    step = steps.add(question.placeholder, by=team.asker, status="RUNNING", origin={}, text="Only staging")
    steps.change(step, by=team.asker, origin={}, text="Production")
    assert in_order(words(root.get(address(question)).text, "#timeline"), "Only staging", "Production")


STEPS = st.lists(st.tuples(st.sampled_from(["write", "edit", "delete"]), st.integers(0, 3)), max_size=6)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(before=STEPS, after=STEPS)
def test_whatever_follows_a_decision_the_record_is_the_card_as_it_was(team, before, after):
    with transaction.atomic():
        question = team.ask("Go?", CONFIRMATION)
        standing = [question.placeholder]

        def play(steps):
            for number, (verb, place) in enumerate(steps):
                if verb == "write" or not standing:
                    standing.append(team.write(question, f"written {number}"))
                elif verb == "edit":
                    team.edit(standing[place % len(standing)], f"edited {number}" * place)
                else:
                    team.delete(standing.pop(place % len(standing)))

        play(before)
        pending = record(question)
        team.respond(stored(question))
        play(after)
        shown = record(question).shown
        assert said(shown) == said(pending)
        assert [bool(one.edited_at) for one in shown.thread] == [
            bool(one.edited_at) for one in pending.thread
        ]
        transaction.set_rollback(True)
