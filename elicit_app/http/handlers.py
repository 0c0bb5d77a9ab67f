"""Django's request handler, with a shorter way in for programs."""

from typing import Any

from django.core.cache import close_caches
from django.core.handlers.base import reset_urlconf
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, reset_queries
from django.http import HttpRequest, HttpResponse
from django.middleware.security import SecurityMiddleware

from elicit_app.http.middleware import GuardMiddleware, note_route
from elicit_app.protocol.errors import Invalid

_FOR_PROGRAMS = ("/api/v1/", "/unique/")


class _Request(WSGIRequest):
    def __init__(self, environ: dict[str, Any]) -> None:
        # Django reads this header before any of its error handling begins.
        try:
            super().__init__(environ)
        except ValueError as error:
            raise Invalid.field("Content-Type", f"This header cannot be read. {error}") from None


class Handler(WSGIHandler):
    """Routes that take only bearer keys run no middleware. They need a known host, and the usual headers."""

    request_class = _Request

    def __init__(self) -> None:
        super().__init__()
        # Django does these chores around every request, for a cache and a query log that are never used.
        request_started.disconnect(reset_queries)
        request_finished.disconnect(close_caches)
        # There is only one table of routes.
        request_finished.disconnect(reset_urlconf)
        # Every request and job ends with this check, so none need begin with it.
        request_started.disconnect(close_old_connections)
        self._answer_program: Any = convert_exception_to_response(self._call_view)
        self._headers_by_scheme: dict[str | None, list[tuple[str, str]]] = {}

    def __call__(self, environ: Any, start_response: Any) -> Any:
        if not environ["PATH_INFO"].startswith(_FOR_PROGRAMS):
            return super().__call__(environ, start_response)
        request = _Request(environ)
        response = self._answer_program(request)
        note_route(request)
        if not response.has_header("Content-Length"):
            response["Content-Length"] = len(response.content)
        usual = [header for header in self._usual_headers(request) if not response.has_header(header[0])]
        status = f"{response.status_code} {response.reason_phrase}"
        start_response(status, [*response.items(), *usual])
        return response

    def make_view_atomic(self, view: Any) -> Any:
        """The core opens its own transactions, so no database's settings need be read."""
        return view

    def _call_view(self, request: HttpRequest) -> Any:
        # Raises for a host that is not allowed.
        request.get_host()
        return self._get_response(request)  # type: ignore[attr-defined]

    def _usual_headers(self, request: HttpRequest) -> list[tuple[str, str]]:
        """What the middleware adds to a reply, which depends only on the scheme."""
        if request.scheme not in self._headers_by_scheme:
            blank = GuardMiddleware(lambda _: HttpResponse())(request)
            SecurityMiddleware(lambda _: blank).process_response(request, blank)
            del blank["Content-Type"]
            self._headers_by_scheme[request.scheme] = list(blank.items())
        return self._headers_by_scheme[request.scheme]
