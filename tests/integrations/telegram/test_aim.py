"""A hurried tap or word goes to the question that it was aimed at, or is refused aloud."""

import time

import pytest

from elicit_app.protocol import builders
from tests.integrations.telegram import test_drawing
from tests.integrations.telegram.test_telegram import a_minute_passes, outcome, says, shown
from tests.support.server import eventually
from tests.support.world import CONFIRMATION

PENDING = ("PENDING", None)


def stop_the_clock(world, model, column, **filters):
    """What just happened stays that recent, however slow the machine is."""
    world.server.django(
        "from datetime import timedelta; from django.utils import timezone\n"
        "from elicit_app.integrations.telegram.models import TelegramMessage\n"
        f"rows = {model}.objects.filter(**{filters!r}, {column}__isnull=False)\n"
        f"assert rows.update({column}=timezone.now() + timedelta(minutes=1))"
    )


def test_a_doubled_y_does_not_answer_the_question_that_follows(world, phone):
    first, card = shown(world, phone, schema=CONFIRMATION)
    phone.say("y", card)
    typed_at = time.time()
    second, _ = shown(world, phone, schema=CONFIRMATION)
    phone.say("y", at=typed_at + 1)
    phone.find("only just arrived")
    assert (outcome(world, first), outcome(world, second)) == (("ACCEPTED", {}), PENDING)


def test_a_snoozed_question_takes_only_a_reply_to_its_card(world, phone):
    question, card = shown(world, phone, schema=CONFIRMATION)
    a_minute_passes(world)
    until = {"until": "2999-01-01T00:00:00Z"}
    world.person.post(f"/elicitations/{question['id']}/snooze", json=until).raise_for_status()
    phone.say("ok")
    phone.find("you snoozed")
    assert outcome(world, question) == PENDING
    phone.say("ok", card)
    assert outcome(world, question) == ("ACCEPTED", {})


def test_a_prompt_that_telegram_still_quotes_does_not_take_a_word_for_a_newer_card(world, phone):
    older, card = shown(world, phone)
    newer, _ = shown(world, phone, schema=CONFIRMATION)
    a_minute_passes(world)
    phone.say("y", phone.find(older["id"], prompt=True))
    phone.find("Nothing was sent")
    assert outcome(world, older) == outcome(world, newer) == PENDING
    phone.say("oak", card)
    assert outcome(world, older) == ("ACCEPTED", {"answer": "oak"})


def test_a_prompt_that_arrives_during_typing_does_not_take_the_text(world, phone):
    (older, _), (newer, _) = shown(world, phone), shown(world, phone)
    prompts = [phone.find(question["id"], prompt=True) for question in (older, newer)]
    text = "A long answer, begun before the second question came. " * 3
    phone.say(text.strip(), prompts[1], at=time.time() + 5)
    phone.find("only just arrived")
    assert outcome(world, newer) == PENDING
    a_minute_passes(world)
    for question, prompt in zip((older, newer), prompts, strict=True):
        phone.say("oak", prompt)
        assert outcome(world, question) == ("ACCEPTED", {"answer": "oak"})


def test_a_doubled_tap_does_not_accept_the_card_that_follows(world, phone):
    _, card = shown(world, phone, schema=CONFIRMATION)
    assert phone.tap(card, "Confirm") == ""
    second, card = shown(world, phone, schema=CONFIRMATION)
    stop_the_clock(world, "TelegramMessage", "sent_at", elicitation=second["id"])
    assert "only just arrived" in phone.tap(card, "Confirm")
    assert outcome(world, second) == PENDING


def test_a_doubled_tap_does_not_accept_the_card_that_slides_into_place(world, phone):
    (above, first), (_, second) = (shown(world, phone, schema=CONFIRMATION) for _ in range(2))
    a_minute_passes(world)
    assert phone.tap(second, "Confirm") == ""
    assert "just moved" in phone.tap(first, "Confirm")
    assert outcome(world, above) == PENDING
    a_minute_passes(world)
    assert phone.tap(first, "Confirm") == ""


@pytest.mark.parametrize("danger", [False, True])
def test_a_doubled_vote_is_no_veto(world, phone, danger):
    world.colleague()
    question, card = shown(world, phone, schema=CONFIRMATION, quorum=2, danger=danger)
    if danger:
        phone.tap(card, "I understand")
    label = "🚨 Confirm" if danger else "Confirm"
    eventually(lambda: label in card["buttons"])
    before = card["grid"]
    phone.tap(card, label)
    says(card, "Yours is counted")
    kept = [[text if text in ("Decline", "Cancel") else "✓ Counted" for text in row] for row in before]
    assert card["grid"] == kept
    assert "counted already" in phone.tap(card, "✓ Counted")
    stop_the_clock(world, "Participant", "voted_at", elicitation=question["id"])
    assert "ignored" in phone.tap(card, "Decline")
    assert outcome(world, question) == PENDING
    for _ in range(2):
        a_minute_passes(world)
    assert phone.tap(card, "Decline") == ""
    assert outcome(world, question) == ("DECLINED", None)


def test_a_doubled_first_step_says_that_it_went_back(world, phone):
    question, card = shown(world, phone, schema=CONFIRMATION, danger=True)
    phone.tap(card, "I understand")
    says(card, "Last step")
    assert "first step" in phone.tap(card, card["grid"][0][0])
    assert outcome(world, question) == PENDING


@pytest.mark.parametrize(
    "fields", [{}, {"a": builders.choice(["x", "y"])}, {"a": builders.multi(["x", "y"])}]
)
def test_both_steps_have_as_many_lines(fields):
    offer = test_drawing.offer(builders.form(fields), danger=True)
    first, second = (test_drawing.drawn(offer, picks=[0], is_armed=armed)["text"] for armed in (False, True))
    assert first != second and first.count("\n") == second.count("\n")


def test_a_yes_does_not_send_the_recommended_refusal(world, phone):
    schema = builders.form({"x": builders.choice(["Keep", "Delete"], recommended="Delete")})
    question, card = shown(world, phone, "Keep the backups?", schema=schema)
    phone.say("yes", card)
    phone.find("Reply 1 for “Delete” or 2 for “Keep”")
    assert outcome(world, question) == PENDING
