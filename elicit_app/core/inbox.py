"""One person's view across their chats, for the sidebar and the inbox."""

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from elicit_app.core import payloads, queries
from elicit_app.core.caller import Caller
from elicit_app.core.cursors import Cursor
from elicit_app.core.events import Notice
from elicit_app.models import Chat, Elicitation, Event, Participant
from elicit_app.protocol import JSONObject
from elicit_app.protocol.recording import timestamp

# The inbox shows this many cards at once, and the sidebar this many chats besides those that wait.
SHOWN = 50


def snapshot(person: Caller) -> JSONObject:
    now = timezone.now()
    waiting = queries.inbox(person)
    counts = dict(waiting.values_list("chat").annotate(Count("id")).order_by())
    last_event = Event.objects.filter(chat=OuterRef("pk")).order_by("-seq").values("id")[:1]
    recent = queries.chats(person).order_by(Subquery(last_event).desc(nulls_last=True))
    ids = {*recent.values_list("id", flat=True)[:SHOWN], *list(counts)[: 10 * SHOWN]}
    # Ordered by creation, not by activity, so that a link never moves under the pointer.
    chats = Chat.objects.filter(pk__in=ids).order_by("id").values_list("id", "title")
    snoozed = list(queries.snoozed(person).values_list("elicitation_id", flat=True)[:SHOWN])
    arrivals = _arrivals(person, waiting)
    newest = (
        Elicitation.objects.select_related("agent").filter(pk=arrivals[0]["id"]).first() if arrivals else None
    )
    return {
        "at": timestamp(now),
        "total": sum(counts.values()),
        "chats": [{"id": key, "title": title, "pending": counts.get(key, 0)} for key, title in chats],
        "waiting": list(in_order(waiting).values_list("id", flat=True)[:SHOWN]),
        "snoozed": snoozed,
        "snoozed_total": len(snoozed) if len(snoozed) < SHOWN else queries.snoozed(person).count(),
        "arrivals": arrivals,
        "newest": newest and _notice(newest),
    }


def in_order(waiting: QuerySet[Elicitation]) -> QuerySet[Elicitation]:
    """Oldest first, with each revision in its original's place."""
    return waiting.order_by(Coalesce("original", "id"))


def frame(person: Caller, cursor: Cursor, notices: list[Notice] | None) -> JSONObject:
    """A snapshot, with the cards that these events changed. `None` tells the page that any may have."""
    ids = {None} if notices is None else {notice.elicitation_id for notice in notices if matters(notice)}
    # An event about no one question, such as a new title or member, can show on every card of its chat.
    changed = None if None in ids else list(ids)
    return {"type": "inbox", **snapshot(person), "changed": changed, "cursor": str(cursor)}


def matters(notice: Notice) -> bool:
    is_plain_message = notice.type.startswith("message.") and not notice.elicitation_id
    return not is_plain_message


def _arrivals(person: Caller, waiting: QuerySet[Elicitation]) -> list[JSONObject]:
    """What last came into the inbox, by being asked or by the end of a snooze. The latest is first."""
    participant = Participant.objects.filter(elicitation=OuterRef("pk"), user=person.user_id)
    arrived_at = Coalesce(Subquery(participant.values("snoozed_until")), "created_at")
    latest = waiting.annotate(at=arrived_at).order_by("-at", "-id")[:SHOWN]
    return [
        {"id": key, "at": timestamp(at), "danger": danger, "was_snoozed": at != created_at}
        for key, at, created_at, danger in latest.values_list("id", "at", "created_at", "danger")
    ]


def _notice(question: Elicitation) -> JSONObject:
    about = {"message": question.message[:200], "gist": payloads.gist(question), "danger": question.danger}
    return {"id": question.id, "agent": question.agent.name, **about}
