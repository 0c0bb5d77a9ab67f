"""Linking, and answering in the direct message, through the real SDK."""

import re
from copy import deepcopy

import pytest

from elicit_app.protocol import builders
from tests.integrations.outbox import pages, remove_from_chat
from tests.integrations.slack.block_kit import buttons, words
from tests.integrations.slack.member import Member, link, link_code, outcome, says, settle, shown
from tests.integrations.slack.workspace import ENTERPRISE
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION, World

PENDING = ("PENDING", None)
REFUSALS = ["Decline", "Decline with a comment…", "Cancel"]


def test_a_code_links_one_account_once_and_brings_what_waits(world, slack):
    question, code = world.ask(schema=CONFIRMATION), link_code(world)
    owner, other = Member(slack), Member(slack)
    owner.say(f"Please look at ticket {code}")
    owner.find("not linked")
    linking = owner.say(f"`{code}` ")
    owner.find(f"you will answer as {world.user}. If that is not you")
    owner.card(question)
    owner.deliver(linking)
    other.say(code)
    other.find("wrong, used or out of date")
    assert len(owner.messages) == 3
    assert f"Linked to member {owner.id} of Acme" in pages(world).get("/settings").text


@pytest.mark.runs_once
def test_linking_and_unlinking_need_a_sign_in_and_its_token(world, member):
    for path in ("/settings/slack/link", "/settings/slack/unlink"):
        assert pages(world).post(path, headers={"X-CSRFToken": "u" * 32}).status_code == 403
        stranger = pages(world)
        del stranger.cookies["elicit_session"]
        assert stranger.post(path).url.path == "/accounts/login/"
    assert "Link Slack" in pages(world).post("/settings/slack/unlink").text


@pytest.mark.runs_once
def test_an_unlinked_account_answers_nothing(world, member):
    question, card = shown(world, member, schema=CONFIRMATION)
    member.say("Unlink")
    member.find("Unlinked.")
    member.press(card, "Confirm")
    assert "not linked" in member.alert()
    assert outcome(world, question) == PENDING


def test_a_press_confirms_and_the_message_says_so(world, member):
    question, card = shown(world, member, schema=CONFIRMATION)
    assert card["text"] == f"{world.agent_name} asks: Go ahead?"
    member.press(card, "Confirm")
    answered = world.wait(question)
    assert (answered["status"], answered["channel"]) == ("ACCEPTED", "slack")
    says(card, f"Confirmed by {world.user} on Slack")
    assert buttons(card["blocks"]) == {}


@pytest.mark.runs_once
def test_a_choice_keeps_its_type_and_a_call_is_one_press(world, member):
    question, card = shown(world, member, schema=builders.form({"n": {"enum": [10, "10 or so", None]}}))
    member.press(card, "10")
    assert outcome(world, question) == ("ACCEPTED", {"n": 10})
    call = {"name": "Bash", "arguments": {"command": "ls -la"}, "shell": "command"}
    question, card = shown(world, member, call=call)
    member.press(card, "Run")
    assert world.get(question)["arguments"] == {"command": "ls -la"}


@pytest.mark.runs_once
def test_typed_text_is_never_an_answer(world, member):
    question, _ = shown(world, member, schema=CONFIRMATION)
    member.say("yes")
    member.find("Nothing was sent")
    assert outcome(world, question) == PENDING


@pytest.mark.runs_once
def test_only_the_linked_persons_own_press_counts(world, member, slack):
    colleague = link(world.colleague(), slack)
    outsider = link(World(world.server), slack)
    question, card = shown(world, member, schema=CONFIRMATION)
    for other in (Member(slack), colleague, outsider):
        other.press(card, "Confirm")
        assert re.search("not linked|Only the person", other.alert())
    for place in ({"team": {"id": "T0ELSE"}}, {"user": {"id": member.id, "team_id": "T0ELSE"}}):
        member.deliver({**member.pressing(card, "Confirm"), **place})
        assert re.search("not linked|another workspace", member.alert())
    member.press({**card, "channel": "C0GENERAL"}, "Confirm")
    assert "their own messages" in member.alert()
    forwarded = colleague.pressing({**card, "channel": "D0BETWEEN"}, "Confirm")
    forwarded["container"]["type"] = "message_attachment"
    colleague.deliver(forwarded)
    assert "their own messages" in colleague.alert()
    assert outcome(world, question) == PENDING


@pytest.mark.runs_once
def test_on_enterprise_grid_a_member_is_the_same_from_every_workspace(world, slack):
    member = Member(slack)
    typed = {"user": member.id, "channel": member.conversation, "text": link_code(world), "team": "T0SALES"}
    member.deliver({**slack.message_event(**typed), "team_id": "T0SALES", "enterprise_id": ENTERPRISE})
    pages(world).post("/settings/channels", data={"notify_by_slack": "on", "notify_delay": 0})
    question, card = shown(world, member, schema=CONFIRMATION)
    elsewhere = {"team": None, "user": {"id": member.id, "team_id": "T0LEGAL"}}
    member.deliver({**member.pressing(card, "Confirm"), **elsewhere, "enterprise": {"id": "E0ELSE"}})
    assert "another workspace" in member.alert()
    member.deliver({**member.pressing(card, "Confirm"), **elsewhere, "enterprise": {"id": ENTERPRISE}})
    assert outcome(world, question) == ("ACCEPTED", {})


def test_a_red_card_takes_two_steps_on_the_same_words(world, member):
    question, card = shown(world, member, schema=CONFIRMATION, danger=True)
    member.press(card, "🔒 Confirm")
    assert "two steps" in member.alert()
    first_step = member.press(card, "I understand")
    says(card, "Last step")
    armed = deepcopy(card)
    member.press(card, "Back")
    assert "first step" in member.alert()
    member.deliver(first_step)
    member.press(armed, "🚨 Confirm")
    assert "out of date" in member.alert()

    member.press(card, "I understand")
    world.say("It also drops the backups.", about=question["id"])
    says(card, "drops the backups")
    assert member.find("wrote:")["thread_ts"] == card["ts"]
    settle(world)
    member.press(armed, "🚨 Confirm")
    assert "have changed" in member.alert()
    assert outcome(world, question) == PENDING
    for label in ("I understand", "🚨 Confirm"):
        member.press(card, label)
    assert outcome(world, question) == ("ACCEPTED", {})


def test_a_doubled_press_does_not_accept_the_card_that_slides_into_place(world, member):
    (above, first), (_, second) = (shown(world, member, schema=CONFIRMATION) for _ in range(2))
    member.press(second, "Confirm")
    slip = member.press(first, "Confirm")
    assert "just moved" in member.alert()
    settle(world)
    member.deliver(slip)
    assert outcome(world, above) == PENDING


def test_votes_reach_everyones_message(world, member, slack):
    colleague = world.colleague()
    other = link(colleague, slack)
    question, card = shown(world, member, schema=CONFIRMATION, quorum=2)
    theirs = other.card(question)
    member.press(card, "Confirm")
    says(card, "Yours is counted")
    says(theirs, "1 of 2")
    assert list(buttons(card["blocks"])) == ["✓ Counted", *REFUSALS]
    settle(colleague)
    other.press(theirs, "Confirm")
    says(card, "Confirmed by")


def test_handing_over_takes_the_buttons_away_and_handing_back_reminds(world, member):
    colleague = world.colleague()
    question, card = shown(world, member, schema=CONFIRMATION, assignees=[world.user])
    reassign = f"/elicitations/{question['id']}/reassign"
    world.person.post(reassign, json={"to": colleague.user}).raise_for_status()
    says(card, "waits for other people")
    assert buttons(card["blocks"]) == {}
    colleague.person.post(reassign, json={"to": world.user}).raise_for_status()
    assert member.find("⏰")["thread_ts"] == card["ts"]
    eventually(lambda: "Confirm" in buttons(card["blocks"]))
    assert len(member.cards(question)) == 1


@pytest.mark.runs_once
def test_a_question_that_closes_elsewhere_loses_its_buttons(world, member):
    question, card = shown(world, member, schema=CONFIRMATION)
    stale = deepcopy(card)
    world.respond(question, "decline")
    says(card, "Refused by")
    member.press(stale, "Confirm")
    assert "already closed" in member.alert()
    assert outcome(world, question) == ("DECLINED", None)


def test_someone_who_left_the_chat_sees_no_more_of_it(world, member):
    colleague = world.colleague()
    question, card = shown(world, member, schema=CONFIRMATION)
    remove_from_chat(world, user__username=world.user)
    member.press(card, "Confirm")
    assert "no such question" in member.alert().lower()
    colleague.respond(question, "decline", comment="Private")
    eventually(lambda: words(card["blocks"]) == "You no longer have access to this question.")


@pytest.mark.runs_once
def test_what_is_only_a_link_can_be_refused_but_not_accepted(world, member):
    question, card = shown(world, member, "Long. " * 1000, schema=CONFIRMATION)
    assert list(buttons(card["blocks"])) == REFUSALS
    altered = member.pressing(card, "Cancel")
    altered["actions"][0]["value"] = altered["actions"][0]["value"].replace("cancel", "go")
    member.deliver(altered)
    assert "out of date" in member.alert()
    member.press(card, "Decline with a comment…")
    assert member.submit({"Comment": "Too long & *vague* :-1:"}) == {}
    declined = world.get(question)
    assert (declined["status"], declined["comment"]) == ("DECLINED", "Too long & *vague* :-1:")
