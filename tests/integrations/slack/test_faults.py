"""Slack's errors, pauses and changes of socket."""

import time

import pytest
from aiohttp import web

from tests.integrations.outbox import make_due, pages, settled
from tests.integrations.slack.block_kit import buttons, words
from tests.integrations.slack.member import PATIENCE, outcome, says, shown
from tests.integrations.slack.workspace import rate_limited
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.runs_once


def test_a_429_pauses_for_as_long_as_it_says_and_counts_as_no_attempt(world, member, slack):
    slack.faults["chat.postMessage"].append(rate_limited(2))
    asked_at = time.monotonic()
    question = world.ask()
    member.card(question)
    assert time.monotonic() - asked_at >= 2
    assert settled(world, question, "sent", kind="notice")["attempts"] == 1


def test_a_passing_fault_is_retried(world, member, slack):
    slack.faults["chat.postMessage"] += ["internal_error", web.Response(status=503, text="Back soon")]
    question = world.ask()
    eventually(lambda: make_due(world, question) or member.cards(question), timeout=PATIENCE)
    assert settled(world, question, "sent", kind="notice")["attempts"] == 3
    assert len(member.cards(question)) == 1


def test_a_card_that_slack_refuses_goes_by_link(world, member, slack):
    slack.faults["chat.postMessage"].append("msg_blocks_too_long")
    _, card = shown(world, member, schema=CONFIRMATION)
    assert "cannot be shown whole" in words(card["blocks"]) and "Confirm" not in buttons(card["blocks"])


def test_a_deleted_message_is_not_retried(world, member, slack):
    question, card = shown(world, member, schema=CONFIRMATION)
    slack.messages.remove(card)
    world.respond(question)
    assert settled(world, question, "sent", kind="update")["attempts"] == 1


def test_a_person_is_told_when_their_account_cannot_be_reached(world, member, slack):
    slack.deactivated.add(member.id)
    assert settled(world, world.ask(), "failed")["attempts"] == 1
    assert "Slack cannot message your account" in pages(world).get("/settings").text


def test_a_socket_is_replaced_before_it_is_given_up_and_after_it_is_lost(world, member, slack):
    question, card = shown(world, member, schema=CONFIRMATION, danger=True)
    [old] = slack.sockets
    slack.warn(old, "refresh_requested")
    eventually(lambda: len(slack.sockets) == 2, timeout=PATIENCE)
    member.deliver(member.pressing(card, "I understand"), old)
    says(card, "Last step")
    eventually(lambda: old not in slack.sockets, timeout=PATIENCE)
    [new] = slack.sockets
    slack.drop(new)
    eventually(lambda: new not in slack.sockets)
    member.press(card, "🚨 Confirm")
    assert outcome(world, question) == ("ACCEPTED", {})
