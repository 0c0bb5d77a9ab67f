"""attune's forms: check a definition, draw it, validate answers to it, or flatten it for a plainer host."""

from typing import Any

from elicit_app.dialects import comments
from elicit_app.dialects.attune.answers import SENTINEL, collect, read_block
from elicit_app.dialects.attune.definition import form_from_dict, read_form
from elicit_app.dialects.attune.drawing import schema
from elicit_app.dialects.attune.fallback import batches, host_question
from elicit_app.dialects.attune.model import TYPES, Field, Form
from elicit_app.dialects.parameters import Parameters
from elicit_app.protocol import JSONObject, Status, builders
from elicit_app.protocol.errors import Invalid
from elicit_app.protocol.records import ElicitationRecord

__all__ = [
    "SENTINEL",
    "TYPES",
    "Field",
    "Form",
    "batches",
    "collect",
    "form_from_dict",
    "host_question",
    "question",
    "read_block",
    "result",
    "schema",
]


def question(parameters: Any) -> JSONObject:
    """Takes `form`. A `template` is stored on the server, which casts it into a `form` first."""
    given = Parameters(parameters)
    given.refuse_unknown(("form", "template", "slots", "message", "keyboard_mode"))
    context, is_compact = given.text("message"), given.flag("keyboard_mode")
    if "form" not in given or "template" in given:
        given.report("form", "Send exactly one of 'form', or 'template' with its 'slots'.")
    elif "slots" in given:
        given.report("slots", "Slots fill a 'template'. A 'form' is sent as it is.")
    if "form" not in given:
        raise Invalid(given.problems)
    form = read_form(Parameters(given.given["form"], "form", given.problems))
    given.finish()
    return {
        "message": "\n\n".join(filter(None, [form.title, form.description])),
        "text_format": "plain",
        "schema": builders.hinted(schema(form), context=context or None, compact=is_compact or None),
    }


def result(origin: Any, elicitation: ElicitationRecord) -> JSONObject:
    remark = {"comment": comment} if (comment := comments.of_person(elicitation)) else {}
    if elicitation.content is None:
        action = "decline" if elicitation.status == Status.DECLINED else "cancel"
        return {"success": False, "action": action, "responses": {}, **remark}
    responses = {id: value for id, value in elicitation.content.items() if value is not None}
    template = {"template_id": elicitation.template} if elicitation.template else {}
    answered = {"responses": responses, "response_id": elicitation.id, **template}
    return {"success": True, "action": "accept", **answered, **remark}
