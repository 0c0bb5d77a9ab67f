"""What waits for one person across their chats. Each frame is a whole snapshot, so none needs replay."""

import asyncio

from django.utils import timezone

from elicit_app.core import inbox, policy, queries
from elicit_app.core.caller import Caller
from elicit_app.core.events import Notice, Type
from elicit_app.protocol import JSONObject
from elicit_app.runtime import pool
from elicit_app.runtime.credentials import Credentials
from elicit_app.runtime.hub import hub, party_topic
from elicit_app.sockets.stream import Stream

# A burst of events becomes one snapshot.
_SETTLE_SECONDS = 0.1


class InboxStream(Stream):
    async def stream(self, credentials: Credentials) -> None:
        loop = asyncio.get_running_loop()
        changed: list[str] | None = None
        is_open = False
        while not hub.is_closing:
            since = hub.mark
            caller, chat_ids, snapshot, wakes_in = await pool.run(_read, credentials)
            if not is_open:
                is_open = True
                await self.accept()
            await self.send_frame({"type": "inbox", **snapshot, "changed": changed})
            with hub.subscribe(party_topic(caller), *chat_ids, since=since, wants=_matters) as news:
                notices = await news.take(None if wakes_in is None else loop.time() + wakes_in)
                await asyncio.sleep(_SETTLE_SECONDS)
                later = await news.take(0) or []
            # `None` tells the page that anything may have changed.
            is_whole = notices and len(notices) + len(later) < 100
            changed = (
                list({n.elicitation_id for n in [*(notices or ()), *later] if n.elicitation_id})
                if is_whole
                else None
            )


def _matters(notice: Notice) -> bool:
    is_plain_message = notice.type.startswith("message.") and not notice.elicitation_id

    return not is_plain_message and notice.type != Type.COLLECTED


def _read(credentials: Credentials) -> tuple[Caller, list[str], JSONObject, float | None]:
    caller = credentials.identify()
    policy.require_person(caller)
    wakes_at = queries.snoozed(caller).values_list("snoozed_until", flat=True).first()
    wakes_in = (wakes_at - timezone.now()).total_seconds() if wakes_at else None
    return caller, list(queries.chat_ids(caller)), inbox.snapshot(caller), wakes_in
