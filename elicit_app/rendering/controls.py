"""Which HTML controls take a field's answer. What the field says comes from its `Input`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from django.forms.utils import flatatt
from django.utils.safestring import SafeString

from elicit_app.cards.parts import Choice, Code, Input, Note, Part
from elicit_app.protocol import jsontext
from elicit_app.schema import controls, jsonform
from elicit_app.schema.fields import BLANK, Field

_FRAMES = {"boolean": "boolean", "const": "const", "text": "typed", "number": "typed", "json": "typed"}
_SHARED_CONTROLS = {"multi": "choice", "map": "rows"}
_INPUT_MODES = {"email": "email", "uri": "url"}
_FEW_CHOICES = 12
_DIGITS = 9


def frame_template(field: Field) -> str:
    return f"elicit/fields/{_FRAMES.get(field.kind, 'fieldset')}.html"


def controls_template(field: Field) -> str:
    """What goes inside its fieldset."""
    return f"elicit/fields/{_SHARED_CONTROLS.get(field.kind, field.kind)}.html"


def fieldset_classes(field: Field) -> str:
    return f"{field.kind} buttons" if field.hints.get("widget") == "buttons" else field.kind


def has_initial(field: Field) -> bool:
    return field.initial is not BLANK


def is_clearable(field: Field) -> bool:
    """Not a choice whose default would come back in the asker's program."""
    return field.kind == "choice" and not field.needs_input and (field.nullable or not field.has_default)


def is_textarea(field: Field) -> bool:
    """Free text may run to several lines, though it starts as one."""
    return _is_long(field) or (field.kind == "text" and not (field.format or "pattern" in field.schema))


def box_attributes(field: Field) -> SafeString:
    attributes: dict[str, Any] = {"aria-required": "true"} if field.needs_input else {}
    # A blank optional field is left out, and the asker's program may then use its default.
    if field.has_default and not (field.required or field.nullable):
        attributes["placeholder"] = f"Left blank, the agent may use: {controls.text_of(field)}"
    if field.kind == "json":
        return flatatt({**attributes, "rows": 3, "class": "long code", "spellcheck": "false"})
    if _is_long(field):
        return flatatt({**attributes, "rows": 3, "class": "long"})
    if is_textarea(field):
        return flatatt({**attributes, "rows": 1, "data-enter-sends": True})
    return flatatt({**attributes, "class": field.kind, **_one_line(field, controls.text_of(field))})


def entry_attributes(field: Field) -> list[SafeString]:
    """A list's starting rows, or one blank row."""
    assert field.item
    rows = [_one_line(row, controls.text_of(row)) for row in field.children]
    return list(map(flatatt, rows or [_one_line(field.item, "")]))


def _is_long(field: Field) -> bool:
    if field.kind != "text":
        return field.kind == "json"
    is_asked_for = field.hints.get("widget") == "textarea" or field.schema.get("maxLength", 0) > 300
    return is_asked_for or bool({"\n", "\r"} & set(controls.text_of(field)))


def _one_line(field: Field, text: str) -> dict[str, str]:
    """Numbers and addresses are plain text inputs: a browser would silently drop what it cannot read."""
    picker = jsonform.date_input_type(field)
    if picker == "datetime-local":
        # A script turns it into the browser's own time.
        return {"type": picker, "data-instant": text}
    if picker:
        return {"type": picker, "value": text}
    return {"type": "text", "inputmode": _input_mode(field), "value": text}


def _input_mode(field: Field) -> str:
    # A phone's number pads have no minus sign.
    if field.kind == "number" and field.schema.get("minimum", -1) >= 0:
        return "numeric" if field.schema.get("type") == "integer" else "decimal"
    return _INPUT_MODES.get(field.format, "text")


class Shortcuts(Protocol):
    """The quick ways to answer that a page offers."""

    @property
    def subject(self) -> Field | None: ...
    @property
    def is_one_pick(self) -> bool: ...


@dataclass(frozen=True)
class OptionControl:
    choice: Choice
    type: str
    # The key that picks it, or 0.
    digit: int
    is_one_pick: bool

    @property
    def notes(self) -> list[Part]:
        """These go inside its label."""
        return [part for part in self.choice.parts if isinstance(part, Note)]

    @property
    def prefills(self) -> list[Part]:
        """These show once it is picked."""
        return [part for part in self.choice.parts if isinstance(part, Code) and part.role == "prefill"]

    @property
    def blocks(self) -> list[Part]:
        elsewhere = self.notes + self.prefills
        return [part for part in self.choice.parts if part not in elsewhere]

    @property
    def has_follow_up(self) -> bool:
        return bool(self.choice.opens or self.prefills)

    @property
    def sends_at_once(self) -> bool:
        return self.is_one_pick and not self.has_follow_up


def option_controls(described: Input, page: Shortcuts | None) -> list[OptionControl]:
    field = described.control
    is_subject = page is not None and page.subject is field
    is_one_pick = page is not None and is_subject and page.is_one_pick
    digits = _DIGITS if is_subject and not field.is_numeric else 0
    box = "checkbox" if field.kind == "multi" else "radio"
    return [
        OptionControl(choice, box, place if place <= digits else 0, is_one_pick)
        for place, choice in enumerate(described.choices, 1)
    ]


def has_many_choices(described: Input) -> bool:
    return len(described.choices) > _FEW_CHOICES


def options_classes(described: Input) -> str:
    classes = {
        "options": True,
        "many": has_many_choices(described),
        "sides": "position" in described.control.hints,
    }
    return " ".join(name for name, applies in classes.items() if applies)


def table_schema(field: Field) -> str:
    return jsontext.dumps({**jsonform.widget_schema(field), "title": "", "default": []})


def table_data(field: Field) -> str:
    return jsontext.dumps(controls.table_data(field))


def beyond_the_table(described: Input) -> list[Input]:
    """The columns that django-jsonform cannot draw whole: fixed values, and options with descriptions."""
    return [
        column
        for column in _columns(described)
        if column.control.kind == "const" or any(choice.parts for choice in column.choices)
    ]


def _columns(described: Input) -> Iterator[Input]:
    for column in described.inputs:
        yield column
        yield from _columns(column)
