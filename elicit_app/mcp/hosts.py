"""An attune form in a host's own controls: MCP's flat dialog, and the reply of its question tool."""

from dataclasses import replace

from elicit_app.dialects import attune
from elicit_app.dialects.attune.answers import is_blank
from elicit_app.mcp.tool import Dialog
from elicit_app.protocol import JSONObject, builders
from elicit_app.protocol.errors import Invalid, Problem

_NO_PREFERENCE = "[No preference]"
# What a host's reply holds beside its answers.
_ENVELOPE = ("questions", "answers", "annotations", "response", "afkTimeoutMs")


def dialog(form: attune.Form, message: str) -> Dialog:
    """Only MCP's subset of JSON Schema: one level, so boards and rankings take a property for each row."""
    lines = [message, form.title, form.description]
    properties, required = {}, []
    # This refuses a form that is too large as a whole.
    attune.batches(form)
    for field in form.fields:
        for flat in _flattened(replace(form, fields=[field])):
            if field.is_display:
                lines.append(f"{flat['question']}\n{flat['help_text']}")
                continue
            properties[flat["question_id"]] = _property(field, flat)
            is_correction = field.type == "assumption_review" and not flat["options"]
            if field.required and not is_correction:
                required.append(flat["question_id"])
    schema = {"type": "object", "properties": properties, "required": required}
    return Dialog("\n\n".join(filter(None, lines)), schema)


def answers(form: attune.Form, response: JSONObject) -> JSONObject:
    """The reply to `attune.host_question`, which is by question text and label, by field id and option.

    Questions that were not answered are left out.
    """
    given = response.get("answers")
    if not isinstance(given, dict):
        given = {text: picked for text, picked in response.items() if text not in _ENVELOPE}
    asked = zip(attune.host_question(form)["questions"], _flattened(form), strict=True)
    by_text = {question["question"]: (question, flat) for question, flat in asked}
    found: JSONObject = {}
    problems = [Problem("host_response", f"'{text}' was not asked.") for text in given if text not in by_text]
    if not (response.get("answers") is given or is_blank(response.get("answers"))):
        problems.append(Problem("host_response", "Its 'answers' must be an object."))
    for text, (question, flat) in by_text.items():
        picked, id = given.get(text), flat["question_id"]
        if is_blank(picked) or picked == _NO_PREFERENCE or _is_marked_unanswered(response, text):
            continue
        labels = (option["label"] for option in question["options"])
        options = {label.strip(): option for label, option in zip(labels, flat["options"], strict=True)}
        if question["multiSelect"] and isinstance(picked, str):
            picked = [options.get(label.strip(), label) for label in picked.split(",") if label.strip()]
        found[id] = options.get(picked.strip(), picked) if isinstance(picked, str) else picked
    if problems:
        raise Invalid(problems)
    return found


def _is_marked_unanswered(response: JSONObject, text: str) -> bool:
    notes = response.get("annotations")
    note = notes.get(text) if isinstance(notes, dict) else None
    return isinstance(note, dict) and bool(note.get("unanswered"))


def _flattened(form: attune.Form) -> list[JSONObject]:
    return [flat for batch in attune.batches(form) for flat in batch]


def _property(field: attune.Field, flat: JSONObject) -> JSONObject:
    about = "\n".join(filter(None, [flat["help_text"], field.rationale and f"Why: {field.rationale}"]))
    # What is only recommended or suggested is labelled so, and never preselected.
    row = flat["question_id"].removeprefix(f"{field.id}.")
    default = field.default.get(row) if isinstance(field.default, dict) else field.default
    advised = flat["default"] if default is None else field.recommended
    options = [builders.option(one, _label(field, one, advised)) for one in flat["options"]]
    control: JSONObject
    if field.type == "number":
        control = builders.number(minimum=field.minimum, maximum=field.maximum)
    elif field.type == "multi_select":
        control = {"type": "array", "items": {"anyOf": options}, "minItems": int(field.required)}
    elif options:
        control = builders.choice(options)
    else:
        control = builders.text(maxLength=field.max_length, format="date" if field.type == "date" else None)
    shown = {"title": flat["question"], "description": about or None, "default": default}
    return control | {name: value for name, value in shown.items() if value is not None}


def _label(field: attune.Field, option: str, advised: object) -> str:
    marks = " (Recommended)" * (option == advised) + " (Your approach)" * (option == field.user_position)
    return " — ".join(filter(None, [option + marks, field.option_notes.get(option)]))
