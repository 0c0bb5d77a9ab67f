"""How a page waits for another server without keeping a thread of the pool."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse

from elicit_app.protocol.errors import ElicitError

T = TypeVar("T")
Work = Callable[[], Awaitable[Any]]

# Where the gateway leaves the result in `request.META`.
OUTCOME = "elicit.detour"


class Detour(Exception):
    def __init__(self, work: Work) -> None:
        self.work = work

    def response(self) -> HttpResponse:
        response = HttpResponse(status=202)
        response.detour = self.work  # type: ignore[attr-defined]
        return response


def result_of(request: HttpRequest, work: Callable[[], Awaitable[T]]) -> T:
    """Leave the view. The gateway awaits `work`, and runs the view again, where this gives its result.

    So a view calls this once, and changes nothing before it does.
    """
    if OUTCOME not in request.META:
        raise Detour(work)
    if isinstance(request.META[OUTCOME], ElicitError):
        raise request.META[OUTCOME]
    return request.META[OUTCOME]


async def outcome(work: Work) -> Any:
    try:
        return await work()
    except ElicitError as error:
        return error
