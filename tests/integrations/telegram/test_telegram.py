import re
import time

import pytest

from elicit_app.protocol import builders
from tests.integrations.outbox import deliveries, link, link_code, pages, remove_from_chat, settled
from tests.integrations.telegram.bot_api import TOKEN, Refusal
from tests.support.calls import shell
from tests.support.server import eventually
from tests.support.world import CONFIRMATION, World

REGIONS = builders.form({"region": builders.choice(["eu", "us", "cancel"], recommended="us", other=True)})


def shown(world, phone, message="Go ahead?", **fields):
    question = world.ask(message, **fields)
    settled(world, question, "sent", channel="telegram", kind="notice", user__username=world.user)
    return question, phone.find(question["id"])


def a_minute_passes(world):
    """For the messages that this person has, and for their votes and closed questions."""
    world.server.django(
        "from datetime import timedelta; from django.db.models import F\n"
        "from elicit_app.integrations.telegram.models import TelegramMessage\n"
        f"theirs, minute = {{'user__username': {world.user!r}}}, timedelta(minutes=1)\n"
        "TelegramMessage.objects.filter(**theirs).update(sent_at=F('sent_at') - minute)\n"
        "Participant.objects.filter(**theirs).update(voted_at=F('voted_at') - minute)\n"
        f"Elicitation.objects.filter(chat={world.chat_id!r}).update(closed_at=F('closed_at') - minute)"
    )


def outcome(world, question):
    found = world.get(question)
    return found["status"], found["content"]


def says(message, words):
    eventually(lambda: words in message["text"], timeout=40)


def test_a_code_links_once_and_brings_what_already_waits(world, telegram):
    question, code = world.ask(schema=CONFIRMATION), link_code(world)
    mine, thief = telegram.account(), telegram.account()
    thief.say(code, type="group")
    mine.say(code)
    mine.find(f"Questions for {world.user}")
    thief.say(code)
    thief.find("wrong, used or out of date")
    assert f"@tester{mine.id}" in pages(world).get("/settings").text
    mine.say(link_code(world.colleague()))
    mine.find("send /unlink first")

    card = mine.find(question["id"])
    pages(world).post("/settings/telegram/unlink")
    assert "not linked" in mine.tap(card, "Confirm")
    assert outcome(world, question) == ("PENDING", None)


def test_an_old_code_does_not_link(world, telegram):
    code, account = link_code(world), telegram.account()
    world.server.django(
        f"LinkCode.objects.filter(user__username={world.user!r}).update(until='2020-01-01 00:00Z')"
    )
    account.say(code)
    account.find("out of date")
    account.say("y")
    account.find("not linked")


def test_only_a_linked_member_who_may_answer_can(world, phone, telegram):
    colleague, outsider = world.colleague(), World(world.server)
    unassigned, stranger = link(colleague, telegram), link(outsider, telegram)
    question, card = shown(world, phone, schema=CONFIRMATION, assignees=[world.user])
    confirm = card["buttons"]["Confirm"]
    assert "not linked" in telegram.account().tap(card, data=confirm)
    assert "no such question" in stranger.tap(card, data=confirm)
    assert "assigned to other people" in unassigned.tap(card, data=confirm)
    assert unassigned.all(question["id"]) == []
    remove_from_chat(world, user__username=world.user)
    assert "no such question" in phone.tap(card, "Confirm")
    assert outcome(colleague, question) == ("PENDING", None)
    world.agent.post(f"/elicitations/{question['id']}/cancel", json={"reason": "not for their eyes"})
    says(card, "You no longer have access")


@pytest.mark.parametrize(
    ("schema", "label", "expected"),
    [
        (CONFIRMATION, "Confirm", ("ACCEPTED", {})),
        (CONFIRMATION, "Decline", ("DECLINED", None)),
        (builders.form({"wipe": builders.checkbox(default=True)}), "No", ("ACCEPTED", {"wipe": False})),
        (REGIONS, "cancel", ("ACCEPTED", {"region": "cancel"})),
        (builders.form({"n": builders.number(default=0)}), "Use the default", ("ACCEPTED", {"n": 0})),
    ],
)
def test_one_tap_answers(world, phone, schema, label, expected):
    question, card = shown(world, phone, schema=schema)
    data = card["buttons"][label]
    assert phone.tap(card, label) == ""
    assert outcome(world, question) == expected
    assert (world.get(question)["channel"], world.get(question)["responded_by"]) == ("telegram", world.user)
    says(card, f"by {world.user} on Telegram")
    assert card["buttons"] == {}
    assert "already closed" in phone.tap(card, data=data)


def test_toggles_send_exactly_what_was_on_screen(world, phone):
    cities = builders.multi(["Paris, TX", "Paris", "Rome"], default=["Rome"], minItems=1)
    question, card = shown(world, phone, schema=builders.form({"cities": cities}))
    before = dict(card["buttons"])
    phone.tap(card, "✅ Rome")
    eventually(lambda: "⬜ Rome" in card["buttons"])
    assert "at least" in phone.tap(card, "Confirm")
    for label in ("⬜ Paris", "⬜ Paris, TX", "⬜ Paris"):
        phone.tap(card, data=before[label])
    assert "out of date" in phone.tap(card, data=before["Confirm"])
    eventually(lambda: {"✅ Paris", "✅ Paris, TX"} <= card["buttons"].keys())
    phone.tap(card, "Confirm")
    assert outcome(world, question) == ("ACCEPTED", {"cities": ["Paris, TX", "Paris"]})


def test_a_command_takes_two_steps_and_stays_in_sight(world, phone):
    question, card = shown(world, phone, schema=builders.command("rm -rf <b> && echo \u202e"), danger=True)
    assert "out of date" in phone.tap(card, data=f"{question['id']} go 0")
    phone.say("y", card)
    phone.find("two deliberate steps")
    phone.tap(card, "I understand")
    run = eventually(lambda: card["buttons"].get("🚨 Run"))
    assert "<pre>rm -rf &lt;b&gt; &amp;&amp; echo ⟦U+202E⟧</pre>" in card["html"] and "DANGER" in card["text"]
    phone.tap(card, "Back")
    assert "out of date" in phone.tap(card, data=run)
    assert outcome(world, question) == ("PENDING", None)
    phone.tap(card, "I understand")
    phone.tap(card, "🚨 Run")
    assert outcome(world, question) == ("ACCEPTED", {})
    says(card, "Confirmed")
    assert "rm -rf" in card["text"]


def test_a_call_takes_one_tap_unless_it_has_a_risk(world, phone):
    question, card = shown(world, phone, call=shell("git status"))
    phone.tap(card, "Run")
    assert world.get(question)["arguments"] == {"command": "git status"}
    _, card = shown(world, phone, call=shell("rm -rf build"))
    assert "I understand" in card["buttons"] and "Run" not in card["buttons"]


def test_a_dangerous_choice_takes_two_steps(world, phone):
    question, card = shown(world, phone, schema=REGIONS, danger=True)
    phone.tap(card, "eu")
    says(card, "You chose 2. eu")
    assert outcome(world, question) == ("PENDING", None)
    phone.tap(card, "🚨 Confirm")
    assert outcome(world, question) == ("ACCEPTED", {"region": "eu"})


def test_a_command_too_long_to_show_can_only_be_refused_here(world, phone):
    question, card = shown(world, phone, schema=builders.command("echo " + "🎉" * 2100))
    assert card["buttons"] == {} and "<pre>" not in card["html"]
    assert re.search("\n\necho 🎉+…\n\n", card["text"])
    assert card["text"].endswith(question["link"])
    for forged in ("arm 0", "go 0", "pick 0"):
        assert "out of date" in phone.tap(card, data=f"{question['id']} {forged}")
    phone.say("y", card)
    phone.find("Open its link")
    phone.say("/decline too long", card)
    assert (world.get(question)["status"], world.get(question)["comment"]) == ("DECLINED", "too long")


def test_typed_answers_are_forced_replies(world, phone):
    seats, card = shown(world, phone, schema=builders.form({"seats": builders.number(whole=True)}))
    prompt = phone.find(seats["id"], prompt=True)
    phone.say("12")
    phone.find("Nothing was sent")
    phone.say("many", prompt)
    phone.find("number")
    phone.say(" 1 200 ", prompt)
    assert outcome(world, seats) == ("ACCEPTED", {"seats": 1200})
    says(card, "Answered")
    eventually(lambda: not phone.all(seats["id"], prompt=True))

    path, card = shown(world, phone)
    phone.say("/etc/hosts\nn", card)
    assert outcome(world, path) == ("ACCEPTED", {"answer": "/etc/hosts\nn"})
    dropped, _ = shown(world, phone)
    a_minute_passes(world)
    phone.say("/cancel", phone.find(dropped["id"], prompt=True))
    assert outcome(world, dropped) == ("CANCELLED", None)


def test_short_replies_need_no_quote_while_only_one_question_can_be_meant(world, phone):
    for text, region in (("y", "us"), ("2", "eu")):
        question, _ = shown(world, phone, schema=REGIONS)
        phone.say(text, at=time.time() + 5)
        assert outcome(world, question) == ("ACCEPTED", {"region": region})

    (first, card), (second, _) = (shown(world, phone, schema=REGIONS) for _ in range(2))
    phone.say("y", at=time.time() + 5)
    assert len(world.pending()) == 2
    phone.say("on the moon", card)
    assert outcome(world, first) == ("ACCEPTED", {"region": "on the moon"})

    # The "y" was typed for a question that was swapped for another at that moment.
    swapped, _ = shown(world, phone, schema=CONFIRMATION, replaces=second["id"])
    phone.say("y", at=time.time() + 5)
    assert outcome(world, swapped) == ("PENDING", None)


def test_other_text_is_a_question_back_to_the_agent(world, phone):
    question, card = shown(world, phone, schema=CONFIRMATION)
    phone.say("Which database?", card)
    phone.find("still open")
    assert [message["text"] for message in world.get(question)["thread"]] == ["Which database?"]


def test_the_message_is_edited_however_the_question_closes(world, phone):
    (answered, first), (withdrawn, second), (expiring, third) = (shown(world, phone) for _ in range(3))
    world.respond(answered, content={"answer": "<i>" * 2000})
    world.agent.post(f"/elicitations/{withdrawn['id']}/cancel", json={"reason": "Found it"})
    world.server.django(
        f"Elicitation.objects.filter(pk={expiring['id']!r}).update(expires_at='2020-01-01 00:00Z')"
    )
    says(first, "through the API\n<i><i>")
    says(second, f"Withdrawn by {world.agent_name} through the API\nFound it")
    says(third, "Nobody answered in time")


def test_a_question_that_closes_while_its_message_is_on_its_way_is_edited_too(world, phone, telegram):
    phone.find("Linked")
    telegram.after["sendMessage"] = lambda: world.respond(world.pending()[0], "decline")
    says(phone.find(world.ask(schema=CONFIRMATION)["id"]), "Refused")


def test_each_tap_is_one_vote_of_a_quorum(world, phone, telegram):
    other = link(world.colleague(), telegram)
    question, card = shown(world, phone, schema=CONFIRMATION, quorum=2)
    confirm = card["buttons"]["Confirm"]
    for _ in range(2):
        phone.tap(card, data=confirm)
    says(card, "Yours is counted")
    assert outcome(world, question) == ("PENDING", None)
    other.tap(other.find(question["id"]), "Confirm")
    says(card, "Confirmed")


def test_retry_after_pauses_everything_for_that_person(world, phone):
    phone.find("Linked")
    phone.refusals.append(Refusal(429, "Too Many Requests: retry after 2", retry_after=2))
    questions = [world.ask(schema=CONFIRMATION) for _ in range(3)]
    cards = [phone.find(question["id"])["message_id"] for question in questions]
    assert cards == sorted(cards)
    assert deliveries(world, questions[0])[0]["attempts"] == 1


def test_a_failure_is_recorded_without_the_token(world, phone):
    phone.find("Linked")
    phone.refusals.append(Refusal(403, f"Forbidden: /bot{TOKEN}/ was blocked by the user"))
    reason = settled(world, world.ask(), "failed")["outcome"]
    assert reason == "sendMessage: 403 Forbidden: /bot7001:[token]/ was blocked by the user"
    assert reason in pages(world).get("/settings").text
    phone.say("/start")
    eventually(lambda: "is not reaching you" not in pages(world).get("/settings").text, timeout=40)


def test_a_tap_outlasts_a_failed_poll(world, phone, telegram):
    def fail():
        raise Refusal(502, f"Bad Gateway at /bot{TOKEN}/getUpdates")

    question, card = shown(world, phone, schema=CONFIRMATION)
    telegram.after["getUpdates"] = fail
    phone.tap(card, "Confirm")
    assert outcome(world, question) == ("ACCEPTED", {})
    assert "cannot be fetched: getUpdates: 502" in world.server.log


def test_a_reply_finds_its_question_even_if_the_message_was_never_recorded(world, phone):
    question, _ = shown(world, phone)
    prompt = phone.find(question["id"], prompt=True)
    world.server.django(
        "from elicit_app.integrations.telegram.models import TelegramMessage\n"
        f"TelegramMessage.objects.filter(elicitation={question['id']!r}).delete()"
    )
    phone.say("still here", prompt)
    assert outcome(world, question) == ("ACCEPTED", {"answer": "still here"})
    eventually(lambda: not phone.all(question["id"], prompt=True), timeout=40)
