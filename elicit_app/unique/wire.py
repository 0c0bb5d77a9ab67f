"""What every Unique route shares: how a request is read, and the two shapes of an error."""

from typing import Any

from django.http import JsonResponse
from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from elicit_app.core.caller import Caller
from elicit_app.http import faults, rest
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import ElicitError, Forbidden, NotFound, Unauthenticated
from elicit_app.unique.records import printable


class UniqueView(APIView):
    """An `error` that is text makes the SDK raise `APIError`, which its CLI prints or tolerates.

    An `error` that is an object makes the CLI crash with the message. `loud` names those errors.
    """

    loud: tuple[type[ElicitError], ...] = (Unauthenticated, Forbidden)

    @property
    def caller(self) -> Caller:
        assert isinstance(self.request.user, Caller)
        return self.request.user

    @property
    def named_person(self) -> str:
        """`UNIQUE_USER_ID`. It is only a claim, so it narrows what the key may do and never widens it."""
        claim = self.request.META.get("HTTP_X_USER_ID", "").strip()
        try:
            return str(claim.encode("latin1").decode())
        except UnicodeError:
            return str(claim)

    def handle_exception(self, exc: Exception) -> Any:
        error = faults.known(exc)
        if error is None:
            raise exc
        details = {**error.body()["error"], "message": printable(error.message)}
        body = (
            {"error": details} if isinstance(error, self.loud) else {"error": details["message"], **details}
        )
        headers = {"Retry-After": str(error.retry_after)} if error.retry_after else {}
        return JsonResponse(body, status=error.status, headers=headers)


class UnknownView(UniqueView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise NotFound(
            f"Elicit does not serve {request.method} {request.path}. "
            "It has Unique's routes for elicitations, messages, message logs and chats."
        )


def parse(shape: type[Serializer], data: Any) -> JSONObject:
    """Like `rest.parse`, but a field that we have no use for is passed over, as newer SDKs add them."""
    return rest.parse(shape, data, allow_unknown=True)
