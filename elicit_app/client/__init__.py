"""The Python client: ask a person a question and get a typed answer. See docs/python.md."""

from typing import TYPE_CHECKING, Any

from elicit_app.client import forms
from elicit_app.client.clients import AsyncClient, Client
from elicit_app.client.records import (
    Chat,
    CreatedAgent,
    Elicitation,
    File,
    Message,
    NotAccepted,
    Rule,
    Template,
)
from elicit_app.client.transport import Unreachable
from elicit_app.protocol import Status
from elicit_app.protocol.errors import ElicitError

if TYPE_CHECKING:
    from elicit_app.client.adapters.guarding import guard
    from elicit_app.client.attune import form_from_dict, form_from_template

__all__ = [
    "AsyncClient",
    "Chat",
    "Client",
    "CreatedAgent",
    "ElicitError",
    "Elicitation",
    "File",
    "Message",
    "NotAccepted",
    "Rule",
    "Status",
    "Template",
    "Unreachable",
    "form_from_dict",
    "form_from_template",
    "forms",
    "guard",
]


def __getattr__(name: str) -> Any:
    """`guard` and attune's calls load on first use, so that a short command starts quickly."""
    if name == "guard":
        from elicit_app.client.adapters.guarding import guard

        return guard
    if name not in ("form_from_dict", "form_from_template"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from elicit_app.client import attune

    return getattr(attune, name)
