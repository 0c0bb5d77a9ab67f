"""The outbox's three Telegram jobs: show a question, bring its messages up to date, and reply."""

import html
from contextlib import suppress
from typing import NamedTuple

from django.db.models import QuerySet

from elicit_app.core import policy, queries
from elicit_app.core.caller import Caller
from elicit_app.delivery.outcomes import ContactRefused, Skipped
from elicit_app.integrations.messengers import queueing
from elicit_app.integrations.messengers.drawing import BARRED
from elicit_app.integrations.telegram import accounts, api, drawing
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.models import Delivery, Message
from elicit_app.protocol import JSONObject
from elicit_app.runtime import pool

# Telegram's words for an edit that there is no need, or no way, to make.
_NOTHING_TO_EDIT = ("message is not modified", "message to edit not found")
_BARRED = drawing.message(BARRED, reply_markup={"inline_keyboard": []})


class _Redraw(NamedTuple):
    row: TelegramMessage
    # `None` for a prompt to remove.
    content: JSONObject | None
    revision: int = 0


async def show(delivery: Delivery) -> None:
    if delivery.body and (reminder := await pool.run(_reminder, delivery)):
        await api.call("sendMessage", **reminder)
    for row, content in await pool.run(_unsent, delivery):
        sent = await api.call("sendMessage", chat_id=row.chat_id, **content)
        row.message_id = sent["message_id"]
        await pool.run(queueing.record_sent, row, row.elicitation.revision)


async def edit(delivery: Delivery) -> None:
    for redraw in await pool.run(_redrawn, delivery):
        try:
            await _apply(redraw)
        except ContactRefused:
            # An account that they have since unlinked says nothing of the present one.
            if redraw.row.chat_id == await pool.run(accounts.chat_of, delivery.user_id):
                raise


async def _apply(redraw: _Redraw) -> None:
    row, content, revision = redraw
    place = {"chat_id": row.chat_id, "message_id": row.message_id}
    if content is None:
        # It may be gone already, or older than the two days in which a bot may delete.
        with suppress(api.BadRequest):
            await api.call("deleteMessage", **place)
        return
    try:
        await api.call("editMessageText", **place, **content)
    except api.BadRequest as error:
        if not any(words in str(error) for words in _NOTHING_TO_EDIT):
            raise
    if row.revision != revision:
        await pool.run(row.record_redraw, revision)


async def note(delivery: Delivery) -> None:
    await api.call("sendMessage", **await pool.run(_note, delivery))


def _note(delivery: Delivery) -> JSONObject:
    """Its `body` is the bot's own text or, if it is about a question, the id of the agent's message."""
    if (chat_id := accounts.chat_of(delivery.user_id)) is None:
        raise Skipped("This person's Telegram account is no longer linked.")
    if not (question := delivery.elicitation):
        return {"chat_id": chat_id, **drawing.message(html.escape(delivery.body))}
    assert delivery.user
    said = Message.objects.filter(pk=delivery.body, deleted_at=None).first()
    card = _messages(delivery).filter(chat_id=chat_id, is_prompt=False).last()
    if not (said and card and queries.is_member(Caller.person(delivery.user), question.chat_id)):
        raise Skipped("The message is gone, or this person no longer has its question.")
    return {"chat_id": chat_id, **drawing.remark(Offer(question).card, said, card)}


def _reminder(delivery: Delivery) -> JSONObject | None:
    """A notice's `body` says why they are called. `None` if they have yet to get the card."""
    assert delivery.elicitation
    card = _messages(delivery).filter(chat_id=accounts.chat_of(delivery.user_id) or 0, is_prompt=False).last()
    if card is None:
        return None
    return {
        "chat_id": card.chat_id,
        **drawing.reminder(Offer(delivery.elicitation).card, delivery.body, card),
    }


def _messages(delivery: Delivery) -> QuerySet[TelegramMessage]:
    mine = {"elicitation": delivery.elicitation_id, "user": delivery.user_id}
    return TelegramMessage.objects.filter(**mine, bot_id=api.bot_id()).order_by("id")


def _unsent(delivery: Delivery) -> list[tuple[TelegramMessage, JSONObject]]:
    assert delivery.elicitation and delivery.user
    if (chat_id := accounts.chat_of(delivery.user_id)) is None:
        raise Skipped("This person's Telegram account is no longer linked.")
    offer = Offer(delivery.elicitation)
    place = {"elicitation": offer.question, "user": delivery.user, "bot_id": api.bot_id(), "chat_id": chat_id}
    shown = TelegramMessage(**place, revision=offer.revision_shown, picks=offer.first_picks)
    wanted = [(shown, drawing.card(offer, shown, delivery.user.username))]
    if offer.kind == "typed":
        wanted.append((TelegramMessage(**place, is_prompt=True), drawing.prompt(offer)))
    sent = set(_messages(delivery).filter(chat_id=chat_id).values_list("is_prompt", flat=True))
    return [(row, content) for row, content in wanted if row.is_prompt not in sent]


def _redrawn(delivery: Delivery) -> list[_Redraw]:
    assert delivery.elicitation and delivery.user
    offer = Offer(delivery.elicitation)
    person = Caller.person(delivery.user)
    is_member = queries.is_member(person, offer.question.chat_id)
    may_answer = policy.may_answer(offer.question, person)
    chat_id = accounts.chat_of(delivery.user_id) if is_member else None
    takes_replies = offer.card.is_pending and offer.kind == "typed"
    redrawn = []
    for row in _messages(delivery):
        if row.is_prompt:
            if not takes_replies:
                redrawn.append(_Redraw(row, None))
        elif row.chat_id == chat_id:
            content = drawing.card(offer, row, delivery.user.username, may_answer=may_answer)
            redrawn.append(_Redraw(row, content, offer.revision_shown))
        else:
            redrawn.append(_Redraw(row, _BARRED))
    return redrawn
