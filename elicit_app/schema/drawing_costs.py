"""The steps that a compiled field takes to describe and draw, which each view of its card pays again."""

from elicit_app.protocol import JSONObject
from elicit_app.schema import conditions, summary, work
from elicit_app.schema.fields import Field, Option
from elicit_app.schema.reading import starting_fields

_FIELD = 350
_PLAIN_OPTION = 25
_RICH_OPTION = 60
# A note, a block of code, an item or a box of a list.
_PART = 60
_CELL = 15
_CHARACTER = 0.1
# Longer JSON is shown without indents, which is quick.
_INDENTED = 50_000
# Markdown, and the lines of a diff, cost more than other text.
_HINT_CHARACTERS = {"context": 2, "diff": 0.5}


def steps(field: Field) -> float:
    """It also settles the starting fields of each group, so that no view has to."""
    said = (
        len(field.label)
        + len(field.description)
        + len(field.dotted)
        + len(str(field.schema.get("pattern", "")))
    )
    total = _FIELD + said * _CHARACTER + sum(_option(option, field) for option in field.options)
    # The top level's own hints are bounded as any other text of the question is.
    total += _hints(field.hints if field.path else {**field.hints, "context": "", "diff": ""})
    if field.kind == "json" or (field.is_live and field.kind not in ("group", "tuple")):
        size = _size(field.schema)
        total += size * 0.03 + (min(size, _INDENTED) + size * _CHARACTER if field.kind == "json" else 0)
    if field.has_default and field.kind not in ("group", "tuple"):
        total += len(summary.describe(field, field.initial)) * _CHARACTER * 4
    total += _settling(field)
    if total > work.limits.form_steps:
        return total
    inner = [*field.opening, *filter(None, [field.item])]
    if field.kind == "list" or field.is_table:
        box = _PART + len(field.label) * _CHARACTER
        total += sum(len(row.children) * _CELL if field.is_table else box for row in field.children)
    else:
        inner += starting_fields(field)
    if field.conditions:
        inner += field.conditions.possible
    work.spend(5 + len(field.options))
    return total + sum(map(steps, inner))


@work.once_each
def _size(schema: JSONObject) -> int:
    return len(repr(schema))


def _settling(group: Field) -> float:
    """An answer that goes down a chain of rules tries every rule at each link."""
    return conditions.longest_chain(group.schema) * group.conditions.rounds * 110 if group.conditions else 0


def _option(option: Option, field: Field) -> float:
    is_rich = option.description or option.hints or option.field or field.kind == "ranking"
    own = _RICH_OPTION + _hints(option.hints) if is_rich else _PLAIN_OPTION
    return own + (len(option.label) + len(option.description)) * _CHARACTER


def _hints(hints: JSONObject) -> float:
    return sum(
        _PART * (len(value) if key in ("progress", "consequences") else 1)
        + len(str(value)) * _HINT_CHARACTERS.get(key, _CHARACTER)
        for key, value in hints.items()
    )
