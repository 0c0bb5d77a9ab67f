"""An accept counts only for the words that the message showed."""

import time

import pytest

from elicit_app.protocol import builders
from tests.integrations.outbox import deliveries, make_due, pages, settled
from tests.integrations.telegram.bot_api import Refusal
from tests.integrations.telegram.test_telegram import a_minute_passes, outcome, says, shown
from tests.support.server import eventually
from tests.support.world import CONFIRMATION

CHANGED = "have changed"
PENDING = ("PENDING", None)


def redrawn(world, question, *, seconds_ago=60):
    """Wait until its messages are up to date, and set how long the person has had to read them."""
    eventually(lambda: not deliveries(world, question, state="queued"), timeout=40)
    world.server.django(
        "from datetime import timedelta; from django.utils import timezone\n"
        "from elicit_app.integrations.telegram.models import TelegramMessage\n"
        f"rows = TelegramMessage.objects.filter(elicitation={question['id']!r}, revised_at__isnull=False)\n"
        f"rows.update(revised_at=timezone.now() - timedelta(seconds={seconds_ago}))"
    )


def address(world, message_id):
    return f"/chats/{world.chat_id}/messages/{message_id}"


def edit(world, message_id, text):
    world.agent.patch(address(world, message_id), json={"text": text}).raise_for_status()


def test_a_correction_made_during_the_delay_is_on_the_card(world, phone):
    pages(world).post("/settings/channels", data={"notify_by_telegram": "on", "notify_delay": 600})
    question = world.ask(schema=CONFIRMATION)
    world.say("I meant **production**", about=question["id"])
    edit(world, question["message_id"], "Read this first")
    make_due(world, question)
    settled(world, question, "sent")
    card = phone.find(question["id"])
    assert "I meant production" in card["text"] and "Read this first" in card["text"]
    assert phone.tap(card, "Confirm") == ""
    assert [one["text"] for one in world.get(question)["shown"]["thread"]] == ["I meant **production**"]


@pytest.mark.parametrize("change", ["write", "edit", "delete", "placeholder"])
def test_each_change_redraws_the_card_and_retires_its_buttons(world, phone, change):
    question, card = shown(world, phone, schema=CONFIRMATION)
    said = world.say("Only staging", about=question["id"])
    redrawn(world, question)
    old_button = card["buttons"]["Confirm"]
    if change == "write":
        world.say("And production", about=question["id"])
    elif change == "delete":
        world.agent.delete(address(world, said["id"])).raise_for_status()
    else:
        edit(world, said["id"] if change == "edit" else question["message_id"], "And production")
    redrawn(world, question)
    assert ("Only staging" in card["text"]) is (change in ("write", "placeholder"))
    assert ("And production" in card["text"]) is (change != "delete")

    assert CHANGED in phone.tap(card, data=old_button)
    assert outcome(world, question) == PENDING
    assert phone.tap(card, "Confirm") == ""
    closed = world.get(question)
    assert (closed["status"], closed["shown"]["revision"]) == ("ACCEPTED", closed["revision"])


def test_a_refusal_on_an_old_button_stands_and_records_what_was_shown(world, phone):
    question, card = shown(world, phone, schema=CONFIRMATION)
    old_button = card["buttons"]["Decline"]
    world.say("It is quite safe", about=question["id"])
    assert phone.tap(card, data=old_button) == ""
    assert (world.get(question)["status"], world.get(question)["shown"]["thread"]) == ("DECLINED", [])
    says(card, "Changes since the card that")


def test_a_change_undoes_the_first_step(world, phone):
    question, card = shown(world, phone, schema=builders.command("dropdb staging"))
    phone.tap(card, "I understand")
    run = eventually(lambda: card["buttons"].get("Run"))
    world.say("It has no backup", about=question["id"])
    redrawn(world, question)
    assert "🔒 Run" in card["buttons"]
    assert CHANGED in phone.tap(card, data=run)
    forged = f"{question['id']} go 0 r{world.get(question)['revision']}"
    assert "out of date" in phone.tap(card, data=forged)
    assert outcome(world, question) == PENDING
    phone.tap(card, "I understand")
    phone.tap(card, "Run")
    assert outcome(world, question) == ("ACCEPTED", {})


def test_a_tap_or_a_reply_that_comes_with_the_redraw_accepts_nothing(world, phone):
    question, card = shown(world, phone, schema=CONFIRMATION)
    typed_at = time.time()
    edit(world, question["message_id"], "And production")
    redrawn(world, question, seconds_ago=-600)
    assert CHANGED in phone.tap(card, "Confirm")
    redrawn(world, question, seconds_ago=0)
    phone.say("y", card, at=typed_at)
    phone.find(CHANGED)
    assert outcome(world, question) == PENDING
    redrawn(world, question)
    phone.say("y", card)
    assert outcome(world, question) == ("ACCEPTED", {})


def test_a_reply_accepts_nothing_while_the_redraw_has_not_got_through(world, phone):
    question, card = shown(world, phone)
    prompt = phone.find(question["id"], prompt=True)
    phone.refusals.append(Refusal(429, "Too Many Requests: retry after 600", retry_after=600))
    edit(world, question["message_id"], "For production")
    settled(world, question, "queued", outcome__contains="429")
    for message in (card, prompt):
        phone.say("everything", message)
    assert outcome(world, question) == PENDING
    notes = f"Delivery.objects.filter(user__username={world.user!r}, body__contains={CHANGED!r})"
    assert world.server.django(f"result = {notes}.count()") == 2


def test_a_stream_of_edits_leaves_one_redraw_waiting(world, phone):
    question, _ = shown(world, phone, schema=CONFIRMATION)
    phone.refusals.append(Refusal(429, "Too Many Requests: retry after 600", retry_after=600))
    edit(world, question["message_id"], "Thinking")
    settled(world, question, "queued", outcome__contains="429")
    for count in range(1, 6):
        edit(world, question["message_id"], "Thinking" + "." * count)
    assert len(deliveries(world, question, state="queued")) == 1


def test_a_card_is_a_link_for_as_long_as_its_thread_does_not_fit(world, phone):
    question, card = shown(world, phone)
    phone.find(question["id"], prompt=True)
    said = world.say("🎉" * 3000, about=question["id"])
    phone.find("read all of it")
    redrawn(world, question)
    assert (card["buttons"], phone.all(question["id"], prompt=True)) == ({}, [])
    phone.say("all of them", card)
    phone.find("Open its link")
    assert outcome(world, question) == PENDING

    edit(world, said["id"], "In short: hurry")
    redrawn(world, question)
    phone.say("all of them", card)
    assert outcome(world, question) == ("ACCEPTED", {"answer": "all of them"})


def test_a_change_while_the_message_is_on_its_way_is_drawn_too(world, phone, telegram):
    phone.find("Linked")
    telegram.after["sendMessage"] = lambda: world.say("Wait!", about=world.pending()[0]["id"])
    says(phone.find(world.ask(schema=CONFIRMATION)["id"]), "Wait!")


def test_a_button_of_the_first_release_works_unless_there_is_a_thread_that_it_did_not_show(world, phone):
    plain, card = shown(world, phone, schema=CONFIRMATION)
    assert phone.tap(card, data=f"{plain['id']} go 0") == ""
    assert outcome(world, plain) == ("ACCEPTED", {})
    corrected, card = shown(world, phone, schema=CONFIRMATION)
    world.say("And production", about=corrected["id"])
    redrawn(world, corrected)
    a_minute_passes(world)
    assert CHANGED in phone.tap(card, data=f"{corrected['id']} go 0")
    assert phone.tap(card, data=f"{corrected['id']} decline") == ""


def test_a_vote_from_elsewhere_is_drawn(world, phone):
    colleague = world.colleague()
    question, card = shown(world, phone, schema=CONFIRMATION, quorum=2)
    colleague.respond(question, comment="Checked the backup")
    says(card, f"1 of 2 approvals\n• {colleague.user}: yes, “Checked the backup”")
