"""Each request and each event, counted and, at level `info`, logged. Addresses and bodies are left out."""

import logging

from elicit_app.core.events import Notice
from elicit_app.runtime import metrics

_requests = logging.getLogger("elicit_app.requests")
_events = logging.getLogger("elicit_app.events")

_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))


def request(route: str, method: str, status: int, seconds: float) -> None:
    method = method if method in _METHODS else "other"
    metrics.count_request(route, method, status, seconds)
    if _requests.isEnabledFor(logging.INFO):
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
        _requests.info("request", extra={"fields": fields})


def event(notice: Notice) -> None:
    metrics.count_event(notice)
    if _events.isEnabledFor(logging.INFO):
        fields = {
            "chat_id": notice.chat_id,
            "seq": notice.seq,
            "elicitation_id": notice.elicitation_id,
            "actor": notice.actor,
            "status": notice.data.get("status"),
        }
        _events.info(notice.type, extra={"fields": {name: value for name, value in fields.items() if value}})
