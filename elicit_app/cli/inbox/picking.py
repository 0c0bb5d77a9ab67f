"""Answering a file field with files on this machine."""

from elicit_app.cards.parts import Input
from elicit_app.cli import files, output, waiting
from elicit_app.cli.inbox import cards, paths
from elicit_app.cli.inbox.exchange import Exchange
from elicit_app.cli.inbox.prompts import Prompt
from elicit_app.client import File
from elicit_app.client.connection import id_of
from elicit_app.client.transfers import Source
from elicit_app.protocol.errors import ElicitError, Invalid

# The prompt's default. Never the names, which the agent may have written, and an edit would turn into paths.
_KEEP = "(keep)"


class Picker:
    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self.uploaded: list[File] = []
        # By a field's name, what it holds, in words.
        self._holdings: dict[str, str] = {}

    def pick(self, described: Input, held: list[str], *, can_go_back: bool) -> list[str]:
        """A reply sends files off this machine at once, so it is never typed ahead."""
        field = described.control
        how = "paths, with spaces between; type or drag them" if field.item else "a path; type or drag it"
        holding = self._holdings.get(field.name, described.default)
        title = cards.title(described, how, f"now {holding}" if held else "")
        prompt = Prompt(title, default=_KEEP if held else "", can_go_back=can_go_back)
        while True:
            reply = self._exchange.ask(prompt).strip()
            typed = paths.typed(reply.removeprefix(_KEEP))
            kept = held if reply.startswith(_KEEP) and (field.item or not typed) else []
            try:
                with waiting.progress("Uploading"):
                    values = self._values(described, typed)
            except ElicitError as error:
                self._exchange.refuse(output.one_line(error.message.removeprefix("file: ")))
                continue
            self._holdings[field.name] = ", ".join([holding, *typed] if kept else typed)
            return kept + values

    def _values(self, described: Input, typed: list[str]) -> list[str]:
        """Nothing is uploaded unless all can be read."""
        field = described.control
        if len(typed) > 1 and not field.item:
            raise Invalid.field("file", "This takes one file. Put a path that has spaces in quotes.")
        for path in typed:
            Source.of(path)
        client, chat_id = self._exchange.client, self._exchange.question.chat_id
        values = [files.value_for(client, chat_id, (field.item or field).schema, path) for path in typed]
        self.uploaded += [one for one in values if isinstance(one, File)]
        return list(map(id_of, values))
