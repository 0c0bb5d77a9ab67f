"""Every failure as one error shape for programs, or one page for people."""

import logging
import sys
from typing import Any

from django.core.exceptions import DisallowedHost
from django.db import DataError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from rest_framework import exceptions
from rest_framework.settings import api_settings

from elicit_app.protocol import errors
from elicit_app.protocol.errors import ElicitError, Problem
from elicit_app.runtime import pool

logger = logging.getLogger(__name__)


def known(error: BaseException | None) -> ElicitError | None:
    """The caller-facing form of an exception, or `None` if it is a fault of ours."""
    if isinstance(error, ElicitError):
        return error
    if isinstance(error, pool.DATABASE_FAULTS):
        # It may be a held lock, which nothing else would report.
        logger.warning("A request could not use the database: %s", error)
        return pool.unavailable(error)
    if isinstance(error, DataError) and "NUL" in str(error):
        # From a cookie or a form, which are not read as strict JSON.
        return errors.Invalid.field("", "Text cannot hold a NUL character (U+0000).")
    if isinstance(error, exceptions.ValidationError):
        return errors.Invalid(problems(error.detail))
    if isinstance(error, exceptions.MethodNotAllowed):
        return errors.MethodNotAllowed(str(error.detail))
    if isinstance(error, DisallowedHost):
        return errors.Invalid.field(
            "Host", "Unknown host name. Set ELICIT_PUBLIC_URL or ELICIT_ALLOWED_HOSTS."
        )
    return None


def problems(detail: Any, path: tuple[str, ...] = ()) -> list[Problem]:
    """A serializer's nested errors as a flat list, with names such as `people.0`."""
    if isinstance(detail, str):
        names = [name for name in path if name != api_settings.NON_FIELD_ERRORS_KEY]
        return [Problem(".".join(names), str(detail))]
    found = []
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        is_one_of_its_messages = isinstance(detail, list) and isinstance(inner, str)
        found += problems(inner, path if is_one_of_its_messages else (*path, str(key)))
    return found


def json_response(error: ElicitError) -> HttpResponse:
    return _with_headers(JsonResponse(error.body(), status=error.status), error)


def wants_page(request: HttpRequest) -> bool:
    return not request.path.startswith("/api/") and "text/html" in request.headers.get("Accept", "")


def response(request: HttpRequest, error: ElicitError) -> HttpResponse:
    if not wants_page(request):
        return json_response(error)
    page = render_to_string("elicit/error.html", {"error": error, "heading": _heading(error.status)})
    return _with_headers(HttpResponse(page, status=error.status), error)


def _heading(status: int) -> str:
    if status == 404:
        return "Nothing here"
    return "Not just now" if status >= 500 else "That did not work"


def _with_headers(response: HttpResponse, error: ElicitError) -> HttpResponse:
    if error.retry_after:
        response["Retry-After"] = str(error.retry_after)
    if error.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def api_exception_handler(error: Exception, context: Any) -> HttpResponse | None:
    found = known(error)
    return json_response(found) if found else None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return response(request, known(exception) or errors.Invalid.field("", "The request could not be read."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return response(request, errors.NotFound("There is nothing at this address."))


def server_error(request: HttpRequest) -> HttpResponse:
    fault = errors.ServerFault("Something went wrong on the server. Its log has the cause.")
    return response(request, known(sys.exception()) or fault)
