"""A change to many pending questions, in few queries, since their chats are locked meanwhile."""

from collections.abc import Iterable, Iterator, Sequence

from elicit_app.core import events, outbox
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation


def batches(ids: Iterable[str]) -> Iterator[list[Elicitation]]:
    """Oldest first, and without their forms, which can be large. Other columns load if they are read."""
    ordered = sorted(ids)
    columns = ("chat", "priority", "created_at", "agent__announces_stranded")
    slim = Elicitation.objects.select_related("agent").only(*columns).order_by("id")
    for start in range(0, len(ordered), events.BATCH):
        yield list(slim.filter(pk__in=ordered[start : start + events.BATCH]))


def announce(event: str, batch: Sequence[Elicitation], by: Caller) -> None:
    events.record_all([events.Entry(event, one.chat_id, by, one.id) for one in batch])
    outbox.all_changed(batch)
