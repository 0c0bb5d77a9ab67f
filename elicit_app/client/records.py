"""What the server gives back. The fields are those of the REST API, and `raw` is its JSON."""

import json
from datetime import datetime
from typing import Any, Protocol, Self, TypeVar

from elicit_app.protocol import JSONObject, Status
from elicit_app.protocol.errors import ElicitError

ANSWER = "answer"


class Model(Protocol):
    """A pydantic model, known by its methods so that pydantic stays optional."""

    @classmethod
    def model_json_schema(cls) -> JSONObject: ...
    @classmethod
    def model_validate_json(cls, json_data: str) -> Self: ...


M = TypeVar("M", bound=Model)


class NotAccepted(ElicitError):
    """An answer was read from a question that nobody has accepted."""

    code = "not_accepted"

    def __init__(self, elicitation: "Elicitation") -> None:
        comment = f" Comment: {elicitation.comment}" if elicitation.comment else ""
        super().__init__(f"Question {elicitation.id} is {elicitation.status}, so it has no answer.{comment}")
        self.elicitation = elicitation


class Record:
    raw: JSONObject

    def __init__(self, raw: JSONObject) -> None:
        self.raw = raw
        for name in type(self).__annotations__:
            value = raw.get(name)
            setattr(self, name, datetime.fromisoformat(value) if value and name.endswith("_at") else value)

    def __repr__(self) -> str:
        shown = [name for name in ("id", "name", "status", "title", "text", "content") if name in self.raw]
        return f"{type(self).__name__}({', '.join(f'{name}={self.raw[name]!r}' for name in shown)})"


class Chat(Record):
    id: str
    title: str
    link: str
    people: list[str]
    agents: list[str]
    created_at: datetime


class Message(Record):
    id: str
    chat_id: str
    role: str
    author: str
    text: str
    text_format: str
    elicitation_id: str | None
    about: str | None
    deleted: bool
    created_at: datetime
    edited_at: datetime | None


class Template(Record):
    name: str
    format: str
    message: str
    form: JSONObject
    danger: bool
    slots: list[str]
    example_slots: dict[str, str]


class Elicitation(Record):
    """A question as it stood when it was read. It is true only if it was accepted."""

    id: str
    chat_id: str
    message_id: str
    link: str
    agent: str
    mode: str
    status: Status
    message: str
    text_format: str
    schema: JSONObject | None
    url: str | None
    tool_name: str | None
    danger: bool
    metadata: JSONObject
    template: str | None
    callback_url: str | None
    assignees: list[str]
    quorum: int
    votes: list[JSONObject]
    thread: list[Message]
    replaces: str | None
    replaced_by: str | None
    content: JSONObject | None
    comment: str | None
    changes: list[JSONObject]
    handoff: JSONObject | None
    responded_by: str | None
    responded_at: datetime | None
    channel: str | None
    created_at: datetime
    expires_at: datetime | None
    closed_at: datetime | None
    agent_waiting: bool
    agent_seen_at: datetime | None
    collected_at: datetime | None
    dialect: str | None
    result: JSONObject | None
    warnings: list[str]

    def __init__(self, raw: JSONObject, model: type[Model] | None = None, after: str | None = None) -> None:
        super().__init__({"warnings": [], **raw})
        self.raw = raw
        self.status = Status(raw["status"])
        self.thread = list(map(Message, raw["thread"]))
        self._model = model
        self._after = after

    def __bool__(self) -> bool:
        return self.accepted

    @property
    def accepted(self) -> bool:
        return self.status is Status.ACCEPTED

    @property
    def pending(self) -> bool:
        return self.status is Status.PENDING

    @property
    def value(self) -> Any:
        """The model's instance, else a lone field named `answer`, else the content. Raises `NotAccepted`."""
        if self._model:
            return self.parse(self._model)
        content = self._accepted_content()
        is_lone = list((self.schema or {}).get("properties", ())) == [ANSWER]
        return content.get(ANSWER) if is_lone else content

    def parse(self, model: type[M]) -> M:
        """The content as a pydantic model. Raises `NotAccepted`."""
        return model.model_validate_json(json.dumps(self._accepted_content()))

    @property
    def asked_back(self) -> list[Message]:
        """What people wrote on the card after the wait's `after`, or else after the agent's last reply."""
        unheard: list[Message] = []
        for message in self.thread:
            if message.id == self._after or (not self._after and message.role == "assistant"):
                unheard = []
            elif message.role == "user":
                unheard.append(message)
        return unheard

    def _accepted_content(self) -> JSONObject:
        if not self.accepted:
            raise NotAccepted(self)
        return self.content or {}
