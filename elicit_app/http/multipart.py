"""Takes the one file out of a multipart body as it comes. Django's parser would hold a thread throughout."""

from typing import IO

from django.conf import settings
from django.utils.http import parse_header_parameters
from python_multipart import MultipartParser

from elicit_app.protocol.errors import Invalid, Problem, TooLarge

# Room for the boundaries and the part's headers.
_ENVELOPE_BYTES = 16 * 1024
_HOW = "Send multipart/form-data with one part, named file, as `curl -F file=@report.pdf` does."


def require_within_limit(body_bytes: int) -> None:
    require_file_within_limit(body_bytes - _ENVELOPE_BYTES)


def require_file_within_limit(size: int) -> None:
    if size > (limit := settings.ELICIT_LIMITS.file_bytes):
        reason = f"This file is over the file limit of {limit} bytes ({limit / 2**20:.3g} MiB)."
        raise TooLarge(reason, [Problem("file", reason)])


class FilePart:
    def __init__(self, boundary: str, target: IO[bytes]) -> None:
        self._target = target
        self._received = 0
        self._headers = bytearray()
        self._name: str | None = None
        self._has_ended = False
        try:
            self._parser = MultipartParser(
                boundary,
                {
                    "on_part_begin": self._headers.clear,
                    "on_header_field": self._add_to_headers,
                    "on_header_value": self._add_to_headers,
                    "on_header_end": lambda: self._headers.extend(b"\n"),
                    "on_headers_finished": self._begin_file,
                    "on_part_data": self._add_to_file,
                    "on_end": self._end,
                },
            )
        except ValueError:
            raise Invalid.field("body", _HOW) from None

    def feed(self, piece: bytes) -> None:
        self._received += len(piece)
        require_within_limit(self._received)
        try:
            self._parser.write(piece)
        except ValueError:
            raise Invalid.field("body", f"This body cannot be read. {_HOW}") from None

    def finish(self) -> str:
        """Gives the name as it was sent."""
        if self._name is None:
            raise Invalid.field("file", f"This is required. {_HOW}")
        if not self._has_ended:
            raise Invalid.field("file", "The body ended before the file did. Send it again.")
        return self._name

    def _add_to_headers(self, data: bytes, start: int, end: int) -> None:
        self._headers += data[start:end]

    def _begin_file(self) -> None:
        lines = self._headers.decode(errors="replace").split("\n")
        disposition = next((line for line in lines if line.lower().startswith("content-disposition")), "")
        _, stated = parse_header_parameters(disposition)
        if stated.get("name") != "file":
            raise Invalid.field(stated.get("name", "body"), f"This part is not expected. {_HOW}")
        if self._name is not None:
            raise Invalid.field("file", "Send one file in each request.")
        if "filename" not in stated:
            # Without its @, curl sends the path itself.
            raise Invalid.field("file", f"This part has no filename, so it is text and not a file. {_HOW}")
        # Browsers, curl and most libraries send a quotation mark in this way.
        self._name = stated["filename"].replace("%22", '"')

    def _add_to_file(self, data: bytes, start: int, end: int) -> None:
        require_file_within_limit(self._target.tell() + end - start)
        self._target.write(data[start:end])

    def _end(self) -> None:
        self._has_ended = True


def boundary_in(content_type: str) -> str:
    kind, parameters = parse_header_parameters(content_type)
    if kind != "multipart/form-data" or not parameters.get("boundary"):
        raise Invalid.field("body", _HOW)
    return parameters["boundary"]
