"""Errors that a caller can act on. Each has a stable code and an HTTP status."""

from collections.abc import Iterable
from typing import Any, NamedTuple

# Enough for one in each field of the largest form.
MOST_PROBLEMS = 250


class Problem(NamedTuple):
    field: str
    message: str


class ElicitError(Exception):
    code = "error"
    status = 400
    retry_after: int | None = None

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.problems = list(problems)

    def body(self) -> dict[str, Any]:
        problems = [problem._asdict() for problem in self.problems]
        return {"error": {"code": self.code, "message": self.message, "problems": problems}}


class Invalid(ElicitError):
    code = "invalid"

    def __init__(self, problems: Iterable[Problem]) -> None:
        found = list(dict.fromkeys(problems))
        if len(found) > MOST_PROBLEMS:
            found[MOST_PROBLEMS:] = [Problem("", "There are more problems than these.")]
        lines = [f"{field}: {message}" if field else message for field, message in found[:10]]
        if len(found) > len(lines):
            lines.append(f"({len(found) - len(lines)} more)")
        super().__init__(" ".join(lines), found)

    @classmethod
    def field(cls, field: str, message: str) -> "Invalid":
        return cls([Problem(field, message)])

    @classmethod
    def undecodable(cls, field: str, error: UnicodeDecodeError) -> "Invalid":
        line = error.object.count(b"\n", 0, error.start) + 1
        return cls.field(field, f"Line {line} is not UTF-8 text. Save it as UTF-8.")


class Unauthenticated(ElicitError):
    code = "unauthenticated"
    status = 401


class Forbidden(ElicitError):
    code = "forbidden"
    status = 403


class NotFound(ElicitError):
    code = "not_found"
    status = 404


class MethodNotAllowed(ElicitError):
    code = "method_not_allowed"
    status = 405


class Conflict(ElicitError):
    code = "conflict"
    status = 409


class AlreadyClosed(Conflict):
    code = "already_closed"


class CardChanged(Conflict):
    code = "card_changed"


class IdempotencyConflict(Conflict):
    code = "idempotency_conflict"


class TooLarge(ElicitError):
    code = "too_large"
    status = 413


class QuotaExceeded(TooLarge):
    code = "quota_exceeded"


class TooManyPending(ElicitError):
    code = "too_many_pending"
    status = 429


class RateLimited(ElicitError):
    code = "rate_limited"
    status = 429

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ServerFault(ElicitError):
    code = "server_error"
    status = 500


class Unavailable(ElicitError):
    code = "unavailable"
    status = 503
    retry_after = 2
