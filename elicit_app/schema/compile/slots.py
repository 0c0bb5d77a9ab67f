"""Where in a form a field stands, and what it inherits there."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import work
from elicit_app.schema.fields import BLANK, Field, Kind, Path, digest
from elicit_app.schema.judge import Judge


@dataclass(frozen=True)
class Source:
    """What the fields of one form share."""

    draw: Callable[["Slot"], Field]
    judge: Callable[[], Judge]
    is_live: bool
    # A note is hung on the very option that reveals it, so no field or option can then be shared.
    has_notes: bool
    # Whether each list has its own controls, by name. Conditions compile a list again under other budgets,
    # and what was posted must be read as it was drawn.
    drawn_lists: dict[str, bool] = field(default_factory=dict)

    def number(self, position: int, meaning: Any) -> int:
        """Of a field or an option. Conditions shift positions, and what was entered must not shift too."""
        return int(digest(meaning), 16) if self.is_live else position


@dataclass(frozen=True)
class Slot:
    source: Source
    schema: JSONObject
    name: str
    path: Path
    label: str
    required: bool = True
    nullable: bool = False
    initial: Any = BLANK
    depth: int = 0
    is_secret: bool = False
    is_read_only: bool = False
    # Whether it is in a row that a default filled in.
    is_prefilled: bool = False

    def inner(self, step: str, schema: Any, **changes: Any) -> "Slot":
        """The place of a field inside this one."""
        fresh = {"required": True, "nullable": False, "initial": BLANK, "depth": self.depth + 1}
        schema = schema if isinstance(schema, dict) else {}
        return replace(self, schema=schema, name=f"{self.name}-{step}", **{**fresh, **changes})

    def draw(self) -> Field:
        work.spend(45 if self.is_prefilled else 90)
        return self.source.draw(self)

    def field(self, kind: Kind, **parts: Any) -> Field:
        own = {"required": self.required, "nullable": self.nullable, "initial": self.initial}
        inherited = {"is_secret": self.is_secret, "is_live": self.source.is_live}
        field = Field(kind, self.name, self.path, self.label, self.schema, **{**own, **inherited, **parts})
        field.name += _ending(field)
        return field


def _ending(field: Field) -> str:
    """An upgrade or a condition can put another control in one place. Its text must not carry over."""
    if field.is_decimal:
        return "decimal"
    if field.kind in ("file", "files"):
        return field.kind + (field.item or field).format.replace("-", "")
    if field.is_live and field.new_row and field.item:
        columns = [cell.name.rpartition("-")[2] for cell in field.item.children if field.is_table]
        return field.kind + digest([field.is_table, [row.row_id for row in field.children], columns])
    if field.kind == "tuple" or (field.kind in ("rows", "map") and not field.is_table):
        return field.kind
    if not field.is_live:
        return ""
    return ("text" if field.kind == "number" else field.kind) + ("secret" if field.is_secret else "")
