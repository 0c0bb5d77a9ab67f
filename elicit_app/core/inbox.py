"""One person's view across their chats, for the sidebar and the inbox."""

from collections import Counter
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from elicit_app.core import inbox_sessions, payloads, queries, rules
from elicit_app.core.caller import Caller
from elicit_app.core.cursors import Cursor
from elicit_app.core.events import Notice, Type
from elicit_app.core.inbox_view import Origin, View
from elicit_app.core.isolation import isolated
from elicit_app.models import AgentSession, Chat, Event, Participant, Profile
from elicit_app.models.elicitations import BY_PRIORITY
from elicit_app.models.prepared import prepared
from elicit_app.protocol import JSONObject
from elicit_app.protocol.recording import timestamp

# The inbox shows this many cards at once, and the sidebar this many chats besides those that wait.
SHOWN = 50
_ORIGIN = "chat", "agent__name", "session_key", "priority"


def snapshot(person: Caller, view: View | None = None) -> JSONObject:
    """With an inbox page's `view`, `waiting` is what that page shows, and `listing` its groups."""
    user_id, now = person.user_id, timezone.now()
    counts = {Origin(*origin): count for *origin, count in _counts(user_id, now)}
    waiting = _shown(user_id, now, view or View(group="none")) if counts else {}
    recent = _recent_chats(user_id, now - inbox_sessions.RECENT)
    snoozed = list(snoozes(person))
    arrived = _arrivals(user_id, now) if counts else []
    arrivals = [
        {"id": key, "at": timestamp(at), "danger": danger, "urgent": rank < 0, "was_snoozed": bool(snooze)}
        for key, at, danger, rank, snooze, _ in arrived
    ]
    found = {
        "at": timestamp(now),
        "total": sum(counts.values()),
        "chats": _chats({key: title for key, title, _ in recent}, counts),
        "waiting": list(waiting),
        "snoozed": snoozed[:SHOWN],
        "snoozed_total": len(snoozed),
        "rules": rules.count(person, now),
        "arrivals": arrivals,
        "newest": _newest(arrivals[0]["id"]) if arrivals else None,
        "hides_text": any(hides_text for *_, hides_text in arrived),
    }
    if view is None:
        return found
    in_sessions = _by_session(counts, first=list(waiting.values()))
    has_sessions = in_sessions or any(has_one for *_, has_one in recent)
    sessions = inbox_sessions.listed(user_id, in_sessions, now) if has_sessions else []
    return {**found, "listing": {**_listing(view, counts, waiting), "sessions": sessions}}


def frame(person: Caller, cursor: Cursor, changed: frozenset[str] | None, view: View | None) -> JSONObject:
    """A snapshot, with the ids of the cards that have changed."""
    ids = None if changed is None else list(changed)
    return {"type": "inbox", **snapshot(person, view), "changed": ids, "cursor": str(cursor)}


def changed_by(notices: list[Notice] | None) -> frozenset[str] | None:
    """The cards that these events changed. `None`, given or taken, says that any may have."""
    if notices is None:
        return None
    on_cards = (notice for notice in notices if matters(notice) and not is_about_a_session(notice))
    ids = frozenset(notice.elicitation_id or "" for notice in on_cards)
    # An event about no one question, such as a new title or member, can show on every card of its chat.
    return None if "" in ids else ids


def matters(notice: Notice) -> bool:
    is_plain_message = notice.type.startswith("message.") and not notice.elicitation_id
    return not is_plain_message


def is_about_a_session(notice: Notice) -> bool:
    return notice.type == Type.SESSION_UPDATED


def snoozes(person: Caller) -> dict[str, datetime]:
    """When each snoozed question comes back, soonest first."""
    return dict(_snoozes(person.user_id, timezone.now()))


def chat_ids(person: Caller) -> list[str]:
    return [key for (key,) in _chat_ids(person.user_id)]


def _shown(user_id: int | None, now: datetime, view: View) -> dict[str, Origin]:
    """The first questions that pass the view's filters, each group's together."""
    found = _oldest(user_id, now, **view.lookups) if view.lookups else _waiting(user_id, now)
    groups: dict[str, dict[str, Origin]] = {}
    for key, *columns in found:
        origin = Origin(*columns)
        groups.setdefault(view.group_of(origin), {})[key] = origin
    return {key: origin for group in groups.values() for key, origin in group.items()}


def _listing(view: View, counts: dict[Origin, int], waiting: dict[str, Origin]) -> JSONObject:
    group_of = {key: view.group_of(origin) for key, origin in waiting.items()}
    sizes: Counter[str] = Counter()
    agents: Counter[str] = Counter()
    for origin, count in counts.items():
        agents[origin.agent] += count
        sizes[view.group_of(origin)] += count if view.shows(origin) else 0
    return {
        "matching": sizes.total(),
        "group_of": group_of,
        "groups": [{"key": key, "pending": sizes[key]} for key in dict.fromkeys(group_of.values())],
        "agents": [{"name": name, "pending": count} for name, count in sorted(agents.items())],
    }


def _by_session(counts: dict[Origin, int], first: list[Origin]) -> dict[inbox_sessions.Name, int]:
    """How many wait in each session. Of very many sessions, those of `first` are the ones to keep."""
    found = {(origin.agent, origin.session): 0 for origin in first if origin.session}
    for origin, count in counts.items():
        if origin.session and ((name := (origin.agent, origin.session)) in found or len(found) < SHOWN):
            found[name] = found.get(name, 0) + count
    return found


def _chats(titles: dict[str, str], by_origin: dict[Origin, int]) -> list[JSONObject]:
    counts: Counter[str] = Counter()
    for origin, count in by_origin.items():
        counts[origin.chat] += count
    if older := [key for key in list(counts)[: 10 * SHOWN] if key not in titles]:
        titles.update(Chat.objects.filter(pk__in=older).values_list("id", "title"))
    # Ordered by creation, not by activity, so that a link never moves under the pointer.
    return [{"id": key, "title": titles[key], "pending": counts[key]} for key in sorted(titles)]


def _newest(question_id: str) -> JSONObject:
    [question] = queries.with_agent(question_id)
    gist = opening = question.message[:200]
    with isolated(question_id):
        gist = payloads.gist(question)
    about = {"message": opening, "gist": gist, "danger": question.danger}
    return {"id": question.id, "agent": question.agent.name, **about}


@prepared
def _counts(user_id: int | None, now: datetime) -> QuerySet[Any, Any]:
    return queries.inbox_at(user_id, now).values_list(*_ORIGIN).annotate(Count("id")).order_by()


def _oldest(user_id: int | None, now: datetime, **filters: str) -> QuerySet[Any, Any]:
    """By priority, and then by age. Each revision is in its original's place."""
    found = queries.inbox_at(user_id, now).filter(**filters).order_by(BY_PRIORITY, Coalesce("original", "id"))
    return found.values_list("id", *_ORIGIN)[:SHOWN]


@prepared
def _waiting(user_id: int | None, now: datetime) -> QuerySet[Any, Any]:
    return _oldest(user_id, now)


@prepared
def _arrivals(user_id: int | None, now: datetime) -> QuerySet[Any, Any]:
    """What last came into the inbox, by being asked or passed on, or after a snooze. The latest is first."""
    participant = Participant.objects.filter(elicitation=OuterRef("pk"), user=user_id)
    snooze, call = (Subquery(participant.values(column)) for column in ("snoozed_until", "called_at"))
    arrived_at = Coalesce(snooze, call, "created_at")
    latest = queries.inbox_at(user_id, now).annotate(at=arrived_at).order_by("-at", "-id")
    # Read in passing, so that a tab that is already open obeys it at no further query.
    hides_text = Exists(Profile.objects.filter(user=user_id, hides_text=True))
    return latest.values_list("id", "at", "danger", BY_PRIORITY, snooze, hides_text)[:SHOWN]


@prepared
def _snoozes(user_id: int | None, now: datetime) -> QuerySet[Any, Any]:
    return queries.snoozed_at(user_id, now).values_list("elicitation_id", "snoozed_until")


@prepared
def _recent_chats(user_id: int | None, since: datetime) -> QuerySet[Any, Any]:
    """Each says whether a session was seen in it since then, which spares most people the query for those."""
    has_session = Exists(AgentSession.objects.filter(chat=OuterRef("pk"), seen_at__gte=since))
    last_event = Event.objects.filter(chat=OuterRef("pk")).order_by("-seq").values("id")[:1]
    theirs = Chat.objects.filter(pk__in=queries.chat_ids_of(user_id))
    latest = theirs.order_by(Subquery(last_event).desc(nulls_last=True))
    return latest.annotate(has_session=has_session).values_list("id", "title", "has_session")[:SHOWN]


@prepared
def _chat_ids(user_id: int | None) -> QuerySet[Any, Any]:
    return queries.chat_ids_of(user_id)
