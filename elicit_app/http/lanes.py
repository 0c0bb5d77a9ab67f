"""Whose work a request is, judged from its bytes alone: it has to queue before anything can be looked up.

This only orders work. A false key is refused as ever, once its turn comes.
"""

import re
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.http import parse_cookie

from elicit_app.runtime import pool

_HEALTH = ("/healthz", "/healthz/")
_CHAT_OR_QUESTION = re.compile(rb"(?:chat|elicit)_[0-9a-f]{16,64}")
_CHAT_IN_BODY = re.compile(rb'"chat_?[iI]d": ?"(chat_[0-9a-f]{16,64})')


def enter(scope: Mapping[str, Any], body: bytes = b"") -> None:
    """Charge all that this task goes on to run to the request's caller, and to the chat that it names."""
    if scope["path"] not in _HEALTH:
        pool.work_for(_caller(dict(scope["headers"])), _subject(scope, body))


def _caller(headers: dict[bytes, bytes]) -> bytes | str | None:
    """Everyone who is signed out counts as one."""
    if key := headers.get(b"authorization"):
        return key
    return parse_cookie(headers.get(b"cookie", b"").decode("latin1")).get(settings.SESSION_COOKIE_NAME)


def _subject(scope: Mapping[str, Any], body: bytes) -> bytes | None:
    if in_address := _CHAT_OR_QUESTION.search(scope["raw_path"] + b"?" + scope["query_string"]):
        return in_address[0]
    in_body = _CHAT_IN_BODY.search(body)
    return in_body[1] if in_body else None
