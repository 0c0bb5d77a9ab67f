"""Words and limits that the server and the client share."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, get_args

JSONObject = dict[str, Any]

MAX_WAIT_SECONDS = 600

Priority = Literal["low", "normal", "urgent"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)


class Status(StrEnum):
    PENDING = "PENDING"
    ACCEPTED = "ACCEPTED"
    DECLINED = "DECLINED"
    CANCELLED = "CANCELLED"
    EXPIRED = "EXPIRED"


class Action(StrEnum):
    ACCEPT = "accept"
    DECLINE = "decline"
    CANCEL = "cancel"

    @property
    def status(self) -> Status:
        return {"accept": Status.ACCEPTED, "decline": Status.DECLINED, "cancel": Status.CANCELLED}[self]


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 1024 * 1024
    nesting: int = 32
    fields: int = 200
    options: int = 2000
    schema_nodes: int = 10_000
    form_steps: int = 400_000
    answer_steps: int = 300_000
    thread_messages: int = 200
    thread_characters: int = 1024 * 1024
    escalation_steps: int = 10
    step_names: int = 100
    file_bytes: int = 25 * 1024 * 1024
    file_quota_bytes: int = 5 * 1024 * 1024 * 1024
    attachments: int = 20
    pending: int = 20_000
    creates_per_minute: int = 1200


def free_text_schema() -> JSONObject:
    """The form of a question that names no schema."""
    answer = {"type": "string", "title": "Answer", "minLength": 1}
    return {"type": "object", "properties": {"answer": answer}, "required": ["answer"]}
