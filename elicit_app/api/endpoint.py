"""What the API's views share: one declaration both checks a request and documents it."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.utils.urls import replace_query_param

from elicit_app.api import inputs, outputs
from elicit_app.http import rest
from elicit_app.http.gateway import Park
from elicit_app.protocol.recording import Record

Shape = type[Serializer]
Handler = Callable[..., Response]

_IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", str, OpenApiParameter.HEADER, description="A repeat gives 200 and the first one again."
)


def endpoint(
    name: str, gives: Any, *, body: Any = None, query: Shape = inputs.Nothing, creates: bool = False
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
                200: gives,
                **({201: gives} if creates else {}),
                "4XX": outputs.Error,
                503: outputs.Error,
            },
        )
        @wraps(handler)
        def checked(view: Any, request: Request, **path: str) -> Response:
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
) -> Response:
    found = list(rows[: limit + 1])
    following = None
    if len(found) > limit:
        following = replace_query_param(request.build_absolute_uri(), "after", getattr(found[-2], by))
    results = [record.to_json() for record in present(found[:limit])]
    return Response({"results": results, "next": following})


def parked(park: Park) -> Response:
    """A response whose body the gateway awaits on the event loop, after this thread has moved on."""
    response = Response({})
    response.park = park  # type: ignore[attr-defined]
    return response
