"""Prometheus metrics for this process. No label holds anything that a caller chose."""

import secrets
from contextlib import suppress
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

from elicit_app.core import channels, health, queries
from elicit_app.core.events import Notice, Type
from elicit_app.protocol.errors import NotFound, Unauthenticated
from elicit_app.runtime import pool
from elicit_app.runtime.credentials import Bearer

disable_created_metrics()
_REGISTRY = CollectorRegistry()
ProcessCollector(registry=_REGISTRY)
_OURS: dict[str, Any] = {"namespace": "elicit", "registry": _REGISTRY}

_REQUESTS = Counter("requests", "HTTP requests.", ["route", "method", "status"], **_OURS)
_SECONDS = Histogram(
    "request_seconds",
    "Time to handle a request, without the time that a wait is parked.",
    ["route"],
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    **_OURS,
)
_EVENTS = Counter("events", "Events written by this process.", ["type"], **_OURS)
_CLOSED = Counter("questions_closed", "Questions closed by this process.", ["status"], **_OURS)
_PENDING = Gauge("questions_pending", "Pending questions in the whole installation.", **_OURS)
ACTIVE = Gauge("requests_active", "Requests on a thread or queued for one.", **_OURS)
WAITERS = Gauge("waiters", "Parked waits.", **_OURS)
SOCKETS = Gauge("sockets", "Open websockets.", **_OURS)
HINTS = Counter("hints", "Hints from other processes, through Redis.", **_OURS)
REACHABLE = Gauge("reachable", "Whether the last contact worked.", ["service"], **_OURS)
JOB_FAILURES = Counter("job_failures", "Rounds of background work that failed.", ["job"], **_OURS)
_CHANNEL_FAILING = Gauge("channel_failing", "Whether a channel fails for all.", ["channel", "part"], **_OURS)
_ADDRESSES_FAILING = Gauge("addresses_failing", "Addresses that refuse deliveries.", ["channel"], **_OURS)


def count_request(route: str, method: str, status: int, seconds: float) -> None:
    requests, times = _series(route, method, status)
    requests.inc()
    times.observe(seconds)


@cache
def _series(route: str, method: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(route, method, status), _SECONDS.labels(route)


def count_event(notice: Notice) -> None:
    _events_of(notice.type).inc()
    if notice.type == Type.CLOSED:
        _CLOSED.labels(notice.data["status"]).inc()


@cache
def _events_of(type: str) -> Counter:
    return _EVENTS.labels(type)


def show(request: HttpRequest) -> HttpResponse:
    token = settings.ELICIT_METRICS_TOKEN
    if not token:
        raise NotFound("Metrics are off. Set ELICIT_METRICS_TOKEN to turn them on.")
    given = Bearer.from_header(request.headers.get("Authorization", "")).secret
    if not secrets.compare_digest(given.encode(), token.encode()):
        raise Unauthenticated("This is not the metrics token.")
    # The other figures matter most while the database is down.
    pending = float("nan")
    with suppress(*pool.DATABASE_FAULTS):
        pending = queries.pending().count()
        _read_health()
    _PENDING.set(pending)
    REACHABLE.labels("database").set(pending >= 0)
    return HttpResponse(generate_latest(_REGISTRY), content_type="text/plain; version=0.0.4; charset=utf-8")


def _read_health() -> None:
    found = list(health.current().values_list("channel", "part"))
    for name in (channel.name for channel in channels.configured()):
        for part in (health.Part.SENDING, health.Part.ANSWERS):
            _CHANNEL_FAILING.labels(name, part.value).set((name, part) in found)
        addresses = found.count((name, health.Part.CONTACT)) + found.count((name, health.Part.ENDPOINT))
        _ADDRESSES_FAILING.labels(name).set(addresses)
