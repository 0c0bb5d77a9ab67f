"""Answering a file field with files on this machine."""

from collections.abc import Callable

from elicit_app.cards.parts import Input
from elicit_app.cli import files, output, waiting
from elicit_app.cli.inbox import cards, paths
from elicit_app.cli.inbox.exchange import Exchange
from elicit_app.cli.inbox.prompts import Prompt
from elicit_app.client import File
from elicit_app.client.connection import id_of
from elicit_app.protocol.errors import ElicitError, Invalid


class Picker:
    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self.uploaded: list[File] = []
        # By a field's name, the reply that gave what it holds.
        self._replies: dict[str, str] = {}

    def pick(self, described: Input, held: list[str], ask: Callable[[Prompt], str]) -> list[str]:
        field = described.control
        how = "paths, with spaces between; type or drag them" if field.item else "a path; type or drag it"
        default = self._replies.get(field.name, described.default) if held else ""
        prompt = Prompt(cards.title(described, how), default=default)
        while (reply := ask(prompt)) != default or not held:
            try:
                with waiting.progress("Uploading"):
                    values = self._values(described, paths.typed(reply))
            except ElicitError as error:
                self._exchange.refuse(output.one_line(error.message.removeprefix("file: ")))
                continue
            self._replies[field.name] = reply
            return values
        return held

    def _values(self, described: Input, typed: list[str]) -> list[str]:
        field = described.control
        if len(typed) > 1 and not field.item:
            raise Invalid.field("file", "This takes one file. Put a path that has spaces in quotes.")
        client, chat_id = self._exchange.client, self._exchange.question.chat_id
        values = [files.value_for(client, chat_id, (field.item or field).schema, path) for path in typed]
        self.uploaded += [one for one in values if isinstance(one, File)]
        return list(map(id_of, values))
