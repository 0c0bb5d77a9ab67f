"""Stored forms: check them, store them, and cast them into questions."""

import re
from typing import Any

from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.db import transaction

from elicit_app import dialects
from elicit_app.core import permissions
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.models import Template
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Forbidden, Invalid
from elicit_app.schema import template as slotted

_COLUMNS = ("name", "format", "message", "form", "danger", "slots", "example_slots")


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


def require_editor(by: Caller) -> None:
    if not permissions.has_any(by, "elicit.add_template", "elicit.change_template"):
        raise Forbidden("Only staff store templates, with a personal key or in the admin.")


def store(draft: Template, *, by: Caller) -> None:
    """Add `draft`, or put it in the place of the template that has its id or, lacking one, its name."""
    require_editor(by)
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", draft.name):
        raise Invalid.field("name", "Use up to 100 letters, digits, hyphens and underscores.")
    check(draft)
    identity = {"pk": draft.pk} if draft.pk else {"name": draft.name}
    columns = {name: getattr(draft, name) for name in _COLUMNS}
    with transaction.atomic():
        # Only the write itself can tell adding from changing. A refusal rolls it back.
        stored, is_new = Template.objects.select_for_update().get_or_create(columns, **identity)
        _require_permission(by, "add" if is_new else "change")
        draft.pk = stored.pk
        if is_new:
            _log(draft, ADDITION, "Added.", by)
        else:
            draft.save()
            _log(draft, CHANGE, _difference(stored, draft), by)


@transaction.atomic
def delete(template: Template, *, by: Caller) -> None:
    """A question keeps its own copy of the form, so no history goes with a template."""
    _require_permission(by, "delete")
    _log(template, DELETION, "Deleted.", by)
    template.delete()


def _require_permission(by: Caller, verb: str) -> None:
    if not permissions.has_any(by, f"elicit.{verb}_template"):
        raise Forbidden(f"This needs the permission 'Can {verb} template'.")


def _difference(old: Template, new: Template) -> str:
    # Compared as text, since the order of a form's fields matters.
    changed = [
        name for name in _COLUMNS if jsontext.dumps(getattr(old, name)) != jsontext.dumps(getattr(new, name))
    ]
    return f"Changed {', '.join(changed)}." if changed else "No fields changed."


def _log(template: Template, action: int, message: str, by: Caller) -> None:
    """In the admin's History, whichever way the change came."""
    assert by.user_id
    LogEntry.objects.log_actions(by.user_id, [template], action, message)


def _body(template: Template) -> JSONObject:
    return {"message": template.message, "form": template.form}
