"""What the API's views share: one declaration both checks a request and documents it."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.utils.urls import replace_query_param

from elicit_app.api import inputs, outputs
from elicit_app.http import rest
from elicit_app.http.gateway import Park
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.recording import Record

Shape = type[Serializer]
Handler = Callable[..., HttpResponseBase]

_IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", str, OpenApiParameter.HEADER, description="A repeat gives 200 and the first one again."
)


def endpoint(
    name: str,
    gives: Any,
    *,
    body: Any = None,
    query: Shape = inputs.Nothing,
    creates: bool = False,
    status: int = 200,
    media_type: str = "application/json",
) -> Callable[[Handler], Handler]:
    """The handler is called with the `Caller`, and with the query's fields as keyword arguments."""

    def decorate(handler: Handler) -> Handler:
        @extend_schema(
            operation_id=name,
            request=body,
            parameters=[
                *([] if query is inputs.Nothing else [query]),
                *([_IDEMPOTENCY_KEY] if creates else []),
            ],
            responses={
                (status, media_type): gives,
                **({201: gives} if creates else {}),
                "4XX": outputs.Error,
                503: outputs.Error,
            },
        )
        @wraps(handler)
        def checked(view: Any, request: Request, **path: str) -> HttpResponseBase:
            has_nothing_to_check = query is inputs.Nothing and not request.META.get("QUERY_STRING")
            options = {} if has_nothing_to_check else rest.parse(query, request.query_params)
            return handler(view, request, request.user, **path, **options)

        return checked

    return decorate


def page(
    request: Request,
    rows: QuerySet,
    limit: int,
    present: Callable[[list[Any]], Iterable[Record]],
    by: str = "id",
) -> HttpResponse:
    found = list(rows[: limit + 1])
    following = None
    if len(found) > limit:
        following = replace_query_param(request.build_absolute_uri(), "after", getattr(found[-2], by))
    results = [record.to_json() for record in present(found[:limit])]
    return reply({"results": results, "next": following})


def reply(body: JSONObject, status: int = 200) -> HttpResponse:
    """DRF's own `Response` goes through Django's template machinery, for nothing."""
    return HttpResponse(jsontext.dumps(body), content_type="application/json", status=status)


def parked(park: Park) -> HttpResponse:
    """A response whose body the gateway awaits on the event loop, after this thread has moved on."""
    response = reply({})
    response.park = park  # type: ignore[attr-defined]
    return response
