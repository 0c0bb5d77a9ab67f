"""Stored forms: check them, and cast them into questions."""

from typing import Any

from elicit_app import dialects
from elicit_app.core.question import Question
from elicit_app.models import Template
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid
from elicit_app.schema import template as slotted


def find(name: Any) -> Template:
    if isinstance(name, str) and (found := Template.objects.filter(name=name).first()):
        return found
    names = ", ".join(Template.objects.values_list("name", flat=True)[:50]) or "none yet"
    raise Invalid.field("template", f"There is no template named {name!r}. The templates are: {names}.")


def find_attune(name: Any) -> Template:
    template = find(name)
    if template.format != Template.Format.ATTUNE:
        how = "Ask it with POST /elicitations, or ask_user"
        raise Invalid.field("template", f"'{name}' is a JSON Schema, not an attune form. {how}.")
    return template


def fill(template: Template, slots: Any) -> JSONObject:
    """The template's `message` and `form`, with their slots filled."""
    return dict(slotted.cast(_body(template), template.slots, slots))


def cast(
    template: Template, slots: Any, *, addition: str = "", parameters: JSONObject | None = None
) -> Question:
    """The asker's `addition` follows the template's message, which says what is approved.

    `parameters` are the rest of a call in the template's dialect.
    """
    filled = fill(template, slots)
    if template.format == Template.Format.ELICIT:
        question = Question(filled["message"], filled["form"])
    else:
        question = Question(
            **dialects.question(template.format, {**(parameters or {}), "form": filled["form"]})
        )
    if addition.strip() not in ("", question.message.strip()):
        question.message = f"{question.message}\n\n{addition}".strip()
    question.template = template.name
    question.danger = question.danger or template.danger
    return question


def check(template: Template) -> Question:
    """The question that its example slots give. Raises `Invalid` if the template could not be asked."""
    if problems := slotted.definition_problems(_body(template), template.slots, template.example_slots):
        raise Invalid(problems)
    question = cast(template, template.example_slots)
    question.check()
    return question


def _body(template: Template) -> JSONObject:
    return {"message": template.message, "form": template.form}
