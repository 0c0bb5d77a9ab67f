"""A slip of the thumb, or a word meant for something else, answers nothing."""

import pytest

from elicit_app.integrations.telegram import drawing
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.protocol import builders
from tests.integrations.telegram.test_drawing import drawn, offer
from tests.integrations.telegram.test_revisions import redrawn
from tests.integrations.telegram.test_telegram import a_minute_passes, outcome, shown
from tests.support.world import CONFIRMATION

SIZES = builders.form({"size": builders.choice(["1", "2", "4", "8"], other=True)})


def test_options_that_are_numbers_have_no_positions():
    assert "• 4\n• 8" in drawn(offer(SIZES))["text"]
    assert "You chose • 4" in drawn(offer(SIZES, danger=True), picks=[2], is_armed=True)["text"]


def test_a_number_is_its_label_or_else_own_words(world, phone):
    words = builders.form({"size": builders.choice(["small", "large"], other=True)})
    for schema, typed in ((SIZES, "4"), (SIZES, "3"), (words, "16")):
        question, card = shown(world, phone, schema=schema)
        phone.say(typed, card)
        assert outcome(world, question) == ("ACCEPTED", {"size": typed})


def test_the_agents_reply_arrives_and_an_ok_to_it_approves_nothing(world, phone):
    question, card = shown(world, phone, schema=CONFIRMATION)
    world.say("It has **12** <unmerged> commits", about=question["id"])
    reply = phone.find("wrote:\n\nIt has 12 <unmerged> commits")
    a_minute_passes(world)
    phone.say("ok")
    phone.say("ok", reply)
    assert outcome(world, question) == ("PENDING", None)
    redrawn(world, question)
    phone.say("ok", card)
    assert outcome(world, question) == ("ACCEPTED", {})


def test_an_ok_after_a_note_of_the_bot_approves_nothing(world, phone):
    question, _ = shown(world, phone, schema=CONFIRMATION)
    phone.say("/help")
    phone.find("Tap a button")
    a_minute_passes(world)
    phone.say("ok")
    assert outcome(world, question) == ("PENDING", None)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"a": builders.checkbox()},
        {"a": builders.choice(list("abcd"))},
        {"a": builders.multi(list("abc"))},
    ],
)
def test_the_approving_button_takes_a_cell_that_did_nothing(fields):
    def verbs(is_armed):
        state = TelegramMessage(picks=[0] if fields else [], is_armed=is_armed)
        rows = drawing.card(offer(builders.form(fields), danger=True), state, "ada")["reply_markup"][
            "inline_keyboard"
        ]
        return [[button["callback_data"].split()[1] for button in row] for row in rows]

    first, second = verbs(False), verbs(True)
    assert list(map(len, first)) == list(map(len, second))
    assert (first[-1], second[-1]) == (["locked"], ["go"])
    assert not any("go" in row for row in first + second[:-1])


def test_the_locked_button_and_a_changed_tick_approve_nothing(world, phone):
    question, card = shown(world, phone, schema=builders.form({"a": builders.multi(["x", "y"])}), danger=True)
    assert "two steps" in phone.tap(card, "🔒 Confirm")
    phone.tap(card, "I understand")
    phone.tap(card, "⬜ x")
    assert "out of date" in phone.tap(card, data=f"{question['id']} go 1")
    assert outcome(world, question) == ("PENDING", None)
