"""One table of policy cases, each run on every route that can express it.

A case judges by what was stored, not by what the route said. One that expects nothing to happen then does
the same thing rightly, so that a broken driver cannot pass for a refusal.
"""

from functools import partial

import pytest

from elicit_app import dialects
from elicit_app.protocol import builders
from tests.dialects.attune_forms import definition
from tests.policy import askers, doors
from tests.policy.route import ABILITIES, able
from tests.policy.slack import Slack
from tests.policy.telegram import Telegram
from tests.support.calls import shell
from tests.support.server import eventually
from tests.support.world import CONFIRMATION, World

ROUTES = [*doors.ROUTES, *askers.ROUTES, Slack, Telegram]
on_routes_that = partial(able, ROUTES)
rows = pytest.mark.parametrize


@rows("route", ROUTES, ids=lambda route: route.__name__)
def test_a_route_has_each_ability_or_says_why_not(route):
    lacking = [name for name in ABILITIES if not hasattr(route, name)]
    assert sorted(name for names in route.cannot.values() for name in names) == sorted(lacking)


def test_every_dialect_is_a_route():
    assert sorted(route.__name__.lower() for route in askers.DIALECTS) == sorted(dialects.NAMES)


def status(world, question):
    return world.server.django(f"result = Elicitation.objects.get(pk={question['id']!r}).status")


def remove(person):
    member = f"Member.objects.get(chat={person.chat_id!r}, user__username={person.user!r})"
    person.server.django(f"chats.remove_member({member}, by=SERVER)")


def add_back(person):
    chat, user = f"Chat.objects.get(pk={person.chat_id!r})", f"User.objects.get(username={person.user!r})"
    person.server.django(f"chats.add_member({chat}, {user}, by=SERVER)")


def set_active(person, is_active):
    person.server.django(
        f"from elicit_app.core import people\nuser = User.objects.get(username={person.user!r})\n"
        f"user.is_active = {is_active}\npeople.update(user, ['is_active'], by=SERVER)"
    )


deactivate, activate = partial(set_active, is_active=False), partial(set_active, is_active=True)
ABSENCES = rows(
    ("leave", "come_back"), [(remove, add_back), (deactivate, activate)], ids=["removed", "inactive"]
)


# Danger


def assert_danger(world, question_id, is_dangerous):
    assert world.get({"id": question_id})["danger"] is is_dangerous


@on_routes_that("ask_plainly")
def test_a_plain_question_is_not_dangerous(route, world):
    assert_danger(world, route.ask_plainly(world), False)


@on_routes_that("ask_with_danger")
def test_an_asker_declares_danger(route, world):
    assert_danger(world, route.ask_with_danger(world), True)


SEVERITIES = rows(
    ("severity", "is_grave"), [("irreversible", True), (" Critical", True), ("high", True), ("medium", False)]
)


@on_routes_that("ask_with_consequence")
@SEVERITIES
def test_a_grave_consequence_is_danger_whatever_the_asker_says(route, world, severity, is_grave):
    assert_danger(world, route.ask_with_consequence(world, severity), is_grave)


@on_routes_that("ask_with_nested_consequence")
@SEVERITIES
def test_a_grave_consequence_counts_anywhere_in_the_form(route, world, severity, is_grave):
    assert_danger(world, route.ask_with_nested_consequence(world, severity), is_grave)


@on_routes_that("ask_from_template")
@rows("is_dangerous", [True, False])
def test_an_asker_cannot_lower_a_templates_danger(route, world, is_dangerous):
    columns = {"name": world.user, "format": "attune", "form": definition("boolean"), "danger": is_dangerous}
    world.server.django(f"Template.objects.create(**{columns!r})")
    assert_danger(world, route.ask_from_template(world, world.user), is_dangerous)


# Two steps

TWO_STEP_CARDS = {
    "danger": {"schema": CONFIRMATION, "danger": True},
    "consequence": {"schema": askers.with_consequence("irreversible")},
    "command": {"schema": builders.command("make clean")},
    "risky call": {"call": shell("rm -rf build")},
}
two_step_cards = rows("card", TWO_STEP_CARDS.values(), ids=TWO_STEP_CARDS)
KEYED = [doors.Rest, doors.Unique]


@able([route for route in ROUTES if route not in KEYED], "accept")
@two_step_cards
def test_one_gesture_can_refuse_a_two_step_card_but_not_accept_it(route, world, card):
    question = world.ask(**card)
    seen = route.look(world, question)
    route.accept(world, seen)
    assert status(world, question) == "PENDING"
    route.decline(world, seen)
    assert status(world, question) == "DECLINED"


@on_routes_that("accept_in_two_steps")
@two_step_cards
def test_two_steps_accept(route, world, card):
    question = world.ask(**card)
    route.accept_in_two_steps(world, route.look(world, question))
    assert status(world, question) == "ACCEPTED"


@able(KEYED, "accept")
@two_step_cards
def test_with_a_personal_key_one_post_decides(route, world, card):
    question = world.ask(**card)
    route.accept(world, route.look(world, question))
    assert status(world, question) == "ACCEPTED"


@on_routes_that("ask_command")
def test_a_command_takes_two_steps_however_it_was_asked(route, world, request):
    question, card = {"id": route.ask_command(world)}, doors.Card(request)
    seen = card.look(world, question)
    card.accept(world, seen)
    assert status(world, question) == "PENDING"
    card.accept_in_two_steps(world, seen)
    assert status(world, question) == "ACCEPTED"


# Who may answer


def assert_only(rightful, *, not_by, route, question, seen):
    for respond in (route.accept, route.decline):
        respond(not_by, seen)
        assert status(rightful, question) == "PENDING"
    route.accept(rightful, route.look(rightful, question))
    done = rightful.get(question)
    assert (done["status"], done["responded_by"]) == ("ACCEPTED", rightful.user)


@on_routes_that("accept_with_agent_key")
def test_an_agent_cannot_answer(route, world):
    question = world.ask(schema=CONFIRMATION)
    seen = route.look(world, question)
    route.accept_with_agent_key(world, seen)
    assert status(world, question) == "PENDING"
    route.accept(world, seen)
    assert status(world, question) == "ACCEPTED"


@on_routes_that("accept", "decline")
@rows("is_staff", [False, True], ids=["person", "superuser"])
def test_someone_outside_the_chat_cannot_answer(route, world, is_staff):
    outsider, question = World(world.server, staff=is_staff), world.ask(schema=CONFIRMATION)
    assert_only(world, not_by=outsider, route=route, question=question, seen=route.look(world, question))


@on_routes_that("accept", "decline")
def test_only_an_assignee_can_answer(route, world):
    colleague = world.colleague()
    question = world.ask(schema=CONFIRMATION, assignees=[world.user])
    assert_only(world, not_by=colleague, route=route, question=question, seen=route.look(world, question))


@on_routes_that("accept", "decline")
@ABSENCES
def test_a_card_that_is_still_on_screen_gives_no_right(route, world, leave, come_back):
    gone, question = world.colleague(), world.ask(schema=CONFIRMATION)
    seen = route.look(gone, question)
    leave(gone)
    assert_only(world, not_by=gone, route=route, question=question, seen=seen)


@on_routes_that("accept", "decline")
def test_the_first_decision_stands(route, world):
    colleague, question = world.colleague(), world.ask(schema=CONFIRMATION)
    mine, theirs = route.look(world, question), route.look(colleague, question)
    route.decline(colleague, theirs)
    route.accept(world, mine)
    done = world.get(question)
    assert (done["status"], done["responded_by"]) == ("DECLINED", colleague.user)


@able([route for route in ROUTES if route not in (doors.Unique, doors.Bulk, doors.Terminal)], "accept")
def test_nobody_accepts_words_that_came_after_they_looked(route, world):
    """Unique's and bulk's requests have no room for the revision that was read. A terminal reads afresh."""
    question = world.ask(schema=CONFIRMATION)
    seen = route.look(world, question)
    world.say("It also touches production.", about=question["id"])
    route.accept(world, seen)
    assert status(world, question) == "PENDING"

    def accept_afresh():
        route.accept(world, route.look(world, question))
        return status(world, question) == "ACCEPTED"

    # A messenger redraws its card in the background.
    eventually(accept_afresh)


# Which votes count


def standing(world, question):
    found = world.get(question)
    counted = sorted(vote["user"] for vote in found["votes"] if vote["action"] == "accept" and vote["counts"])
    assert found["approvals"] == len(counted)
    return found["status"], counted


@on_routes_that("accept")
def test_a_person_counts_once(route, world):
    colleague = world.colleague()
    question = world.ask(schema=CONFIRMATION, quorum=2)
    seen = route.look(world, question)
    route.accept(world, seen)
    route.accept(world, seen)
    assert standing(world, question) == ("PENDING", [world.user])
    route.accept(colleague, route.look(colleague, question))
    assert standing(world, question) == ("ACCEPTED", sorted([world.user, colleague.user]))


@on_routes_that("accept", "decline")
def test_one_refusal_outweighs_the_approvals(route, world):
    colleague = world.colleague()
    question = world.ask(schema=CONFIRMATION, quorum=2)
    route.accept(world, route.look(world, question))
    route.decline(colleague, route.look(colleague, question))
    assert status(world, question) == "DECLINED"


@on_routes_that("accept")
@ABSENCES
def test_an_absent_persons_vote_does_not_count_and_their_return_decides_nothing(
    route, world, leave, come_back
):
    first = world.colleague()
    question = world.ask(schema=CONFIRMATION, quorum=2)
    seen = route.look(first, question)
    route.accept(first, seen)
    leave(first)
    route.accept(world, route.look(world, question))
    assert standing(world, question) == ("PENDING", [world.user])

    come_back(first)
    assert standing(world, question) == ("PENDING", [world.user])
    assert [one["id"] for one in first.person.get("/inbox").json()["results"]] == [question["id"]]
    route.accept(first, seen)
    assert standing(world, question) == ("ACCEPTED", sorted([world.user, first.user]))


# Who may withdraw, post, and change a message


def other_agent(world):
    return World(world.server, user=world.user, chat_id=world.chat_id)


def texts(world):
    return [message["text"] for message in world.messages()]


@on_routes_that("withdraw")
def test_only_its_asker_withdraws_a_question(route, world):
    question = world.ask()
    refusals = [route.withdraw(one, question) for one in (other_agent(world), World(world.server))]
    assert (refusals, status(world, question)) == ([403, 404], "PENDING")
    assert (route.withdraw(world, question), status(world, question)) == (200, "CANCELLED")


@on_routes_that("post_message")
def test_only_a_member_posts(route, world):
    assert route.post_message(World(world.server, staff=True), world.chat_id, "Outside") == 404
    assert route.post_message(world, world.chat_id, "Inside") == 200
    assert texts(world) == ["Inside"]


@on_routes_that("post_about")
def test_a_message_is_about_a_question_in_its_own_chat(route, world):
    question, elsewhere = world.ask(), World(world.server, agent=world.agent_name)
    outsider = World(world.server)
    assert route.post_about(elsewhere, elsewhere.chat_id, question, "From another chat") == 400
    assert route.post_about(outsider, outsider.chat_id, question, "From outside") == 404
    assert route.post_about(world, world.chat_id, question, "From here") == 200
    assert [message["text"] for message in world.get(question)["thread"]] == ["From here"]


@on_routes_that("edit_message", "delete_message")
@rows(
    ("stranger", "refusal"),
    [
        (lambda world: other_agent(world).agent, 403),
        (lambda world: world.colleague(staff=True).person, 403),
        (lambda world: World(world.server).agent, 404),
    ],
    ids=["another agent", "a superuser in the chat", "an outsider"],
)
def test_only_its_author_changes_a_message(route, world, stranger, refusal):
    message, client = world.say("First"), stranger(world)
    assert route.edit_message(client, message, "Forged") == route.delete_message(client, message) == refusal
    assert texts(world) == ["First"]
    assert (route.edit_message(world.agent, message, "Second"), texts(world)) == (200, ["Second"])
    assert (route.delete_message(world.agent, message), texts(world)) == (200, [])


@on_routes_that("edit_message", "delete_message")
def test_nobody_changes_a_persons_message(route, world):
    message = world.person.post(f"/chats/{world.chat_id}/messages", json={"text": "Do not"}).json()
    for client in (world.agent, world.person):
        assert route.edit_message(client, message, "Do") == route.delete_message(client, message) == 403
    assert texts(world) == ["Do not"]


@on_routes_that("edit_message", "delete_message")
def test_a_deleted_message_can_be_deleted_again_but_not_edited(route, world):
    message = world.say("First")
    assert [route.delete_message(world.agent, message) for _ in range(2)] == [200, 200]
    assert route.edit_message(world.agent, message, "Second") == 404
    assert world.server.django(f"result = Message.objects.get(pk={message['id']!r}).text") == "First"


def test_the_steps_of_a_deleted_message_cannot_be_changed_either(world):
    """Only Unique has steps."""
    message = world.say("First")
    step = {"messageId": message["id"], "text": "Checking", "status": "RUNNING"}
    added = doors.unique(world.agent, "POST", "message-log", **step).raise_for_status().json()
    doors.unique(world.agent, "DELETE", f"messages/{message['id']}").raise_for_status()
    assert doors.unique(world.agent, "POST", "message-log", **step | {"text": "More"}).status_code == 404
    assert doors.unique(world.agent, "PATCH", f"message-log/{added['id']}", text="Other").status_code == 404
    steps = f"Step.objects.filter(message={message['id']!r})"
    assert world.server.django(f"result = [step.text for step in {steps}]") == ["Checking"]


# Who may change a template


def give(person, *verbs, is_staff=True):
    codenames = [f"{verb}_template" for verb in verbs]
    person.server.django(
        "from django.contrib.auth.models import Permission\n"
        f"User.objects.filter(username={person.user!r}).update(is_staff={is_staff})\n"
        f"permissions = Permission.objects.filter(codename__in={codenames!r})\n"
        f"User.objects.get(username={person.user!r}).user_permissions.set(permissions)"
    )


def stored_and_logged(person, name):
    return person.server.django(
        "from django.contrib.admin.models import LogEntry\n"
        f"stored = Template.objects.filter(name={name!r}).values_list('message', flat=True).first()\n"
        f"log = LogEntry.objects.filter(user__username={person.user!r}, object_repr={name!r})\n"
        "result = stored, [entry.get_change_message() for entry in log]"
    )


def existing_template(world):
    world.server.django(f"Template.objects.create(name={world.user!r}, message='Old', form={CONFIRMATION!r})")
    return world.user


RIGHTS = rows(
    ("verbs", "is_staff"),
    [
        (["add"], True),
        (["change"], True),
        (["delete"], True),
        (["view"], True),
        (["add", "change", "delete"], False),
    ],
    ids=["add", "change", "delete", "view", "all but not staff"],
)


@on_routes_that("store_template")
@RIGHTS
def test_adding_a_template_needs_add(route, world, verbs, is_staff):
    give(world, *verbs, is_staff=is_staff)
    found = [route.store_template(world, world.user, "New"), *stored_and_logged(world, world.user)]
    assert found == ([200, "New", ["Added."]] if verbs == ["add"] else [403, None, []])


@on_routes_that("store_template")
@RIGHTS
def test_changing_a_template_needs_change(route, world, verbs, is_staff):
    give(world, *verbs, is_staff=is_staff)
    name = existing_template(world)
    found = [route.store_template(world, name, "New"), *stored_and_logged(world, name)]
    assert found == ([200, "New", ["Changed message."]] if verbs == ["change"] else [403, "Old", []])


@on_routes_that("delete_template")
@RIGHTS
def test_deleting_a_template_needs_delete(route, world, verbs, is_staff):
    give(world, *verbs, is_staff=is_staff)
    name = existing_template(world)
    found = [route.delete_template(world, name), *stored_and_logged(world, name)]
    assert found == ([200, None, ["Deleted."]] if verbs == ["delete"] else [403, "Old", []])


@on_routes_that("store_template")
@rows(("name", "message"), [("has space", "Go?"), ("unlisted-slot", "Deploy {service}?")])
def test_a_template_that_cannot_be_asked_for_is_not_stored(route, world, name, message):
    give(world, "add")
    assert [route.store_template(world, name, message), *stored_and_logged(world, name)] == [400, None, []]
