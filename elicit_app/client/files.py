"""Sending and fetching files. What moves the bytes is imported late, so that other commands start quickly."""

import io
import os
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from elicit_app.client.connection import Connection, id_of, segment
from elicit_app.client.records import Elicitation, File, Message
from elicit_app.client.steps import PASSING, Steps, Transfer, operation, persist
from elicit_app.protocol.errors import Invalid, TooLarge
from elicit_app.protocol.files import is_file_id

if TYPE_CHECKING:
    from elicit_app.client.transfers import Source

# A path, a file that was uploaded, or its id.
Attachment = str | os.PathLike[str] | File
Place = str | os.PathLike[str]


class Files(Connection):
    @operation
    def upload(
        self, source: Place | bytes, *, name: str | None = None, chat_id: str | None = None
    ) -> Steps[File]:
        """Store a file in a chat, from its path or its bytes. The same again gives the same `File`."""
        from elicit_app.client.transfers import Source

        checked = Source.of(source, name)
        return (yield from self._upload(checked, (yield from self._chat(chat_id))))

    @operation
    def download(self, file: File | str, to: Place = ".", *, overwrite: bool = False) -> Steps[Path]:
        """Save a file, given as a `File`, an id or a data URL, and give its path.

        In a folder it keeps its name, with a number if that is taken. Any other `to` is the path itself.
        """
        from elicit_app.client.saving import Destination

        destination = Destination(to, overwrite=overwrite)
        with destination.opened() as target:
            return destination.keep(target, (yield from self._fetch(file, target)))

    @operation
    def download_all(self, holder: Elicitation | Message | str, folder: Place = ".") -> Steps[list[Path]]:
        """Save the files of a question's answer, or of a message. Raises `NotAccepted`."""
        if isinstance(holder, str):
            holder = Elicitation((yield from self._call("GET", f"/elicitations/{segment(holder)}")))
        saved = []
        for file in holder.attachments if isinstance(holder, Message) else holder._answer_files():
            saved.append((yield from Files.download(self, file, os.path.join(folder, ""))))
        return saved

    @operation
    def read_file(self, file: File | str) -> Steps[bytes]:
        """The bytes of a `File`, an id or a data URL."""
        target = io.BytesIO()
        yield from self._fetch(file, target)
        return target.getvalue()

    @operation
    def _attach(
        self, attachments: Iterable[Attachment] | Attachment | None, chat_id: str
    ) -> Steps[list[str] | None]:
        """Their ids. No path is uploaded unless all can be read."""
        if attachments is None:
            return None
        from elicit_app.client.transfers import Source

        is_several = isinstance(attachments, Iterable) and not isinstance(attachments, str | bytes)
        listed: Any = attachments if is_several else [attachments]
        ids = []
        for one in [id_of(one) if _is_stored(one) else Source.of(one) for one in listed]:
            ids.append(one if isinstance(one, str) else (yield from self._upload(one, chat_id)).id)
        return ids or None

    def _upload(self, source: "Source", chat_id: str) -> Steps[File]:
        from elicit_app.client.transfers import upload

        request = self._request("POST", f"/chats/{segment(chat_id)}/files", {}, None)
        try:
            return File((yield from self._transfer(partial(upload, request, source))))
        except TooLarge as error:
            # The server refuses it unread, so only this side knows which file it was.
            error.message = f"{source.name}: {error.message}"
            error.args = (error.message,)
            raise

    def _fetch(self, file: File | str, target: IO[bytes]) -> Steps[str]:
        """Gives its name."""
        from elicit_app.client.transfers import download, write_faults
        from elicit_app.schema.files import embedded

        if carried := embedded(file):
            with write_faults():
                target.write(carried.content)
            return carried.name
        if not _is_stored(file):
            raise Invalid.field("file", f"{file!r:.100} is not a file, a file's id or a data URL.")
        request = self._request("GET", f"/files/{segment(file)}", {}, None)
        sha256 = file.sha256 if isinstance(file, File) else None
        return str((yield from self._transfer(partial(download, request, sha256, target))))

    def _transfer(self, attempt: Transfer) -> Steps[Any]:
        """`retry_for` counts from the first failure, since a long transfer could use it all up."""
        try:
            return (yield attempt)
        except PASSING as error:
            if self.retry_for <= (error.retry_after or 0):
                raise
            yield error.retry_after or 0
        return (yield from persist(lambda: attempt, until=time.monotonic() + self.retry_for, warn=self._warn))


def _is_stored(given: object) -> bool:
    return isinstance(given, File) or (isinstance(given, str) and is_file_id(given))
