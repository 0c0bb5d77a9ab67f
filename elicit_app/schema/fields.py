"""A schema compiled into the controls that a person fills in."""

import hashlib
import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any, Literal

from elicit_app.protocol import JSONObject
from elicit_app.schema import files, work
from elicit_app.schema.secrets import holds_secret


class Blank(Enum):
    """No value at all, which `None` cannot stand for: null is an answer."""

    BLANK = 0


BLANK = Blank.BLANK

Kind = Literal[
    "text", "number", "boolean", "const", "choice", "multi", "ranking",
    "list", "rows", "map", "tuple", "group", "json", "file", "files",
]  # fmt: skip
Path = tuple[str | int, ...]


@dataclass
class Option:
    """One pick. It stands for a fixed `value`, or opens a `field` that gives the value."""

    label: str
    value: Any = BLANK
    description: str = ""
    hints: JSONObject = field(default_factory=dict)
    follow_ups: list["Field"] = field(default_factory=list)
    index: int = 0
    picked: bool = False
    recommended: bool = False
    is_position: bool = False
    # The label that it shared with another option, before the two were told apart.
    shared_label: str = ""
    field: "Field | None" = None


@dataclass
class Conditions:
    """How the fields of a group follow its answers."""

    # The group's fields for this content.
    fields_for: Callable[[JSONObject], list["Field"]]
    find_possible: Callable[[], list["Field"]]
    # Every property that a rule names.
    keys: frozenset[str]
    # The values that decide which rules hold, by their path from the group.
    tested: frozenset[Path]
    # One rule can bring in the field that the next tests, so they may take this many rounds to settle.
    rounds: int
    # The group's fields before anyone touches it, once they are known.
    starting: list["Field"] | None = None
    _possible: list["Field"] | None = None

    @property
    def possible(self) -> list["Field"]:
        """The fields that only some answers bring, each as its own rule declares it."""
        if self._possible is None:
            self._possible = self.find_possible()
        return self._possible


@dataclass
class Field:
    kind: Kind
    # What its control is posted as. No property's name is part of it, so any is safe in HTML.
    name: str
    path: Path
    label: str
    schema: JSONObject
    required: bool = False
    nullable: bool = False
    initial: Any = BLANK
    options: list[Option] = field(default_factory=list)
    # A group's properties, before any condition; a tuple's positions; the starting rows of the rest.
    children: list["Field"] = field(default_factory=list)
    # The blank row of a list, a table or a map.
    item: "Field | None" = None
    # The choice (by name) and the option (by index) that reveal this field.
    shown_by: tuple[str, int] | None = None
    # A map whose entries join its group's own keys, or a list that goes on from a tuple's positions.
    merges: bool = False
    # An optional group that is left out until the person includes it.
    switched: bool = False
    conditions: Conditions | None = None
    # Whether its form has conditions anywhere. There, a control that is not posted is as it was drawn.
    is_live: bool = False
    # Makes a blank row of `rows` or a `map`, named for this id.
    new_row: Callable[[str], "Field"] | None = None
    row_id: str = ""
    # Rows that django-jsonform can draw exactly.
    is_table: bool = False
    # A number that may travel as text, to keep its digits.
    is_decimal: bool = False
    is_secret: bool = False
    # A checkbox whose mere presence, even as `false`, would set off a dependency.
    is_absent_unticked: bool = False
    # The field that a `const` would have been, were it not read-only.
    read_only: "Field | None" = None
    # A default that does not fit, and so is neither shown nor sent.
    misfit: Any = BLANK
    # Only on a list that is too long to draw, and so is edited as JSON: its rows, if they were compiled.
    undrawn: "Field | None" = None
    # Only on a form that is too costly to compile, and so is one JSON editor: its schema, as it was asked.
    uncompiled: JSONObject | None = None

    @property
    def key(self) -> str:
        return str(self.path[-1]) if self.path else ""

    @property
    def dotted(self) -> str:
        return dotted(self.path)

    @property
    def description(self) -> str:
        text = self.schema.get("description", "")
        return "" if text == self.label else str(text)

    @property
    def hints(self) -> JSONObject:
        return dict(self.schema.get("x-elicit", {}))

    @property
    def format(self) -> str:
        return str(self.schema.get("format", ""))

    @property
    def is_time(self) -> bool:
        return self.kind == "text" and self.format in ("date-time", "time")

    @cached_property
    def keys(self) -> frozenset[str]:
        """Every property that a group can come to have a field for."""
        always = frozenset(child.key for child in self.children if not child.merges)
        return always | self.conditions.keys if self.conditions else always

    @property
    def is_clearable(self) -> bool:
        """Not a choice whose default would come back in the asker's program."""
        if self.kind != "choice":
            return False
        # Conditions may have left it one option, and that pick may be what keeps the others away.
        is_cornered = self.is_live and len(self.options) == 1
        return is_cornered or (not self.needs_input and (self.nullable or not self.has_default))

    @property
    def needs_input(self) -> bool:
        return self.required and not self.nullable and self.kind not in ("boolean", "const")

    @property
    def inputs(self) -> list["Field"]:
        """The fields of a group that are always there to fill in."""
        return [child for child in self.children if child.kind != "const" and not child.shown_by]

    @property
    def asks_nothing(self) -> bool:
        return self.kind == "group" and not (self.inputs or self.conditions)

    @cached_property
    def by_value(self) -> dict[Hashable, Option]:
        """Its options, by the `identity` of their values. Of two with one value, the first."""
        return {identity(option.value): option for option in reversed(self.options)}

    @cached_property
    def by_index(self) -> dict[str, Option]:
        """Its options, by what their controls post."""
        return {str(option.index): option for option in self.options}

    @cached_property
    def opening(self) -> list["Field"]:
        """The fields under its options."""
        return [option.field for option in self.options if option.field]

    @cached_property
    def has_secret(self) -> bool:
        """Whether any value that it can come to hold may be a secret."""
        return self.is_secret or holds_secret(self.schema)

    @cached_property
    def has_files(self) -> bool:
        """Whether any value that it can come to hold may be a file."""
        return holds_files(self.uncompiled or self.schema)

    @cached_property
    def has_read_only(self) -> bool:
        """Whether its own schema makes anything read-only."""
        return holds_read_only(self.schema)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether an option's label is a number, so that numbering the options would mislead."""
        return any(is_number(option.label.strip()) for option in self.options)

    @property
    def has_default(self) -> bool:
        return self.initial not in (BLANK, "", None)

    @cached_property
    def version(self) -> str:
        """The same for two fields that are drawn alike, in whichever row."""
        notes = [note.version for option in self.options for note in option.follow_ups]
        given = [] if self.initial is BLANK else [self.initial]
        return digest(
            [self.key, digest_of(self.schema), self.required, self.is_secret, self.kind, given, notes]
        )

    @cached_property
    def controls_version(self) -> str:
        """The same for two fields that differ only in what is said about them, or in their own fields."""
        said = ("title", "description", "minimum", "maximum", "minLength", "minItems", "pattern")
        is_holder = self.kind in ("group", "tuple")
        shape = {} if is_holder else {key: self.schema[key] for key in self.schema if key not in said}
        notes = [note.version for option in self.options for note in option.follow_ups]
        return digest([shape, self.switched, [] if self.initial is BLANK else [self.initial], notes])

    def walk(self) -> Iterator["Field"]:
        """Every field that it can come to show, with one blank row for each list."""
        yield self
        inner = [self.item] if self.item else self.children
        for child in [*inner, *self.opening, *(self.conditions.possible if self.conditions else ())]:
            yield from child.walk()


def shape_of(fields: Iterable[Field]) -> str:
    """Stands for a group's fields, so that a page can say which it has drawn."""
    return digest([field.version for field in fields])


def digest(value: Any) -> str:
    """Twelve hexadecimal digits that stand for a JSON value."""
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=6).hexdigest()


@work.once_each
def digest_of(schema: Any) -> str:
    """Every row of a list has the same schemas."""
    text = json.dumps(schema)
    work.spend(5 + len(text) * 0.04)
    return digest(text)


@work.once_each
def holds_read_only(schema: JSONObject) -> bool:
    return '"readOnly": true' in json.dumps(schema)


@work.once_each
def holds_files(schema: JSONObject) -> bool:
    text = json.dumps(schema)
    return any(f'"format": "{format}"' in text for format in files.FORMATS)


def identity(value: Any) -> Hashable:
    """Equal for JSON values that are the same. Python's own equality would take `true` for `1`."""
    if isinstance(value, dict):
        return frozenset((key, identity(inner)) for key, inner in value.items())
    if isinstance(value, list):
        return tuple(map(identity, value))
    return (bool, value) if isinstance(value, bool) else value


def distinct(values: list[Any]) -> list[Any]:
    """The first of each that are the same."""
    work.spend(len(repr(values)) * 0.2)
    found: dict[Hashable, Any] = {}
    for value in values:
        found.setdefault(identity(value), value)
    return list(found.values())


def is_number(label: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[0-9][0-9.,]*", label))


def dotted(path: Path) -> str:
    return ".".join(map(str, path))
