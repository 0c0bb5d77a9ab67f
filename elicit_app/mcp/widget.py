"""A form as one piece of HTML that needs no server: the chat's own templates, styles and scripts, inlined."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from elicit_app.core.question import Question
from elicit_app.dialects import attune
from elicit_app.protocol import JSONObject, builders
from elicit_app.schema.compile import compile_form
from elicit_app.schema.fields import Field

_STYLES = ("css/tokens.css", "css/base.css", "css/cards.css", "css/fields.css", "widget/widget.css")
# In the order of their imports, since they are joined into one script.
_SCRIPTS = ("js/dom.js", "js/fields.js", "widget/answers.js", "widget/widget.js")


def render(form: attune.Form, message: str, instance_id: str, *, danger: bool = False) -> str:
    schema = attune.schema(replace(form, fields=list(map(_without_hidden_default, form.fields))))
    drawn = compile_form(builders.hinted(schema, context=message or None))
    is_dangerous = danger or any(field.is_dangerous for field in form.fields)
    context = {
        "question": Question(form.title, text_format="plain", danger=is_dangerous),
        "description": form.description,
        "form": drawn,
        "prefix": f"w{instance_id[:6]}",
        "plan": {
            "block": {attune.SENTINEL: True, "instance_id": instance_id, "title": form.title},
            "form": _plan(drawn),
        },
    }
    card = re.sub(r">\s*\n\s*<(?!/textarea)", ">\n<", render_to_string("elicit/widget/card.html", context))
    script = _script()
    page = {"title": form.title, "card": card, "script": script, "style": _style_for(card, script)}
    return render_to_string("elicit/widget/page.html", page)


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


@cache
def _source(names: tuple[str, ...]) -> str:
    text = "\n".join(Path(str(finders.find(f"elicit/{name}"))).read_text("utf-8") for name in names)
    return re.sub(r"(?ms)^\s*(/\*.*?\*/|//.*?$)?\s*", "", text)


def _script() -> str:
    return re.sub(r"(?m)^(import .*\n|export )", "", _source(_SCRIPTS))


def _style_for(card: str, script: str) -> str:
    """Without the rules for classes that never appear: a model pays for each token of the widget."""
    used = {name for names in re.findall(r'class="([^"]*)"', card) for name in names.split()}
    used.update(re.findall(r'classList\.\w+\("([\w-]+)"', script))

    def if_used(rule: re.Match[str]) -> str:
        # A class inside :is(), :not() or :has() may be absent from what the rule matches.
        selectors, nested = rule[1], 1
        while nested:
            selectors, nested = re.subn(r"\([^()]*\)", "", selectors)
        needs = (re.findall(r"\.([a-z][\w-]*)", selector) for selector in selectors.split(","))
        return rule[0] if any(map(used.issuperset, needs)) else ""

    return re.sub(r"([^{}]+)\{[^{}]*\}", if_used, _source(_STYLES))
