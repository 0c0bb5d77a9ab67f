"""A form whose definition has been checked."""

from dataclasses import dataclass, field
from typing import Any

from elicit_app.protocol import JSONObject

TEXTS = ("text_input", "textarea")
# Each of these is answered with one option.
PICKS = ("single_select", "boolean", "decision", "pushback", "progress", "deliberation", "confirm")
# Each of these is answered with a ruling on every item.
BOARDS = ("triage", "assumption_review")
TYPES = (*TEXTS, "number", "date", "multi_select", "ranking", *PICKS, *BOARDS)


@dataclass
class Field:
    id: str
    type: str
    text: str
    help_text: str = ""
    required: bool = True
    default: Any = None
    inferred_from: str = ""
    # Also a boolean's Yes and No, and a board's rulings.
    options: list[str] = field(default_factory=list)
    # A report's lines, a board's rows, or a confirmation's consequences.
    items: list[JSONObject] = field(default_factory=list)
    recommended: str = ""
    rationale: str = ""
    user_position: str = ""
    option_notes: dict[str, str] = field(default_factory=dict)
    endorsements: dict[str, list[str]] = field(default_factory=dict)
    # A ranking's starting order, or a board's rulings by item.
    suggested: Any = None
    top_n: int | None = None
    max_length: int | None = None
    minimum: float | None = None
    maximum: float | None = None
    path_options: list[str] = field(default_factory=list)

    @property
    def rows(self) -> dict[str, JSONObject]:
        """A board's items, by the key that each has in the answer."""
        return {item.get("id") or item["label"]: item for item in self.items}

    @property
    def ranks(self) -> int:
        return self.top_n or len(self.options)

    @property
    def is_display(self) -> bool:
        return self.type == "progress" and not self.options


@dataclass
class Form:
    title: str
    description: str
    form_id: str
    fields: list[Field]
