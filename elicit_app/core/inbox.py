"""One person's view across their chats, for the sidebar and the inbox."""

from django.db.models import Count, OuterRef, Subquery

from elicit_app.core import payloads, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Chat, Elicitation, Event
from elicit_app.protocol import JSONObject

# The inbox shows this many cards at once, and the sidebar this many chats besides those that wait.
SHOWN = 50


def snapshot(person: Caller) -> JSONObject:
    waiting = queries.inbox(person)
    counts = dict(waiting.values_list("chat").annotate(Count("id")).order_by())
    last_event = Event.objects.filter(chat=OuterRef("pk")).order_by("-seq").values("id")[:1]
    recent = queries.chats(person).order_by(Subquery(last_event).desc(nulls_last=True))
    ids = {*recent.values_list("id", flat=True)[:SHOWN], *list(counts)[: 10 * SHOWN]}
    # Ordered by creation, not by activity, so that a link never moves under the pointer.
    chats = Chat.objects.filter(pk__in=ids).order_by("id").values_list("id", "title")
    newest = waiting.select_related("agent").order_by("-id").first()
    return {
        "total": sum(counts.values()),
        "chats": [{"id": key, "title": title, "pending": counts.get(key, 0)} for key, title in chats],
        "waiting": list(waiting.order_by("id").values_list("id", flat=True)[:SHOWN]),
        "snoozed": list(queries.snoozed(person).values_list("elicitation_id", flat=True)[:SHOWN]),
        "newest": newest and _notice(newest),
    }


def _notice(question: Elicitation) -> JSONObject:
    about = {"message": question.message[:200], "gist": payloads.gist(question), "danger": question.danger}
    return {"id": question.id, "agent": question.agent.name, **about}
