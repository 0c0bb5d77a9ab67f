"""The outbox's three Slack jobs: show a question, bring its messages up to date, and add a note."""

from contextlib import suppress

from django.db.models import QuerySet

from elicit_app.core import policy, queries
from elicit_app.core.caller import Caller
from elicit_app.delivery.outcomes import ContactRefused, Skipped
from elicit_app.integrations.messengers import queueing
from elicit_app.integrations.messengers.drawing import BARRED, remark, reminder
from elicit_app.integrations.slack import accounts, api, blocks, drawing
from elicit_app.integrations.slack.models import SlackMessage
from elicit_app.integrations.slack.offer import LinkOnly, Offer
from elicit_app.models import Delivery, Message
from elicit_app.protocol import JSONObject
from elicit_app.runtime import pool


async def show(delivery: Delivery) -> None:
    account = await pool.run(_account, delivery)
    if shown := await pool.run(_messages(delivery).filter(account=account).last):
        # A notice's `body` says why they are called.
        if delivery.body:
            await api.call("chat.postMessage", **await pool.run(_reminder, delivery, shown))
        return
    try:
        await _post(delivery, account, Offer)
    except api.BlocksRefused:
        await _post(delivery, account, LinkOnly)


async def edit(delivery: Delivery) -> None:
    for row, is_theirs in await pool.run(_to_edit, delivery):
        with suppress(api.NothingToEdit):
            if not is_theirs:
                await _bar(row)
                continue
            try:
                await _update(delivery, row, Offer)
            except api.BlocksRefused:
                await _update(delivery, row, LinkOnly)


async def note(delivery: Delivery) -> None:
    await api.call("chat.postMessage", **await pool.run(_note, delivery))


async def _post(delivery: Delivery, account: str, offering: type[Offer]) -> None:
    row, content = await pool.run(_drawn, delivery, account, offering)
    sent = await api.call("chat.postMessage", channel=accounts.member_id(account), **content)
    row.conversation, row.ts = sent["channel"], sent["ts"]
    await pool.run(queueing.record_sent, row, row.elicitation.revision)


async def _update(delivery: Delivery, row: SlackMessage, offering: type[Offer]) -> None:
    content, revision = await pool.run(_redrawn, delivery, row, offering)
    await api.call("chat.update", channel=row.conversation, ts=row.ts, **content)
    if row.revision != revision:
        await pool.run(row.record_redraw, revision)


async def _bar(row: SlackMessage) -> None:
    # It may be in an account that they have left, which says nothing of their present one.
    with suppress(ContactRefused):
        content = drawing.update(drawing.own_words(BARRED), BARRED)
        await api.call("chat.update", channel=row.conversation, ts=row.ts, **content)


def _account(delivery: Delivery) -> str:
    if (account := accounts.of(delivery.user_id)) is None:
        raise Skipped("This person's Slack account is no longer linked.")
    return account


def _messages(delivery: Delivery) -> QuerySet[SlackMessage]:
    mine = {"elicitation": delivery.elicitation_id, "user": delivery.user_id}
    return SlackMessage.objects.filter(**mine).order_by("id")


def _drawn(delivery: Delivery, account: str, offering: type[Offer]) -> tuple[SlackMessage, JSONObject]:
    assert delivery.elicitation and delivery.user
    offer = offering(delivery.elicitation)
    row = SlackMessage(
        elicitation=offer.question, user=delivery.user, account=account, revision=offer.revision_shown
    )
    content = drawing.card(offer, row, delivery.user.username)
    return row, drawing.post(content, drawing.announcement(offer.card))


def _to_edit(delivery: Delivery) -> list[tuple[SlackMessage, bool]]:
    """Each message, and whether its reader may still see the card."""
    assert delivery.elicitation and delivery.user
    is_member = queries.is_member(Caller.person(delivery.user), delivery.elicitation.chat_id)
    account = accounts.of(delivery.user_id) if is_member else None
    return [(row, row.account == account) for row in _messages(delivery)]


def _redrawn(delivery: Delivery, row: SlackMessage, offering: type[Offer]) -> tuple[JSONObject, int]:
    assert delivery.elicitation and delivery.user
    offer = offering(delivery.elicitation)
    may_answer = policy.may_answer(offer.question, Caller.person(delivery.user))
    content = drawing.card(offer, row, delivery.user.username, may_answer=may_answer)
    return drawing.update(content, f"A question: {offer.card.status_label}"), offer.revision_shown


def _reminder(delivery: Delivery, shown: SlackMessage) -> JSONObject:
    assert delivery.elicitation
    card = Offer(delivery.elicitation).card
    return _under(shown, blocks.rich(reminder(card, delivery.body), card.link), delivery.body)


def _note(delivery: Delivery) -> JSONObject:
    """Its `body` is the bot's own text or, if it is about a question, the id of the agent's message."""
    account = _account(delivery)
    if not (question := delivery.elicitation):
        content = drawing.post(drawing.own_words(delivery.body), delivery.body)
        return {"channel": accounts.member_id(account), **content}
    assert delivery.user
    said = Message.objects.filter(pk=delivery.body, deleted_at=None).first()
    shown = _messages(delivery).filter(account=account).last()
    if not (said and shown and queries.is_member(Caller.person(delivery.user), question.chat_id)):
        raise Skipped("The message is gone, or this person no longer has its question.")
    words = blocks.rich(remark(said), Offer(question).card.link)
    return _under(shown, words, f"{said.author} wrote: {said.text}")


def _under(shown: SlackMessage, words: JSONObject, notification: str) -> JSONObject:
    """In the card's thread, and also in the conversation, where it is seen."""
    place = {"channel": shown.conversation, "thread_ts": shown.ts, "reply_broadcast": True}
    return {**place, **drawing.post([words], notification)}
