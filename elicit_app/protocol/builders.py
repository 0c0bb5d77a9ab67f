"""Builders of the question shapes in docs/forms.md. Each gives plain JSON Schema, yours to change.

`form`, `confirmation` and `command` give a whole schema. The others give one field or one option.
Wherever options are taken, a bare value stands for `option(value)`.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal

from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid

__all__ = [
    "assumptions",
    "checkbox",
    "choice",
    "command",
    "confirmation",
    "end_turn",
    "file",
    "form",
    "hinted",
    "multi",
    "new_session",
    "note",
    "number",
    "option",
    "progress",
    "ranking",
    "text",
    "triage",
]

# A label, or `{"label", "detail"?}` with `severity` (a consequence), `status` (progress), or `id`, `tag`
# and `recommended` (a row of a triage or an assumption review).
Item = str | Mapping[str, Any]


def hinted(schema: JSONObject, **hints: Any) -> JSONObject:
    """A copy of `schema` with these `x-elicit` keys added. Those that are `None` are left out."""
    merged = {**schema.get("x-elicit", {}), **_given(**hints)}
    return {**schema, "x-elicit": merged} if merged else dict(schema)


def form(
    fields: Mapping[str, JSONObject],
    *,
    optional: Collection[str] = (),
    context: str | None = None,
    diff: str | None = None,
    consequences: Iterable[Item] = (),
    compact: bool | None = None,
    source: str | None = None,
) -> JSONObject:
    """Every field is required, except notes, displays and those named in `optional`."""
    if unknown := [name for name in optional if name not in fields]:
        raise Invalid.field("optional", f"There is no field named {unknown[0]!r}.")
    required = [
        name
        for name, field in fields.items()
        if name not in optional and "when" not in field.get("x-elicit", {}) and field.get("type") != "null"
    ]
    schema = {"type": "object", "properties": dict(fields), **_given(required=required or None)}
    listed = _records(consequences) or None
    return hinted(schema, context=context, diff=diff, consequences=listed, compact=compact, source=source)


def confirmation(
    *, context: str | None = None, diff: str | None = None, consequences: Iterable[Item] = ()
) -> JSONObject:
    """No fields: the Confirm button is the consent."""
    return form({}, context=context, diff=diff, consequences=consequences)


def command(line: str, *, context: str | None = None, consequences: Iterable[Item] = ()) -> JSONObject:
    """A command shown verbatim. Confirming takes "I understand", then "Run"."""
    return hinted(confirmation(context=context, consequences=consequences), command=line)


def text(title: str | None = None, *, multiline: bool = False, **keywords: Any) -> JSONObject:
    """`keywords` are JSON Schema's own, such as `description`, `default` and `format`."""
    field = {"type": "string", **_given(title=title, **keywords)}
    return hinted(field, widget="textarea" if multiline else None)


def number(title: str | None = None, *, whole: bool = False, **keywords: Any) -> JSONObject:
    return {"type": "integer" if whole else "number", **_given(title=title, **keywords)}


def checkbox(title: str | None = None, **keywords: Any) -> JSONObject:
    return {"type": "boolean", **_given(title=title, **keywords)}


def file(
    title: str | None = None, *, accept: str | None = None, multiple: bool = False, **keywords: Any
) -> JSONObject:
    """A file picker, whose answer is a stored file's id. `accept` is a media type, such as `image/*`.

    With `multiple`, the answer is a list, and `keywords` are the list's.
    """
    one = text(format="file-id", contentMediaType=accept)
    field = {"type": "array", "items": one, "minItems": 1} if multiple else one
    return field | _given(title=title, **keywords)


def note(field: str, value: Any, title: str = "Note", **keywords: Any) -> JSONObject:
    """Optional text that appears under the option `value` of `field` once that is picked."""
    return hinted(text(title, **keywords), when={"field": field, "value": value})


def option(
    value: Any,
    label: str | None = None,
    *,
    description: str | None = None,
    preview: str | None = None,
    tradeoff: str | None = None,
    endorsed_by: Iterable[str] = (),
) -> JSONObject:
    shown = {"const": value, **_given(title=label, description=description)}
    return hinted(shown, preview=preview, tradeoff=tradeoff, endorsed_by=list(endorsed_by) or None)


def end_turn(value: Any, label: str | None = None, **details: Any) -> JSONObject:
    """An option that tells the agent to stop. `details` are those of `option`."""
    return hinted(option(value, label, **details), action="end_turn")


def new_session(value: Any, label: str | None = None, *, prefill: str, **details: Any) -> JSONObject:
    """An option that queues `prefill` as the person's next message."""
    return hinted(option(value, label, **details), action="new_session", prefill=prefill)


def choice(
    options: Iterable[Any],
    title: str | None = None,
    *,
    other: bool | str = False,
    recommended: Any = None,
    rationale: str | None = None,
    position: Any = None,
    widget: Literal["buttons"] | None = None,
    **keywords: Any,
) -> JSONObject:
    """One pick. `other` adds "type your own", under that label if it is text.

    `recommended` makes it a decision, `position` a pushback, and options with `endorsed_by` a deliberation.
    """
    field = {**_given(title=title, **keywords), **_alternatives(options, other)}
    return hinted(field, recommended=recommended, rationale=rationale, position=position, widget=widget)


def multi(
    options: Iterable[Any], title: str | None = None, *, other: bool | str = False, **keywords: Any
) -> JSONObject:
    """Any number of picks. `minItems=1` asks for at least one."""
    items = _alternatives(options, other)
    return {"type": "array", **_given(title=title, **keywords), "items": items, "uniqueItems": True}


def ranking(
    options: Iterable[Any],
    title: str | None = None,
    *,
    top: int | None = None,
    recommended: Iterable[Any] = (),
    **keywords: Any,
) -> JSONObject:
    """The options in order, or the `top` few. `recommended` is the starting order."""
    options = list(options)
    count = len(options) if top is None else min(top, len(options))
    field = multi(options, title, minItems=count, maxItems=count, **keywords)
    return hinted(field, widget="ranking", recommended=list(recommended) or None)


def progress(
    items: Iterable[Item], title: str | None = None, *, options: Iterable[Any] | None = None, **keywords: Any
) -> JSONObject:
    """A status report whose blocked items (or `options`) are the picker. With none, it only displays."""
    records = _records(items)
    blocked = [record["label"] for record in records if record.get("status") == "blocked"]
    picks = blocked if options is None else list(options)
    field = choice(picks, title, **keywords) if picks else {"type": "null", **_given(title=title, **keywords)}
    return hinted(field, progress=records)


def triage(
    items: Iterable[Item], dispositions: Iterable[Any], title: str | None = None, **keywords: Any
) -> JSONObject:
    """One of `dispositions` for each item. The answer maps each item's `id`, else its label, to that."""
    dispositions = list(dispositions)
    rows: JSONObject = {}
    for item in _records(items):
        if (key := item.get("id") or item["label"]) in rows:
            raise Invalid.field("items", f"Two items are named {key!r}. Give each its own id.")
        details: JSONObject = {"description": item.get("detail"), "recommended": item.get("recommended")}
        rows[key] = hinted(
            choice(dispositions, item["label"], widget="buttons", **details), tag=item.get("tag")
        )
    return {**form(rows), **_given(title=title, **keywords), "additionalProperties": False}


def assumptions(items: Iterable[Item], title: str | None = None, **keywords: Any) -> JSONObject:
    """A triage whose rulings are `"accept"`, `"reject"` and `{"edit": text}`."""
    edit = {**form({"edit": text("Correction", minLength=1)}), "title": "Edit", "additionalProperties": False}
    return triage(items, [option("accept", "Accept"), option("reject", "Reject"), edit], title, **keywords)


def _alternatives(options: Iterable[Any], other: bool | str) -> JSONObject:
    if isinstance(options, str | bytes | Mapping):
        raise Invalid.field("options", "Give a list of options.")
    branches = [one if isinstance(one, dict) else option(one) for one in options]
    if other:
        return {"anyOf": [*branches, text("Something else" if other is True else other, minLength=1)]}
    # Strings say so, since clients that read only MCP's subset of JSON Schema need the type.
    is_text = all(isinstance(branch.get("const"), str) for branch in branches)
    return {**({"type": "string"} if is_text else {}), "oneOf": branches}


def _records(items: Iterable[Item]) -> list[JSONObject]:
    return [{"label": item} if isinstance(item, str) else _given(**item) for item in items]


def _given(**values: Any) -> JSONObject:
    return {name: value for name, value in values.items() if value is not None}
