"""A chat's events, in order: first those after `?after=SEQ`, then each new one."""

from elicit_app.core import cursors, frames, queries
from elicit_app.core.caller import Caller
from elicit_app.core.events import Notice
from elicit_app.runtime import pool, sharing
from elicit_app.runtime.credentials import Credentials
from elicit_app.runtime.hub import changes_access, hub, party_topic
from elicit_app.sockets.stream import Stream


class ChatStream(Stream):
    def __init__(self, with_html: frames.Maker) -> None:
        super().__init__()
        self._with_html = with_html

    async def stream(self, credentials: Credentials) -> None:
        self._proof = credentials
        self._chat_id = self.scope["url_route"]["kwargs"]["chat_id"]
        self._wants_html = self.parameter("html") == "1"
        since = hub.mark
        self._caller, last_seq = await pool.run(self._open)
        after = frames.read_after(self.parameter("after"), last_seq)
        self._sent = min(after, last_seq)
        await self.accept()
        if self.is_page and (after > last_seq or await pool.run(cursors.is_rewound, self.cursor)):
            await self.send_frame(frames.REWOUND)
        with hub.subscribe(self._chat_id, party_topic(self._caller), since=since, wants=self._wants) as news:
            if self._sent < last_seq:
                await self._catch_up()
            if self.is_page:
                cursor = await pool.run(cursors.in_chat, self._chat_id, self._sent)
                await self.send_frame(frames.ready(cursor))
            while not hub.is_closing:
                notices = await news.take()
                if not hub.is_closing and not (notices and await self._forward(notices)):
                    await self._catch_up()

    def _wants(self, notice: Notice) -> bool:
        return notice.chat_id == self._chat_id or changes_access(notice)

    async def _forward(self, notices: list[Notice]) -> bool:
        """Send straight from memory. False if the database has to be read instead."""
        if any(map(changes_access, notices)):
            return False
        for notice in notices:
            if (notice.seq or 0) <= self._sent:
                continue
            if notice.seq != self._sent + 1 or not notice.subject or self._wants_html:
                return False
            self._sent += 1
            await self.send_frame(frames.with_subject(notice, notice.subject))
        return True

    async def _catch_up(self) -> None:
        make = self._with_html if self._wants_html else frames.with_records
        while True:
            batch = await sharing.read(
                self._proof, frames.of_chat, self._caller, self._chat_id, self._sent, make
            )
            for frame in batch.frames:
                await self.send(frame)
            self._sent = batch.last_seq
            if not batch.has_more:
                return

    def _open(self) -> tuple[Caller, int]:
        caller = self._proof.identify()
        return caller, queries.chat(caller, self._chat_id).last_seq
