from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.views import APIView

from elicit_app.api import outputs
from elicit_app.api.endpoint import endpoint, reply
from elicit_app.core.caller import Caller
from elicit_app.http import detours, downloads, rest, uploads

_BYTES = {"type": "string", "format": "binary"}
_ONE_FILE = {"multipart/form-data": {"type": "object", "properties": {"file": _BYTES}, "required": ["file"]}}


class FilesView(APIView):
    @endpoint("upload_file", outputs.File, body=_ONE_FILE, creates=True)
    def post(self, request: Request, caller: Caller, chat_id: str) -> HttpResponse:
        """Store a file, to attach in this chat. The same name and bytes again give the same file."""
        try:
            record, status = uploads.receive(request, chat_id, by=caller, key=rest.idempotency_key(request))
        except detours.Detour as detour:
            return detour.response()
        return reply(record.to_json(), status=status)


class FileView(APIView):
    @endpoint("download_file", OpenApiTypes.BINARY, media_type="*/*")
    def get(self, request: Request, caller: Caller, id: str) -> HttpResponseBase:
        """A file's bytes. Its name is in `Content-Disposition`, and its SHA-256 in `ETag`."""
        return downloads.reply(request, caller, id)
