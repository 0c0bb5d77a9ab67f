from collections.abc import Callable
from contextlib import nullcontext

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from elicit_app.http import detours, faults, zones
from elicit_app.rendering import budget

# Where the pattern that matched is left in `request.META`, for metrics and logs.
ROUTE = "elicit.route"
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)


def note_route(request: HttpRequest) -> None:
    if request.resolver_match:
        request.META[ROUTE] = "/" + request.resolver_match.route.removesuffix("/").replace("<str:", "<")


class GuardMiddleware:
    """Sets the content security policy, the time zone and the page's budget, and presents known errors."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        zone = zones.named(request.COOKIES.get("elicit_zone", ""))
        # Programs name no zone, and switching to none costs as much as a query.
        with timezone.override(zone) if zone else nullcontext(), budget.page():
            response = self.get_response(request)
        note_route(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, detours.Detour):
            return error.response()
        known = faults.known(error)
        return faults.response(request, known) if known else None
