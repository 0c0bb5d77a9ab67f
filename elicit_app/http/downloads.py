"""A file as a reply, which no browser can take for a page of ours."""

import io
import logging
from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header

from elicit_app.core import files
from elicit_app.core.caller import Caller
from elicit_app.models import File
from elicit_app.protocol.errors import NotFound
from elicit_app.schema.files import Embedded
from elicit_app.storage import blobs, content, names

logger = logging.getLogger(__name__)

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"


class Download(StreamingHttpResponse):
    """The gateway reads it off the pool, and sends no head until it has the first piece."""


def reply(request: HttpRequest, caller: Caller, file_id: str, *, to_save: bool = False) -> HttpResponseBase:
    file = files.readable(caller, file_id)
    headers = _headers(file.name, file, to_save)
    head = HttpResponse(headers=headers)
    answer = get_conditional_response(request, etag=headers["ETag"], response=head) or head
    if answer is not head or request.method == "HEAD":
        # A 304's headers replace those that the browser kept, and it would get the pages' looser policy.
        answer["Content-Security-Policy"] = _POLICY
        return answer
    return Download(_bytes_of(file), headers=headers)


def _bytes_of(file: File) -> Iterator[bytes]:
    try:
        yield from blobs.read(file.id, file.sha256, file.size)
    except NotFound:
        logger.error("%s is missing or damaged in the store of files.", file.id)
        raise


def embedded_reply(file: Embedded, *, to_save: bool) -> HttpResponse:
    """Like any other, it is what its bytes say, and not what its data URL claims."""
    headers = _headers(names.clean(file.name), content.of(io.BytesIO(file.content)), to_save)
    return HttpResponse(file.content, headers=headers)


def _headers(name: str, file: File | content.Content, to_save: bool) -> dict[str, str]:
    is_inline = file.width is not None and not to_save
    return {
        "Content-Type": _served_as(file.media_type),
        "Content-Length": str(file.size),
        "Content-Disposition": content_disposition_header(not is_inline, name) or "",
        "Content-Security-Policy": _POLICY,
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        # A browser keeps the bytes, but asks each time whether this person may still see them.
        "Cache-Control": "private, no-cache",
        "ETag": f'"{file.sha256}"',
    }


def _served_as(media_type: str) -> str:
    """With its own type, a script or a style sheet would pass the pages' policy, as one from this origin."""
    is_code = media_type.endswith(("javascript", "ecmascript", "/css", "html", "xml", "/wasm"))
    return "application/octet-stream" if is_code else media_type
