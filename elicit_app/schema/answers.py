"""An answer laid over its form: which field each of its values belongs to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.protocol.jsontext import dumps, same
from elicit_app.schema import files, work
from elicit_app.schema.fields import BLANK, Field, Option, Path, identity
from elicit_app.schema.judge import accepts
from elicit_app.schema.options import humanize
from elicit_app.schema.secrets import MASK


@work.on_an_answer()
def chosen(field: Field, value: Any) -> Option | None:
    """The option that `value` came from."""
    if isinstance(value, dict | list):
        work.spend(2 + len(repr(value)) * 0.2)
    if fixed := field.by_value.get(identity(value)):
        return fixed
    work.spend(3 + len(field.options) * 0.05)
    fitting = [option for option in field.options if option.field and accepts(option.field.schema, value)]
    if not isinstance(value, dict):
        fitting.sort(key=lambda option: _file_rank(option.field, value))
        # Text that may have been a secret is taken for one.
        fitting.sort(key=lambda option: not (option.field and option.field.is_secret))
    # An object fits a branch that merely tolerates its keys, so prefer one that asks for them.
    return next((option for option in fitting if _asks_for(option, value)), fitting[0] if fitting else None)


def _file_rank(field: Field | None, value: Any) -> int:
    """The judge takes any text for a file, so its form has to tell it from the text of another option."""
    if not (field and field.kind in ("file", "files")):
        return 0
    values = value if isinstance(value, list) else [value]
    return -1 if all(files.is_well_formed((field.item or field).format, one) for one in values) else 1


def _asks_for(option: Option, value: Any) -> bool:
    if not (option.field and option.field.kind == "group" and isinstance(value, dict)):
        return True
    return value.keys() <= option.field.keys


@work.on_an_answer(instead=lambda form, content: [])
def picks(form: Field, content: JSONObject) -> list[tuple[Field, Option]]:
    """A form's top-level choices, each with an option that was picked in it."""
    found = []
    for _, field, value in parts(form, content) if form.kind == "group" else ():
        if field.kind in ("choice", "multi") and value is not BLANK:
            values = value if field.kind == "multi" and isinstance(value, list) else [value]
            work.spend(len(values) * 2)
            found += [(field, option) for one in values if (option := chosen(field, one))]
    return found


@work.on_an_answer()
def picked_options(form: Field, content: JSONObject) -> list[Option]:
    return [option for _, option in picks(form, content)]


@work.on_an_answer()
def parts(field: Field, value: Any) -> list[tuple[str | int, Field, Any]]:
    """Each key or position in `value`, with its field and its value. A group's blank fields count too."""
    held = len(value) if isinstance(value, dict | list) else 0
    work.spend(2 + (held + (0 if field.item else len(field.children))) * 3)
    if field.kind == "group" and isinstance(value, dict):
        return list(_properties(field, value))
    if field.kind == "map" and isinstance(value, dict):
        return [(key, _entry(field, key), inner) for key, inner in value.items()]
    if field.kind == "tuple" and isinstance(value, list):
        fixed = [child for child in field.children if not child.merges]
        rest = field.children[-1].item if len(fixed) < len(field.children) else None
        return [
            (n, fixed[n] if n < len(fixed) else rest or _unknown(field, n), inner)
            for n, inner in enumerate(value)
        ]
    if field.kind == "multi" and isinstance(value, list) and field.opening:
        pick = replace(field, kind="choice")
        return [(n, pick, inner) for n, inner in enumerate(value)]
    if field.item and isinstance(value, list):
        return [(n, field.item, inner) for n, inner in enumerate(value)]
    return []


def _properties(group: Field, content: JSONObject) -> Iterator[tuple[str, Field, Any]]:
    children = group.conditions.fields_for(content) if group.conditions else group.children
    known = {child.key: child for child in children if not child.merges}
    yield from ((key, child, content.get(key, BLANK)) for key, child in known.items())
    if content.keys() <= known.keys():
        return
    # The API takes any valid answer, also one with a field that the card would have hidden.
    hidden = [*group.children, *(group.conditions.possible if group.conditions else ())]
    named = {child.key: child for child in hidden if not child.merges}
    more = next((child for child in children if child.merges), None)
    for key in (key for key in content if key not in known):
        work.spend(20)
        found = named.get(key) or (_entry(more, key) if more else _unknown(group, key))
        yield key, replace(found, initial=BLANK), content[key]


def _entry(entries: Field, key: str) -> Field:
    if not entries.item:
        return _unknown(entries, key)
    work.spend(8 + len(entries.item.children[1].options) * 0.5)
    return replace(entries.item.children[1], label=key, path=(*entries.path, key))


def _unknown(holder: Field, key: str | int) -> Field:
    return Field("json", "", (*holder.path, key), humanize(str(key)), {}, is_secret=holder.is_secret)


def opened(field: Field, value: Any) -> Field:
    """The field that gave this value: the one under its option, if it has one."""
    option = chosen(field, value) if field.kind == "choice" and value is not BLANK else None
    return option.field if option and option.field else field


def secret_paths(field: Field, value: Any, path: Path = ()) -> Iterator[Path]:
    if not (path or field.has_secret):
        return
    holders = [opened(field, value)]
    if field.kind == "choice" and not chosen(field, value):
        # A value that is not valid may have been meant for any option.
        holders += field.opening
    if any(holder.is_secret for holder in holders):
        yield path
        return
    for holder in holders:
        for key, inner, one in parts(holder, value):
            if one is not BLANK:
                yield from secret_paths(inner, one, (*path, key))


def file_values(field: Field, value: Any, path: Path = ()) -> Iterator[tuple[Path, Field, str]]:
    """The text in each file field, in the form's order."""
    if not (path or field.has_files):
        return
    holder = opened(field.read_only or field, value)
    holder = holder.undrawn or holder
    if holder.kind == "file" and isinstance(value, str):
        yield path, holder, value
    for key, inner, one in parts(holder, value):
        if one is not BLANK:
            yield from file_values(inner, one, (*path, key))


@work.on_an_answer()
def file_ids(form: Field, content: JSONObject) -> list[tuple[Path, str]]:
    """The stored files that an answer names, each with its place. One file can be in two."""
    found = file_values(form, content)
    return [
        (path, text) for path, field, text in found if field.format == files.FILE_ID and files.is_id(text)
    ]


def _all_masked(form: Field, content: JSONObject) -> Any:
    return MASK if form.has_secret else without_data(form, content)


def without_data(field: Field, shown: Any) -> Any:
    return files.abridged(shown) if field.has_files else shown


@work.on_an_answer(instead=_all_masked)
def masked(form: Field, content: JSONObject) -> Any:
    """For showing an answer as JSON."""
    secrets = set(secret_paths(form, content))

    def mask(value: Any, path: Path) -> Any:
        if path in secrets:
            return MASK
        if isinstance(value, dict):
            return {key: mask(inner, (*path, key)) for key, inner in value.items()}
        if isinstance(value, list):
            return [mask(inner, (*path, n)) for n, inner in enumerate(value)]
        return value

    return without_data(form, mask(content, ()) if secrets else content)


def altered(form: Field, content: JSONObject) -> Iterable[tuple[Path, Field]]:
    """The read-only fields that `content` does not leave as they are."""
    return _altered(form, content) if form.has_read_only else ()


def _altered(field: Field, value: Any, path: Path = ()) -> Iterator[tuple[Path, Field]]:
    if field.read_only and value is not BLANK and not same(value, field.schema.get("const", BLANK)):
        yield path, field
    field = field.undrawn or field
    if field.item and isinstance(value, list | dict):
        yield from _altered_rows(field, value, path)
        return
    for key, inner, one in parts(opened(field, value), value):
        yield from _altered(inner, one, (*path, key))


def _altered_rows(field: Field, value: list[Any] | JSONObject, path: Path) -> Iterator[tuple[Path, Field]]:
    """Rows can move, so each must be a new one, or any one of those that were prefilled."""
    cells = [cell for row in (field, *field.children) for cell in row.walk()]
    work.spend(len(cells) * 2)
    if not any(cell.read_only for cell in cells):
        return
    starts = [row.children[1] if field.kind == "map" else row for row in field.children]
    keys = sorted({cell.key for row in starts for cell in row.children if cell.read_only})
    alike = defaultdict(list)
    for row in starts:
        given = {cell.key: cell.initial for cell in row.children if cell.initial is not BLANK}
        alike[_identity(given, keys)].append(row)
    for key, blank, one in parts(field, value):
        if all(any(_altered(start, one)) for start in alike[_identity(one, keys)]):
            yield from _altered(blank, one, (*path, key))


def _identity(row: Any, keys: list[str]) -> str:
    """Its read-only cells, which say which of the prefilled rows it can be."""
    return dumps([row.get(key) for key in keys] if isinstance(row, dict) else [None] * len(keys))
