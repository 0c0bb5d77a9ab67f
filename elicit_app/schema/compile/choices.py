"""Fields that offer options."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.protocol.jsontext import dumps
from elicit_app.schema import work
from elicit_app.schema.compile import defaults
from elicit_app.schema.compile.slots import Slot
from elicit_app.schema.fields import BLANK, Field, Option, identity
from elicit_app.schema.options import branch_label, humanize, is_null

# No option has this value.
_NOTHING = object()


def choice(slot: Slot, branches: list[JSONObject]) -> Field:
    options, is_shown = options_of(slot, branches, [] if slot.initial is BLANK else [slot.initial])
    return slot.field("choice", options=options, initial=slot.initial if is_shown else BLANK)


def ranking(slot: Slot, options: list[Option]) -> Field:
    start = _hints(slot).get("recommended", []) if slot.initial is BLANK else slot.initial
    start = start if isinstance(start, list) else []
    places = {identity(value): place for place, value in reversed(list(enumerate(start)))}
    options.sort(key=lambda option: places.get(identity(option.value), len(start)))
    return slot.field("ranking", options=options)


def options_of(slot: Slot, branches: list[JSONObject], values: list[Any]) -> tuple[list[Option], bool]:
    """The options with `values` picked, and whether they could show all of `values`."""
    if slot.source.has_notes or not all("const" in branch for branch in branches):
        return _options_of(slot, branches, values)
    # Every row has the same options. The schema is kept beside them, so its id is not used again.
    key = (_options_of, id(slot.schema), repr(values))
    (options, is_complete), _ = work.once(key, lambda: (_options_of(slot, branches, values), slot.schema))
    work.spend(len(options) * 0.2)
    return list(options), is_complete


def _options_of(slot: Slot, branches: list[JSONObject], values: list[Any]) -> tuple[list[Option], bool]:
    work.spend(len(branches) * (12 if slot.source.is_live else 7) + len(values))
    options = list(map(_option, branches))
    _tell_apart(options, branches)
    hints = _hints(slot)
    recommended = hints.get("recommended", _NOTHING)
    is_several = slot.schema.get("type") == "array" and hints.get("widget") != "ranking"
    recommended = recommended if is_several and isinstance(recommended, list) else [recommended]
    advised, own_position = set(map(identity, recommended)), identity(hints.get("position", _NOTHING))
    unplaced = Counter(map(identity, values))
    for position, option in enumerate(options):
        option.index = slot.source.number(position, [option.label] if option.value is BLANK else option.value)
        value = identity(option.value)
        option.recommended = value in advised
        option.is_position = value == own_position
        option.picked = _count_off(unplaced, value)
    left = [value for value in values if _count_off(unplaced, identity(value))]
    opening = [
        (option, branch) for option, branch in zip(options, branches, strict=True) if option.value is BLANK
    ]
    given = _share_out(left, [branch for _, branch in opening])
    for (option, branch), value in zip(opening, given, strict=True):
        option.picked = value is not BLANK
        own = {key: inner for key, inner in branch.items() if key not in ("description", "x-elicit")}
        option.field = slot.inner(f"o{option.index}", own, label=option.label, initial=value).draw()
    options.sort(key=lambda option: not option.recommended or hints.get("widget") == "buttons")
    return options, not left


def _hints(slot: Slot) -> JSONObject:
    return dict(slot.schema.get("x-elicit", {}))


def _option(branch: JSONObject) -> Option:
    value = branch.get("const", None if is_null(branch) else BLANK)
    return Option(
        branch_label(branch), value, str(branch.get("description", "")), dict(branch.get("x-elicit", {}))
    )


def _count_off(counts: Counter[Hashable], value: Hashable) -> bool:
    if not counts.get(value):
        return False
    counts[value] -= 1
    return True


def _take(values: list[Any], is_wanted: Callable[..., bool]) -> Any:
    found = next((n for n, value in enumerate(values) if is_wanted(value)), None)
    return BLANK if found is None else values.pop(found)


def _share_out(values: list[Any], branches: list[JSONObject]) -> list[Any]:
    """Takes from `values` the one that each branch starts with. The surest match is tried first."""
    given = [BLANK] * len(branches)
    for matches in (_asks_for, defaults.takes, _lacks_only_answers):
        for n, branch in enumerate(branches):
            if given[n] is BLANK:
                given[n] = _take(values, lambda value, test=matches, one=branch: test(one, value))
    return given


def _asks_for(branch: JSONObject, value: Any) -> bool:
    """An object also fits a branch that merely tolerates its keys."""
    work.spend(1)
    is_asked = not isinstance(value, dict) or value.keys() <= branch.get("properties", {}).keys()
    return is_asked and defaults.takes(branch, value)


def _lacks_only_answers(branch: JSONObject, value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and _asks_for({**branch, "required": []}, value)


def _marks(branch: JSONObject) -> list[tuple[str, str]]:
    """The properties that an object, or each object in a list, has or requires."""
    holder = branch["items"] if isinstance(branch.get("items"), dict) else branch
    return [(how, key) for how in ("properties", "required") for key in holder.get(how, ())]


def _tell_apart(options: list[Option], branches: list[JSONObject]) -> None:
    """An untitled branch is named for what it alone has. Any label that is still shared gets its value."""
    if len({" ".join(option.label.split()) for option in options}) == len(options):
        return
    marks = Counter(mark for branch in branches for mark in _marks(branch))
    labels = Counter(option.label for option in options)
    for position, (option, branch) in enumerate(zip(options, branches, strict=True), 1):
        if option.value is BLANK and labels[option.label] > 1 and "title" not in branch:
            own = list(dict.fromkeys(humanize(key) for how, key in _marks(branch) if marks[how, key] == 1))
            named = f"{'List: ' if 'items' in branch else ''}{', '.join(own[:3])}"
            option.label = named if own else f"{option.label} ({branch.get('format') or position})"
    labels = Counter(" ".join(option.label.split()) for option in options)
    for position, option in enumerate(options, 1):
        if labels[label := " ".join(option.label.split())] > 1:
            option.shared_label = label
            option.label = f"{label} ({position if option.value is BLANK else dumps(option.value)})"
