"""Several processes, killed between any two steps, with no answer lost or doubled."""

import signal
from contextlib import ExitStack, closing

import pytest

from tests.integrations.outbox import make_due, pages
from tests.integrations.slack.block_kit import buttons
from tests.integrations.slack.member import PATIENCE, link, outcome, says, settle, shown
from tests.integrations.slack.workspace import SECONDS, Workspace
from tests.support.server import Server, migrated
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION, World


@pytest.fixture(scope="module")
def slack():
    with closing(Workspace()) as started:
        yield started
        assert started.violations == []


@pytest.fixture(scope="module")
def servers(tmp_path_factory, slack):
    """Two of one installation. The second is started only by the test that needs it."""
    folder = migrated(tmp_path_factory.mktemp("slack"))
    with ExitStack() as stack:
        made = [Server(folder, ELICIT_LEASE_SECONDS=3, **slack.environment) for _ in range(2)]
        first, second = (stack.enter_context(closing(server)) for server in made)
        yield first.start(), second


@pytest.fixture
def world(servers):
    return World(servers[0], staff=True)


def event_count(world, question):
    return world.server.django(f"result = Event.objects.filter(elicitation_id={question['id']!r}).count()")


def test_a_kill_between_any_two_steps_loses_and_doubles_nothing(world, slack):
    """One kill finds three people, each at a different step."""
    server, pressing, answering = world.server, World(world.server), World(world.server)
    reader, presser, answerer = (link(one, slack) for one in (world, pressing, answering))
    red, red_card = shown(pressing, presser, schema=CONFIRMATION, danger=True)
    presser.press(red_card, "I understand")
    says(red_card, "Last step")
    settle(pressing)
    answered, answered_card = shown(answering, answerer, schema=CONFIRMATION)

    # Answered, but not updated.
    updating = slack.stall("chat.update", is_done=False)
    press = answerer.press(answered_card, "Confirm")
    # Posted, but not recorded. Slack's report of the post comes only after the message has been sent again.
    slack.delayed_events, posted = [], slack.stall("chat.postMessage", is_done=True)
    unrecorded = world.ask(schema=CONFIRMATION)
    assert updating.wait(PATIENCE) and posted.wait(PATIENCE)
    # Pressed, but never read.
    server.process.send_signal(signal.SIGSTOP)
    unread = slack.send("interactive", presser.pressing(red_card, "🚨 Confirm"))

    server.kill()
    eventually(lambda: not slack.sockets)
    server.start()

    # Slack sends the press again, as if its acknowledgement had been lost too.
    assert outcome(answering, answered) == ("ACCEPTED", {})
    before = event_count(answering, answered)
    answerer.deliver(press)
    says(answered_card, "Confirmed by")
    assert event_count(answering, answered) == before and answerer.id not in slack.views
    assert answering.wait(answered)["status"] == "ACCEPTED"

    # With no acknowledgement, Slack tells the person that it failed. Their first step still stands.
    assert not unread.done() and outcome(pressing, red) == ("PENDING", None)
    presser.press(red_card, "🚨 Confirm")
    assert outcome(pressing, red) == ("ACCEPTED", {})

    settle(world)
    orphan, card = reader.cards(unrecorded)
    late, slack.delayed_events = slack.delayed_events, None
    for event in late:
        reader.deliver(event)
    settle(world)
    reader.press(card, "Confirm")
    for message in (card, orphan):
        says(message, "Confirmed by")
        assert buttons(message["blocks"]) == {}


def test_a_payload_counts_once_whichever_processes_get_it(world, slack, servers):
    other = servers[1].start()
    eventually(lambda: len(slack.sockets) == 2, timeout=PATIENCE)
    first, second = slack.sockets
    member = link(world, slack)

    question, card = shown(world, member, schema=CONFIRMATION, danger=True)
    understanding = member.pressing(card, "I understand")
    member.deliver(understanding, first)
    approval = member.pressing(card, "🚨 Confirm")
    member.deliver(member.pressing(card, "Back"), second)
    member.deliver(understanding, second)
    member.deliver(approval, first)
    assert outcome(world, question) == ("PENDING", None)

    question, card = shown(world, member)
    slack.views.clear()
    member.deliver(member.pressing(card, "Answer…"), first)
    eventually(lambda: "submit" in member.dialog())
    submission = member.submitting({"Answer": "oak"})
    both = [slack.send("interactive", submission, socket) for socket in (first, second)]
    assert [acknowledged.result(SECONDS) for acknowledged in both] == [None, None]
    assert outcome(world, question) == ("ACCEPTED", {"answer": "oak"})
    says(card, "Answered by")
    assert len(member.cards(question)) == 1

    assert other.stop() == 0
    eventually(lambda: slack.sockets == [first])
    assert "Traceback" not in other.log and "Unclosed" not in other.log


@pytest.mark.runs_once
def test_staff_are_told_of_a_revoked_token_until_it_works_again(world, slack):
    member = link(world, slack)

    def troubles():
        return world.server.django("result = sorted(Trouble.objects.values_list('part', flat=True))")

    slack.is_revoked = True
    slack.warn(slack.sockets[0], "link_disabled")
    question = world.ask()
    eventually(lambda: troubles() == ["answers", "sending"], timeout=PATIENCE)
    assert "ELICIT_SLACK_BOT_TOKEN" in pages(world).get("/admin/elicit/delivery/").text
    slack.is_revoked = False
    make_due(world, question)
    member.card(question)
    eventually(lambda: troubles() == [], timeout=PATIENCE)
    assert "hush" not in world.server.log
