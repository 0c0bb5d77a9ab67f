"""Fields for arrays."""

from dataclasses import replace
from typing import Any

from elicit_app.schema.compile import choices, rows
from elicit_app.schema.compile.objects import is_switched
from elicit_app.schema.compile.slots import Slot
from elicit_app.schema.fields import BLANK, Field
from elicit_app.schema.options import alternatives, has_shape


def of_array(slot: Slot) -> Field:
    items = slot.schema.get("items")
    values = [] if slot.initial is BLANK else slot.initial
    if "prefixItems" in slot.schema:
        return _tuple(slot, values)
    if not isinstance(items, dict):
        return slot.field("json")
    branches = alternatives(items) or []
    open_ended = [branch for branch in branches if "const" not in branch]
    if len(open_ended) < len(branches) and all(branch.get("type") == "string" for branch in open_ended):
        options, is_complete = choices.options_of(slot, branches, values)
        if slot.schema.get("x-elicit", {}).get("widget") == "ranking" and not open_ended:
            return choices.ranking(slot, options)
        # Checkboxes cannot show one option twice.
        if is_complete:
            return slot.field("multi", options=options)
    return rows.of_rows(slot, "rows", items, values)


def _tuple(slot: Slot, values: list[Any]) -> Field:
    schema = slot.schema
    positions = schema["prefixItems"][: schema.get("maxItems")]
    children = [
        slot.inner(
            str(position),
            inner,
            path=(*slot.path, position),
            label=f"{slot.label} {position + 1}",
            required=position < schema.get("minItems", 0),
            initial=values[position] if position < len(values) else BLANK,
        ).draw()
        for position, inner in enumerate(positions)
    ]
    rest = values[len(positions) :]
    has_room = schema.get("maxItems") != len(positions)
    if rest or (has_room and has_shape(schema.get("items"))):
        more = {"type": "array", "items": schema.get("items", {})}
        tail = slot.inner("more", more, label="More entries", required=False, initial=rest or BLANK)
        children.append(replace(tail.draw(), merges=True))
    field = slot.field("tuple", children=children)
    field.switched = is_switched(field)
    return field
