"""What the server gives back. The fields are those of the REST API, and `raw` is its JSON."""

import json
from typing import Any, Protocol, Self, TypeVar, cast

from elicit_app.protocol import JSONObject, Status
from elicit_app.protocol.errors import ElicitError
from elicit_app.protocol.recording import Record
from elicit_app.protocol.records import (
    ChatRecord,
    CreatedAgentRecord,
    ElicitationRecord,
    FileRecord,
    MessageRecord,
    RuleRecord,
    TemplateRecord,
    is_edited,
    unheard,
    why_stranded,
)

ANSWER = "answer"


class Model(Protocol):
    """A pydantic model, known by its methods so that pydantic stays optional."""

    @classmethod
    def model_json_schema(cls) -> JSONObject: ...
    @classmethod
    def model_validate_json(cls, json_data: str) -> Self: ...


M = TypeVar("M", bound=Model)


def log(warning: str) -> None:
    import logging

    logging.getLogger("elicit").warning("%s", warning)


class NotAccepted(ElicitError):
    """An answer was read from a question that nobody has accepted."""

    code = "not_accepted"

    def __init__(self, elicitation: "Elicitation") -> None:
        comment = f" Comment: {elicitation.comment}" if elicitation.comment else ""
        ran = " It ran, on an approval given elsewhere." if elicitation.answered_elsewhere_at else ""
        state = f"Question {elicitation.id} is {elicitation.status}, so it has no answer."
        super().__init__(f"{state}{ran}{comment}")
        self.elicitation = elicitation


class Received(Record):
    """A record that keeps the JSON that it was read from."""

    def __init__(self, raw: JSONObject) -> None:
        vars(self).update(self._values_in(raw))
        self.raw = raw

    def __setattr__(self, name: str, value: Any) -> None:
        # The server's records are frozen, but this copy is the caller's own.
        vars(self)[name] = value

    @classmethod
    def from_json(cls, raw: JSONObject) -> Self:
        return cls(raw)

    def __repr__(self) -> str:
        shown = [
            name
            for name in ("id", "name", "status", "title", "text", "covers", "content")
            if name in self.raw
        ]
        return f"{type(self).__name__}({', '.join(f'{name}={self.raw[name]!r}' for name in shown)})"


class CreatedAgent(Received, CreatedAgentRecord, init=False):
    def __repr__(self) -> str:
        return f"CreatedAgent(name={self.name!r}, chat_id={self.chat_id!r})"


class Chat(Received, ChatRecord, init=False):
    pass


class File(Received, FileRecord, init=False):
    pass


class Message(Received, MessageRecord, init=False):
    attachments: list[File]  # type: ignore[assignment]


class Template(Received, TemplateRecord, init=False):
    pass


class Rule(Received, RuleRecord):
    # The ids of the pending calls that it covered when it was made. Only `create_rule` gives them.
    waiting: list[str]

    def __init__(self, raw: JSONObject) -> None:
        super().__init__(raw)
        self.waiting = raw.get("waiting", [])


class Elicitation(Received, ElicitationRecord):
    """A question as it stood when it was read. It is true only if it was accepted, and not `edited`."""

    thread: list[Message]  # type: ignore[assignment]
    attachments: list[File]  # type: ignore[assignment]
    files: list[File]  # type: ignore[assignment]
    # Programs read these by key.
    votes: list[JSONObject]  # type: ignore[assignment]
    warnings: list[str]

    def __init__(self, raw: JSONObject, model: type[Model] | None = None, after: str | None = None) -> None:
        super().__init__(raw)
        self.warnings = raw.get("warnings", [])
        self._model = model
        self._after = after

    def __bool__(self) -> bool:
        if self.edited:
            # Whoever writes `if client.approve(...)` goes on to run the original, which nobody approved.
            log(f"{self.id} was approved only as edited, so it counts as false. Run its `arguments`.")
            return False
        return self.accepted

    @property
    def edited(self) -> bool:
        """Whether a call was approved with other `arguments` than it asked for."""
        return is_edited(self)

    @property
    def accepted(self) -> bool:
        return self.status is Status.ACCEPTED

    @property
    def pending(self) -> bool:
        return self.status is Status.PENDING

    @property
    def stranded(self) -> bool:
        """Whether it is pending with too few people left who can answer it."""
        return bool(why_stranded(self))

    @property
    def value(self) -> Any:
        """The model's instance, else a call's arguments, a lone field named `answer`, or the content.

        Raises `NotAccepted`.
        """
        if self._model:
            return self.parse(self._model)
        content = self._accepted_content()
        is_lone = list((self.schema or {}).get("properties", ())) == [ANSWER]
        return content.get(ANSWER) if is_lone else content

    def parse(self, model: type[M]) -> M:
        """The content, or a call's arguments, as a pydantic model. Raises `NotAccepted`."""
        return model.model_validate_json(json.dumps(self._accepted_content()))

    @property
    def asked_back(self) -> list[Message]:
        """What people wrote on the card after the wait's `after`, or else after the asker's last reply."""
        return cast(list[Message], unheard(self, self._after))

    def _answer_files(self) -> list[File | str]:
        """Those that are stored, and then the data URLs."""
        from elicit_app.schema.files import data_urls

        return [*self.files, *data_urls(self.schema, self._accepted_content())]

    def _accepted_content(self) -> JSONObject:
        if not self.accepted:
            raise NotAccepted(self)
        return (self.arguments if self.call else self.content) or {}
