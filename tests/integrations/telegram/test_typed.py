"""Text that Telegram may have changed is never taken for what the person typed. In this process."""

import time
from datetime import timedelta

import pytest
from django.utils import timezone

from elicit_app.integrations.telegram import replies
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.models import Contact, Delivery, Message
from elicit_app.protocol import builders
from tests.integrations.telegram.bot_api import BOT, TOKEN
from tests.integrations.telegram.test_drawing import drawn, offer
from tests.support.world import CONFIRMATION

TEXT = builders.form({"path": builders.text()})
OWN_WORDS = builders.form({"path": builders.choice(["here", "there"], other=True)})


def entity(type, offset, length, **more):
    return {"type": type, "offset": offset, "length": length, **more}


@pytest.fixture
def ask(team, settings):
    """Gives a question whose card is in Telegram, and a way to reply to that."""
    settings.ELICIT_TELEGRAM_TOKEN = TOKEN
    Contact.objects.create(user=team.person, channel="telegram", address="5", can_answer=True)

    def shown(schema):
        question = team.ask(schema=schema)
        card = {"message_id": TelegramMessage.objects.count() + 1}
        TelegramMessage.objects.create(
            elicitation=question, user=team.person, bot_id=BOT["id"], chat_id=5, **card
        )

        def reply(text, *entities):
            sent = {"from": {"id": 5}, "chat": {"id": 5}, "date": int(time.time()), "reply_to_message": card}
            replies.handle({**sent, "text": text, "entities": list(entities)})
            question.refresh_from_db()

        return question, reply

    return shown


def last_note():
    return Delivery.objects.filter(kind="note").latest("id").body


def test_no_formatted_text_becomes_an_answer(ask):
    question, reply = ask(TEXT)
    kinds = "bold italic underline strikethrough spoiler blockquote code pre text_mention date_time newer"
    for found in [
        *(entity(kind, 4, 4) for kind in kinds.split()),
        entity("text_link", 0, 11, url="https://example.com"),
        entity("italic", 0, 11),
        entity("pre", 0, 11, language="cat"),
    ]:
        Delivery.objects.all().delete()
        reply("src/init.py", found)
        assert question.is_pending, found
        assert "```" in last_note() and last_note().endswith(question.id)


def test_nor_own_words_a_comment_or_a_question_back(ask):
    for schema, start in ((OWN_WORDS, ""), (CONFIRMATION, "/decline "), (CONFIRMATION, "Why ")):
        question, reply = ask(schema)
        reply(f"{start}src/init.py", entity("italic", len(start) + 4, 4))
        assert question.is_pending and not Message.objects.filter(about=question).exists()


@pytest.mark.parametrize("kind", ["code", "pre"])
def test_code_around_all_of_it_is_taken_as_it_is(ask, kind):
    question, reply = ask(TEXT)
    reply("🎉/__init__.py", entity(kind, 0, 13))
    assert question.is_pending
    reply("🎉/__init__.py", entity(kind, 0, 14))
    assert question.content == {"path": "🎉/__init__.py"}

    question, reply = ask(CONFIRMATION)
    reply("/decline not __main__", entity("bot_command", 0, 8), entity(kind, 9, 12))
    assert (question.status, question.comment) == ("DECLINED", "not __main__")


def test_what_telegram_only_recognises_is_no_formatting(ask):
    question, reply = ask(TEXT)
    reply("/etc @ada a.example", entity("bot_command", 0, 4), entity("mention", 5, 4), entity("url", 10, 9))
    assert question.content == {"path": "/etc @ada a.example"}
    for kind, text in {
        "bot_command": "/usr/bin",
        "hashtag": "#release",
        "cashtag": "$HOME",
        "email": "ada@example.com",
        "phone_number": "+1-212-555-0123",
    }.items():
        question, reply = ask(TEXT)
        reply(text, entity(kind, 0, len(text)))
        assert question.content == {"path": text}


def test_a_link_that_shows_its_own_address_hides_nothing(ask):
    question, reply = ask(TEXT)
    reply("🎉 https://a.example", entity("text_link", 3, 17, url="https://a.example/b"))
    assert question.is_pending
    reply("🎉 https://a.example", entity("text_link", 3, 17, url="https://a.example/"))
    assert question.content == {"path": "🎉 https://a.example"}


def test_no_piece_of_a_text_that_was_cut_is_an_answer(ask):
    question, reply = ask(TEXT)
    reply("word " * 600)
    reply("and the end")
    assert question.is_pending and "into pieces" in last_note()
    Delivery.objects.update(created_at=timezone.now() - timedelta(seconds=10))
    reply("shorter")
    assert question.content == {"path": "shorter"}


@pytest.mark.runs_once
def test_what_telegram_would_change_in_a_card_is_made_visible():
    for shown in (
        offer(builders.command("make\ta\u030a")),
        offer(CONFIRMATION, "```diff\n+make\ta\u030a\n```"),
        offer(CONFIRMATION, "`make\ta\u030a`"),
        offer(CONFIRMATION, "make\ta\u030a", text_format="plain"),
    ):
        assert "make⇥a⟦U+030A⟧" in drawn(shown)["text"]
