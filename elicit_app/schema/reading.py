"""Turn what was typed and ticked into typed JSON. Validity is left to `validate`."""

import copy
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Invalid
from elicit_app.schema import answers, controls, scalars, work
from elicit_app.schema.controls import Posted
from elicit_app.schema.fields import BLANK, Conditions, Field, Option, Path, identity, shape_of
from elicit_app.schema.scalars import Habits
from elicit_app.schema.typed import Unreadable, links
from elicit_app.schema.validate import REQUIRED

_EMPTY_WHEN_BLANK: dict[str, type] = {
    **dict.fromkeys(("multi", "list", "rows", "tuple", "files"), list),
    "map": dict,
}
_ROW_ID = re.compile("[0-9a-z]{1,20}")
_UNREADABLE_ROWS = "The rows could not be read. Reload the page."


class Fault(NamedTuple):
    path: Path
    # The name of the control that it is about, with `#` and a position for one box of a list.
    control: str
    message: str


# Gives the values of a file field from what its control posted, or raises `Unreadable`.
FileReader = Callable[[Field, list[str]], list[str]]


class Reading:
    """What the controls of `form` hold, whether or not that is a valid answer."""

    @work.on_an_answer()
    def __init__(self, form: Field, posted: Posted, habits: Habits, files: FileReader | None = None) -> None:
        self.form = form
        self.posted = dict(posted)
        self.habits = habits
        self._read_files = files
        self.faults: list[Fault] = []
        self.controls: dict[Path, str] = {}
        # The optional checkboxes that gave `false` only because nobody ticked them, and that no rule tests.
        self.unticked: list[Path] = []
        # The fields that each group with conditions turned out to have, by the group's name.
        self.shapes: dict[str, list[Field]] = {}
        self._trial_values: dict[tuple[str, str], Any] = {}
        self._trial_shapes: dict[tuple[str, str], list[Field]] = {}
        self.content = self.read(form, ())

    def read(self, field: Field, path: Path) -> Any:
        work.spend(8 + len(field.options) * 0.1)
        self.controls[path] = field.name
        known = len(self.faults)
        try:
            value = self._value(field, path)
        except Unreadable as error:
            return self._report(path, field.name, str(error))
        except Invalid as error:
            return self._report(path, field.name, error.problems[0].message)
        return value if value is not BLANK or len(self.faults) > known else self._blank(field, path)

    @work.on_an_answer()
    def fields_of(self, group: Field) -> list[Field]:
        """Those that apply. A hidden field is not read, so what it holds cannot keep another in view."""
        if not group.conditions:
            return group.children
        key = (group.name, group.version)
        if key not in self._trial_shapes:
            self._trial_shapes[key] = self._settle(group.children, group.conditions)
        return self._trial_shapes[key]

    def _texts(self, field: Field) -> list[str]:
        if field.is_live and field.name not in self.posted:
            return controls.held(field)
        texts = self.posted.get(field.name, ())
        work.spend(len(texts) + sum(map(len, texts)) * 0.05)
        return list(texts)

    def _is_revealed(self, field: Field, beside: list[Field]) -> bool:
        if not field.shown_by:
            return True
        name, index = field.shown_by
        return any(str(index) in self._texts(chooser) for chooser in beside if chooser.name == name)

    def _settle(self, fields: list[Field], conditions: Conditions) -> list[Field]:
        seen: dict[str, list[Field]] = {}
        while (shape := shape_of(fields)) not in seen and len(seen) < conditions.rounds:
            seen[shape] = fields
            fields = conditions.fields_for(self._trial(fields))
        # Rules that undo each other never settle. The fullest of their forms lets the person part them.
        start = list(seen).index(shape) if shape in seen else 0
        return max(list(seen.values())[start:], key=len)

    def _trial(self, fields: list[Field]) -> JSONObject:
        """What these fields hold so far. Each is read once, however often a condition looks at it."""
        content: JSONObject = {}
        work.spend(10 + len(fields) * 2)
        for field in fields:
            key = (field.name, field.version)
            if key not in self._trial_values:
                trial = copy.copy(self)
                trial.faults, trial.controls, trial.unticked, trial.shapes = [], {}, [], {}
                self._trial_values[key] = trial.read(field, ())
            value = self._trial_values[key]
            if value is not BLANK and self._is_revealed(field, fields):
                content |= value if field.merges and isinstance(value, dict) else {field.key: value}
        return content

    def _report(self, path: Path, control: str, message: str) -> Any:
        self.faults.append(Fault(path, control, message))
        return BLANK

    def _blank(self, field: Field, path: Path) -> Any:
        if field.initial is None and field.nullable:
            return None
        if field.initial == "" and field.kind in ("text", "file"):
            return ""
        is_cleared = field.initial is not BLANK and not field.switched
        if field.kind in _EMPTY_WHEN_BLANK and (field.needs_input or is_cleared):
            # Clearing a default must not bring it back by leaving the key out.
            return _EMPTY_WHEN_BLANK[field.kind]()
        if field.nullable and (field.required or field.initial is not BLANK):
            return None
        return self._report(path, field.name, REQUIRED) if field.required else BLANK

    def _value(self, field: Field, path: Path) -> Any:
        text = next(iter(self._texts(field)), "")
        if field.switched and not text:
            return BLANK
        match field.kind:
            case "const":
                return field.schema.get("const") if field.required or "const" in field.schema else BLANK
            case "boolean":
                return bool(text) or self._unticked(field, path)
            case "choice":
                picks = self._picks(field, path)
                if len(picks) > 1:
                    raise Unreadable("Choose only one.")
                return picks[0] if picks else BLANK
            case "multi":
                return self._picks(field, path) or BLANK
            case "ranking":
                return self._picks(field, path)[: field.schema.get("maxItems")] or BLANK
            case "list":
                return self._entries(field, path, 0) or BLANK
            case "rows":
                return self._rows(field, path, 0) or BLANK
            case "map":
                return self._map(field, path) or BLANK
            case "group" | "tuple":
                return self._parts(field, path)
            case "file":
                return next(iter(self._files(field)), BLANK)
            case "files":
                return self._files(field) or BLANK
            case "json":
                return _loads(text) if text.strip() else BLANK
        return scalars.read(field, text, self.habits)

    def _files(self, field: Field) -> list[str]:
        texts = list(filter(None, self._texts(field)))
        return self._read_files(field, texts) if self._read_files and field.name in self.posted else texts

    def _unticked(self, field: Field, path: Path) -> Any:
        if field.is_absent_unticked:
            return BLANK
        if not field.required and field.initial is BLANK:
            self.unticked.append(path)
        return False

    def _picks(self, field: Field, path: Path) -> list[Any]:
        offered = field.by_index
        chosen = [index for index in dict.fromkeys(self._texts(field)) if index]
        # Under conditions, an option that was picked may since have gone.
        if not (field.is_live or offered.keys() >= set(chosen)):
            raise Unreadable("Choose from the options shown.")
        options = [offered[index] for index in chosen if index in offered]
        values = [self._option(field, option, path) for option in options]
        untouched = {option.index for option in options} == {o.index for o in field.options if o.picked}
        if field.kind == "multi" and untouched and field.has_default:
            ticked = set(map(identity, values))
            kept = [value for value in field.initial if identity(value) in ticked]
            if len(kept) == len(values):
                return kept
        return [value for value in values if value is not BLANK]

    def _option(self, field: Field, option: Option, path: Path) -> Any:
        if not option.field:
            return option.value
        known = len(self.faults)
        value = self.read(option.field, path)
        # What is typed under one option must not read as another that means something else.
        taken = answers.chosen(field, value) if len(self.faults) == known else None
        if taken and taken is not option and ("action" in taken.hints or isinstance(value, dict)):
            raise Unreadable(f"The agent would take this for “{taken.label}”. Pick that, or change this.")
        return value

    def _entries(self, field: Field, path: Path, start: int) -> list[Any]:
        assert field.item
        values: list[Any] = []
        # Last first, since a list that nobody touched is used up from its start.
        unused = field.children[::-1]
        for box, typed in enumerate(self._texts(field)):
            is_email = field.item.format == "email"
            work.spend(len(typed) * is_email)
            texts = links.addresses(typed) if is_email else [typed]
            for text in filter(str.strip, texts):
                row = _starting_row(unused, text, self.habits) or field.item
                work.spend(10)
                entry = replace(row, name=f"{field.name}#{box}")
                self.posted[entry.name] = [text]
                values.append(self._placed(entry, (*path, start + len(values))))
        return values

    def _rows(self, field: Field, path: Path, start: int) -> list[Any]:
        return [self._placed(row, (*path, n)) for n, row in enumerate(self._posted_rows(field), start)]

    def _placed(self, field: Field, path: Path) -> Any:
        """One that cannot be read keeps its place, so that those after it are judged in theirs."""
        value = self.read(field, path)
        return None if value is BLANK else value

    def _map(self, field: Field, path: Path) -> JSONObject:
        entries: JSONObject = {}
        for row in self._posted_rows(field):
            name, value = row.children
            key = self.read(name, (*path, row.name))
            if key in entries:
                key = self._report((*path, key), name.name, "Another entry has this name.")
            found = self._placed(value, (*path, row.name if key is BLANK else key))
            if key is not BLANK:
                entries[key] = found
        return entries

    def _posted_rows(self, field: Field) -> Iterator[Field]:
        assert field.new_row
        texts = list(filter(None, self._texts(field)))
        data = _loads(texts[0]) if field.is_table and texts else [{"id": id} for id in texts]
        if not isinstance(data, list) or not all(isinstance(cells, dict) for cells in data):
            raise Unreadable(_UNREADABLE_ROWS)
        prefilled = {row.row_id: row for row in field.children}
        ids = [str(cells.get("id", "")) for cells in data]
        if len(set(ids)) < len(ids) or not all(map(_ROW_ID.fullmatch, ids)):
            raise Unreadable(_UNREADABLE_ROWS)
        for id, cells in zip(ids, data, strict=True):
            row = prefilled.get(id) or field.new_row(id)
            if field.is_table:
                self.posted.update(controls.table_cells(row, cells))
            yield row

    def _parts(self, field: Field, path: Path) -> Any:
        known = len(self.faults)
        value = self._group(field, path) if field.kind == "group" else self._tuple(field, path)
        only_missing = all(fault.message == REQUIRED for fault in self.faults[known:])
        is_wanted = field.needs_input or field.switched or field.initial == value
        if not value and only_missing and not is_wanted:
            del self.faults[known:]
            return BLANK
        return value

    def _group(self, field: Field, path: Path) -> JSONObject:
        fields = self.fields_of(field)
        if field.conditions:
            self.shapes[field.name] = fields
        first_box = len(self.unticked)
        content: JSONObject = {}
        for child in filter(lambda one: self._is_revealed(one, fields), fields):
            value = self.read(child, path if child.merges else (*path, child.key))
            if value is BLANK:
                continue
            if not child.merges:
                content[child.key] = value
            elif not isinstance(value, dict) or not field.keys.isdisjoint(value):
                self._report(path, child.name, "Other entries need names of their own, each with a value.")
            else:
                content |= value
        self.controls[path] = field.name
        if field.conditions:
            # To leave out a box that a rule tests would dodge that rule.
            tested = {(*path, *inner) for inner in field.conditions.tested}
            self.unticked[first_box:] = [box for box in self.unticked[first_box:] if box not in tested]
        return content

    def _tuple(self, field: Field, path: Path) -> list[Any]:
        positions = [child for child in field.children if not child.merges]
        values = [self.read(child, (*path, n)) for n, child in enumerate(positions)]
        for tail in field.children[len(positions) :]:
            values += self._tail(tail, path, len(positions))
        while values and values[-1] is BLANK:
            values.pop()
        work.spend(len(self.faults) * 0.3)
        at_fault = {fault.path[: len(path) + 1] for fault in self.faults}
        for n, value in enumerate(values):
            if value is BLANK and (*path, n) not in at_fault:
                self._report((*path, n), positions[n].name, "Fill this in, or clear those after it.")
        return [None if value is BLANK else value for value in values]

    def _tail(self, tail: Field, path: Path, start: int) -> list[Any]:
        if tail.kind in ("list", "rows"):
            return (self._entries if tail.kind == "list" else self._rows)(tail, path, start)
        rest = self.read(tail, (*path, start))
        return [] if rest is BLANK else rest if isinstance(rest, list) else [rest]


def starting_fields(group: Field) -> list[Field]:
    """The fields that a group has before anyone touches it."""
    if not group.conditions:
        return group.children
    if group.conditions.starting is None:
        group.conditions.starting = Reading(group, {}, Habits()).fields_of(group)
    return group.conditions.starting


def _loads(text: str) -> Any:
    work.spend((text.count(",") + text.count("[") + text.count(":")) * 1.5)
    return jsontext.loads(text)


def _starting_row(unused: list[Field], text: str, habits: Habits) -> Field | None:
    """The prefilled entry that a box still holds, wherever it has moved. It is then used."""
    for n in reversed(range(len(unused))):
        work.spend(30 if unused[n].is_time else 1)
        if scalars.holds_default(unused[n], text, habits):
            return unused.pop(n)
    return None
