"""A form as one piece of HTML that needs no server: the chat's own templates, styles and scripts, inlined."""

from dataclasses import replace

from elicit_app.core import payloads
from elicit_app.core.question import Question
from elicit_app.dialects import attune
from elicit_app.mcp import bundle
from elicit_app.protocol import JSONObject, builders
from elicit_app.schema.fields import Field


def render(form: attune.Form, message: str, instance_id: str, *, danger: bool = False) -> str:
    schema = attune.schema(replace(form, fields=list(map(_without_hidden_default, form.fields))))
    schema = {**builders.hinted(schema, context=message or None), "description": form.description}
    question = Question(form.title, schema, text_format="plain", danger=danger)
    question.check()
    described = payloads.draft_card(question)
    context = {
        "card": described,
        "view": None,
        "prefix": f"w{instance_id[:6]}",
        "plan": {
            "block": {attune.SENTINEL: True, "instance_id": instance_id, "title": form.title},
            "form": _plan(described.form),
        },
    }
    card = bundle.html("elicit/widget/card.html", context)
    page = {"title": form.title, "card": card, "script": bundle.script(), "style": bundle.style_for(card)}
    return bundle.html("elicit/widget/page.html", page)


def _without_hidden_default(field: attune.Field) -> attune.Field:
    """A blank answer would be read as the default, so a field that has one may not be left blank."""
    return field if field.default is None else replace(field, required=True)


def _plan(field: Field) -> JSONObject:
    """What the script needs to turn controls, which are named by position, into an answer."""
    plan = {
        "kind": field.kind,
        "name": field.name,
        "key": field.key,
        "required": field.needs_input,
        "children": [_plan(child) for child in field.children if child.kind != "const"],
        "options": {
            option.index: {"field": _plan(option.field)} if option.field else {"value": option.value}
            for option in field.options
        },
        **{name: field.schema.get(name) for name in ("minimum", "maximum", "maxLength", "maxItems")},
    }
    return {name: value for name, value in plan.items() if value not in (None, [], {})}
