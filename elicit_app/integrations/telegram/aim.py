"""Whether a message that the person did not attach to a card can be meant for a question."""

from datetime import datetime, timedelta

from django.db.models import Min, Q

from elicit_app.core import queries
from elicit_app.core.caller import Caller
from elicit_app.integrations.messengers.pressing import JUST_ARRIVED
from elicit_app.integrations.messengers.shown import JUST_CLOSED, READING_TIME, in_mind
from elicit_app.integrations.telegram import NAME
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.models import Delivery
from elicit_app.protocol.errors import Conflict

WHICH = "Nothing was sent. Reply to the message of the question that you mean."
_BY_ITS_CARD = "To answer it, reply to the message with its buttons."
# Faster than anyone types on a phone.
_A_CHARACTER = timedelta(seconds=0.1)


def check_bare(person: Caller, last: TelegramMessage, typed_at: datetime) -> None:
    """For a message that quotes nothing, and follows `last`."""
    if _has_rival(last, typed_at) or _has_talk_since(last):
        raise Conflict(WHICH)
    _require_awake(person, last)
    if typed_at < last.arrived_at + READING_TIME:
        raise Conflict(f"{JUST_ARRIVED} {_BY_ITS_CARD}")


def check_forced(person: Caller, prompt: TelegramMessage, typed_at: datetime, text: str) -> None:
    """Telegram quotes the newest prompt by itself, even in the middle of a message that is being typed."""
    _require_awake(person, prompt)
    others = prompt.others_in_mind(typed_at)
    later = others.filter(message_id__gt=prompt.message_id)
    if later.exists() and not later.filter(is_prompt=True).exists():
        raise Conflict(WHICH)
    typing_time = min(len(text) * _A_CHARACTER, JUST_CLOSED)
    if typed_at < prompt.arrived_at + READING_TIME + typing_time and others.exists():
        raise Conflict(f"{JUST_ARRIVED} {_BY_ITS_CARD}")


def _require_awake(person: Caller, shown: TelegramMessage) -> None:
    if queries.snoozed(person).filter(elicitation=shown.elicitation_id).exists():
        raise Conflict(f"Nothing was sent: you snoozed that question. {_BY_ITS_CARD}")


def _has_rival(last: TelegramMessage, typed_at: datetime) -> bool:
    """Whether another question could be meant. One that they have answered here is off their mind."""
    on_its_way = Delivery.objects.filter(
        in_mind(typed_at),
        user=last.user_id,
        channel=NAME,
        kind=Delivery.Kind.NOTICE,
        due_at__isnull=False,
        attempts__gt=0,
    ).exclude(elicitation=last.elicitation_id)
    answered_here = Q(elicitation__responded_by=last.user_id, elicitation__channel=NAME)
    return any(rows.exclude(answered_here).exists() for rows in (last.others_in_mind(typed_at), on_its_way))


def _has_talk_since(last: TelegramMessage) -> bool:
    """Whether an "ok" that quotes nothing could be meant for something said after the question."""
    question = last.elicitation
    theirs = Delivery.objects.filter(user=last.user_id, channel=NAME)
    sendings = theirs.filter(kind=Delivery.Kind.NOTICE, elicitation=question)
    shown_at = sendings.aggregate(at=Min("finished_at"))["at"] or question.created_at
    later = Q(due_at__isnull=False) | Q(finished_at__gt=shown_at)
    return bool(question.revision) or theirs.filter(later, kind=Delivery.Kind.NOTE).exists()
