from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse

from elicit_app.chat.access import signed_in
from elicit_app.core import files
from elicit_app.core.caller import Caller
from elicit_app.http import downloads, uploads


@signed_in("POST")
def upload(request: HttpRequest, person: Caller, chat_id: str) -> HttpResponse:
    """The CSRF token must come in its header, since the body is not read until it has been checked."""
    record, status = uploads.receive(request, chat_id, by=person)
    return JsonResponse(record.to_json(), status=status)


@signed_in("GET")
def download(request: HttpRequest, person: Caller, id: str) -> HttpResponseBase:
    return downloads.reply(request, person, id, to_save="download" in request.GET)


@signed_in("GET")
def download_embedded(request: HttpRequest, person: Caller, id: str, address: str) -> HttpResponse:
    return downloads.embedded_reply(files.embedded(person, id, address), to_save="download" in request.GET)
