"""Which HTML controls take a field's answer. What the field says comes from its `Input`."""

from dataclasses import dataclass
from typing import Any, Protocol

from django.forms.utils import flatatt
from django.utils.safestring import SafeString

from elicit_app.cards.parts import Choice, Code, Input, Note, Part
from elicit_app.schema import controls
from elicit_app.schema.fields import BLANK, Field, shape_of
from elicit_app.schema.reading import starting_fields
from elicit_app.schema.typed import times

_FRAMES = {
    **{"boolean": "boolean", "const": "const", "file": "file", "files": "file"},
    **dict.fromkeys(("text", "number", "json"), "typed"),
}
_SHARED_CONTROLS = {"multi": "choice", "map": "rows", "tuple": "group"}
_INPUT_MODES = {"email": "email", "uri": "url"}
_PICKERS = {"date": "date", "date-time": "datetime-local", "time": "time"}
_FEW_CHOICES = 12
_DIGITS = 9


def frame_template(field: Field) -> str:
    return f"elicit/fields/{_FRAMES.get(field.kind, 'fieldset')}.html"


def controls_template(field: Field) -> str:
    """What goes inside its fieldset."""
    name = "table" if field.is_table else _SHARED_CONTROLS.get(field.kind, field.kind)
    return f"elicit/fields/{name}.html"


def fieldset_classes(field: Field) -> str:
    return f"{field.kind} buttons" if field.hints.get("widget") == "buttons" else field.kind


def field_attributes(described: Input) -> SafeString:
    """What the page's scripts know a field by."""
    field = described.control
    data = {
        "path": field.dotted,
        "label": described.label,
        "name": field.name,
        "version": field.version if field.is_live else None,
        "controls": field.controls_version if field.is_live and field.kind != "boolean" else None,
        "secret": field.is_secret,
        "numeric": field.is_numeric,
    }
    return flatatt({f"data-{name}": value for name, value in data.items()})


def group_attributes(group: Field | None) -> SafeString:
    """Where conditions decide a group's fields, the page has to say which it has drawn."""
    if not (group and group.conditions):
        return flatatt({})
    return flatatt({"data-group": group.name, "data-shape": shape_of(starting_fields(group))})


def is_included(field: Field) -> bool:
    return field.initial not in (BLANK, None)


def is_textarea(field: Field) -> bool:
    """Free text may run to several lines, though it starts as one."""
    is_free = field.kind == "text" and not (field.format or field.is_secret or "pattern" in field.schema)
    return is_free or _is_long(field)


def placeholder(field: Field) -> str:
    """A blank optional field is left out, and the asker's program may then use its default."""
    if not field.has_default or field.required or field.nullable:
        return ""
    return f"Left blank, the agent may use: {'its default' if field.is_secret else controls.text_of(field)}"


def box_attributes(field: Field) -> SafeString:
    attributes: dict[str, Any] = {"aria-required": "true"} if field.needs_input else {}
    attributes["placeholder"] = placeholder(field) or None
    if not is_textarea(field):
        return flatatt({**attributes, **_one_line(field, controls.text_of(field))})
    attributes["dir"] = "ltr" if field.kind == "json" else "auto"
    if not _is_long(field):
        return flatatt({**attributes, "rows": 1, "data-enter-sends": True})
    classes = {"long": True, "code": field.kind == "json", "masked": field.is_secret}
    attributes["class"] = " ".join(name for name, applies in classes.items() if applies)
    is_prose = field.kind == "text" and not field.is_secret
    return flatatt({**attributes, "rows": 3, "spellcheck": None if is_prose else "false"})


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
    if field.is_secret:
        # Otherwise a password manager offers the person's own password.
        return {"type": "password", "class": field.kind, "autocomplete": "new-password", "value": text}
    picker = _PICKERS.get(field.format) if field.kind == "text" else None
    if picker == "date":
        return {"type": picker, "value": text}
    if picker and (not text or times.rfc_spellings(text, field.format)):
        # A script turns it into the browser's own time.
        return {"type": picker, "data-time": text, **({"step": "1"} if picker == "time" else {})}
    return {
        "type": "text",
        "class": field.kind,
        "dir": "auto",
        "inputmode": _input_mode(field),
        "value": text,
    }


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
    name: str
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
        return [
            part for part in self.choice.parts if not isinstance(part, Note) and part not in self.prefills
        ]

    @property
    def has_follow_up(self) -> bool:
        return bool(self.choice.opens) or self.choice.action == "new_session"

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
        OptionControl(choice, box, field.name, place if place <= digits else 0, is_one_pick)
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
