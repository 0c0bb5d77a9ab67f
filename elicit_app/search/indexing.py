"""Keeps the entries true. Safe on many processes, and wherever one of them dies.

A batch is read with no lock held, and stored together with the progress that it makes. If another batch was
stored meanwhile, this one may be the older of the two, and is dropped.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import Q, QuerySet

from elicit_app.models import Elicitation, Event, Message, Participant, SearchMark, SearchSweep
from elicit_app.models.elicitations import BY_AGENT
from elicit_app.models.prepared import prepared
from elicit_app.models.search import NewEntry, store_entries
from elicit_app.search import entries

# Writers on SQLite wait while a batch is stored.
BATCH_ITEMS, BATCH_CHARACTERS = 200, 100_000
# How long a search works on what the background has yet to reach.
CATCH_UP_SECONDS = 1.0
_BATCH_EVENTS = 500
# PostgreSQL hands out ids before commit, so a skipped one may still appear. This outlasts any transaction.
_GAP_SECONDS = 600
_MOST_GAPS = 5000
_EVENT_COLUMNS = ("id", "type", "elicitation__placeholder", "message")


class Progress(Enum):
    DONE = auto()
    MORE_LEFT = auto()
    OVERTAKEN = auto()


def advance() -> Progress:
    """Store a batch of what is new and, once that is done, a batch of what is old."""
    mark = _mark()
    progress = _follow(mark)
    return _sweep(mark) if progress is Progress.DONE else progress


def catch_up() -> bool:
    """Before a search. False if the index still lacks something that was written before now."""
    deadline = time.monotonic() + CATCH_UP_SECONDS
    # A database that takes no writes, as on a full disk, can still be searched.
    with suppress(OperationalError):
        while advance() is not Progress.DONE:
            if time.monotonic() > deadline:
                return False
        return True
    return False


def _mark() -> SearchMark:
    return next(iter(_marks()), None) or _begin()


def _begin() -> SearchMark:
    """Follow the log from here on, and sweep up all that came before."""
    newest = set(Event.objects.order_by("-id").values_list("id", flat=True)[:_MOST_GAPS])
    last = max(newest, default=0)
    gaps = [[gap, time.time()] for gap in range(max(1, last - _MOST_GAPS + 1), last) if gap not in newest]
    with transaction.atomic():
        mark, is_new = SearchMark.objects.get_or_create(pk=1, defaults={"event_id": last, "gaps": gaps})
        if is_new:
            SearchSweep.objects.create()
    return mark


def _follow(mark: SearchMark) -> Progress:
    now, gaps = time.time(), dict(mark.gaps)
    late = Event.objects.filter(pk__in=gaps).values_list(*_EVENT_COLUMNS) if gaps else ()
    events = [*late, *_events_after(mark.event_id)]
    # A gap is given up even when nothing is new, or an idle server would ask for it without end.
    if not events and all(now - since < _GAP_SECONDS for since in gaps.values()):
        return Progress.DONE
    changed = {
        event_id: placeholder_id or message_id
        for event_id, kind, placeholder_id, message_id in events
        if kind not in entries.WORDLESS and (placeholder_id or message_id)
    }
    made, left = _batch(list(dict.fromkeys(changed.values())))
    last = mark.event_id
    for event_id, *_ in events:
        if changed.get(event_id) in left:
            break
        gaps |= dict.fromkeys(range(max(last + 1, event_id - _MOST_GAPS), event_id), now)
        gaps.pop(event_id, None)
        last = max(last, event_id)
    still_open = [[gap, since] for gap, since in gaps.items() if gap in changed or now - since < _GAP_SECONDS]
    with transaction.atomic():
        if not _store(mark, made, event_id=last, gaps=still_open[-_MOST_GAPS:]):
            return Progress.OVERTAKEN
    return Progress.MORE_LEFT if left or len(events) >= _BATCH_EVENTS else Progress.DONE


def _sweep(mark: SearchMark) -> Progress:
    # The newest goes first, so that a rename does not wait for the whole history.
    sweeps = _newest_sweeps()
    if not sweeps:
        return Progress.DONE
    places = dict(_next_in(sweeps[0])[:BATCH_ITEMS])
    made, left = _batch(list(places))
    is_over = not left and len(places) < BATCH_ITEMS
    stored = SearchSweep.objects.filter(pk=sweeps[0].pk)
    with transaction.atomic():
        if not _store(mark, made):
            return Progress.OVERTAKEN
        if is_over:
            stored.delete()
        else:
            stored.update(reached=min(place for one, place in places.items() if one not in left))
    return Progress.DONE if is_over and len(sweeps) == 1 else Progress.MORE_LEFT


def _next_in(sweep: SearchSweep) -> QuerySet[Any, Any]:
    """Each item's message, and its place in the sweep."""
    rest = Q(id__lt=sweep.reached) if sweep.reached else Q()
    if sweep.is_of_all:
        return Message.objects.filter(rest, about=None).order_by("-id").values_list("id", "id")
    if sweep.chat_id:
        named = Q(chat=sweep.chat_id)
    elif sweep.agent_id:
        named = Q(by_agent=sweep.agent_id)
    else:
        named = Q(pk__in=Participant.objects.filter(user=sweep.user_id).values("elicitation"))
    questions = Elicitation.objects.alias(by_agent=BY_AGENT).filter(rest, named)
    return questions.order_by("-id").values_list("placeholder", "id")


def _batch(message_ids: Sequence[str]) -> tuple[list[NewEntry], set[str]]:
    """Entries for the first of these, and the ids that are left for the next batch."""
    made: list[NewEntry] = []
    characters = 0
    for item in entries.items(message_ids):
        made.append(item.entry())
        characters += len(made[-1].text) + len(made[-1].staff_text)
        if len(made) >= BATCH_ITEMS or characters >= BATCH_CHARACTERS:
            return made, set(message_ids[message_ids.index(item.message.id) + 1 :])
    return made, set()


def _store(mark: SearchMark, made: list[NewEntry], **progress: Any) -> bool:
    """Inside a transaction. False if another batch has been stored since the mark was read."""
    progress["batches"] = mark.batches + 1
    if not SearchMark.objects.filter(batches=mark.batches).update(**progress):
        return False
    store_entries(made)
    vars(mark).update(progress)
    return True


@prepared
def _marks() -> QuerySet[SearchMark]:
    return SearchMark.objects.all()


@prepared
def _newest_sweeps() -> QuerySet[SearchSweep]:
    return SearchSweep.objects.order_by("-id")[:2]


@prepared
def _events_after(event_id: int) -> QuerySet[Any, Any]:
    return Event.objects.filter(id__gt=event_id).order_by("id").values_list(*_EVENT_COLUMNS)[:_BATCH_EVENTS]
