"""What a page is sent to keep it up to date, the same by socket as by polling."""

from elicit_app.core import cursors, events, payloads
from elicit_app.core.cursors import Cursor
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid

BATCH = 100
# The page shows history that the database no longer has, and must load afresh.
REWOUND: JSONObject = {"type": "rewound"}


def ready(cursor: Cursor | None = None) -> JSONObject:
    """The page now has everything that it missed."""
    return {"type": "ready", "cursor": cursor and str(cursor)}


def read_after(text: str | None, default: int) -> int:
    if text is None:
        return default
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise Invalid.field("after", "Must be a sequence number.")
    return int(text)


def of_chat(chat_id: str, after: int, *, with_cursors: bool) -> list[JSONObject]:
    """The next batch of a chat's events. The caller checks access."""
    notices = events.notices(BATCH, chat=chat_id, seq__gt=after, order="seq")
    frames = payloads.frames(notices)
    if with_cursors:
        for frame, notice in zip(frames, notices, strict=True):
            frame["cursor"] = str(cursors.at(notice))
    return frames
