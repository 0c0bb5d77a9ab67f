"""Django's request handler, with a shorter way in for programs."""

from typing import Any

from django.core.cache import close_caches
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, reset_queries
from django.http import HttpRequest, HttpResponseBase
from django.middleware.common import CommonMiddleware
from django.middleware.security import SecurityMiddleware

from elicit_app.http.middleware import GuardMiddleware

_FOR_PROGRAMS = ("/api/v1/", "/unique/")


class Handler(WSGIHandler):
    """Routes that take only bearer keys skip the middleware for sessions, CSRF, messages and static files."""

    def __init__(self) -> None:
        super().__init__()
        # Django does these chores around every request, for a cache and a query log that are never used.
        request_started.disconnect(reset_queries)
        request_finished.disconnect(close_caches)
        # Every request and job ends with this check, so none need begin with it.
        request_started.disconnect(close_old_connections)
        chain: Any = self._get_response  # type: ignore[attr-defined]
        innermost_first: list[Any] = [CommonMiddleware, GuardMiddleware, SecurityMiddleware]
        for middleware in innermost_first:
            chain = middleware(convert_exception_to_response(chain))
        self._for_programs: Any = convert_exception_to_response(chain)

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(_FOR_PROGRAMS):
            return super().get_response(request)
        response = self._for_programs(request)
        request.close()
        return response
