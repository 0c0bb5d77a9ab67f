"""omnis's `AskUserQuestion`."""

from typing import Any

from elicit_app.dialects import comments
from elicit_app.dialects.parameters import Parameters
from elicit_app.protocol import JSONObject, builders
from elicit_app.protocol.records import ElicitationRecord

KINDS = ("single", "multi", "text", "confirm")

# The fewest and the most choices, and how to put a wrong count right.
_COUNTS = {
    "single": (2, 4, "2 to 4 choices"),
    "confirm": (2, 2, "exactly 2 choices, the safer one first (for more, use 'single')"),
    "multi": (1, None, "1 or more choices"),
}


def question(parameters: Any) -> JSONObject:
    given = Parameters(parameters)
    kind = given.word("kind", KINDS)
    prompt = given.text("prompt", needed="the question to show")
    choices = _choices(given, kind) if kind in _COUNTS else []
    allow_text, default = given.flag("allow_text"), given.text("default")
    expires_in = given.timeout("timeout_seconds")
    given.finish()
    return {
        "message": prompt,
        "schema": _schema(kind, choices, allow_text, default),
        "expires_in": expires_in,
    }


def result(origin: Any, elicitation: ElicitationRecord) -> JSONObject:
    comment = comments.of_person(elicitation)
    if elicitation.content is None:
        return {"cancelled": True, **({"text": comment} if comment else {})}
    selected, text = (elicitation.content.get(name) for name in ("selected", "text"))
    # Where the text is the answer itself, a comment would spoil it.
    if elicitation.schema and "selected" in elicitation.schema["properties"]:
        text = "\n".join(filter(None, [text, comment]))
    found = {"selected": [selected] if isinstance(selected, str) else selected, "text": text}
    return {name: value for name, value in found.items() if value}


def _choices(given: Parameters, kind: str) -> list[str]:
    choices = given.labels("choices")
    least, most, wanted = _COUNTS[kind]
    if given.is_sound("choices") and not least <= len(choices) <= (most or len(choices)):
        given.report("choices", f"A '{kind}' question takes {wanted}, and this has {len(choices)}.")
    return choices


def _schema(kind: str, choices: list[str], allow_text: bool, default: str) -> JSONObject:
    if kind == "text":
        fields = {"text": builders.text("Answer", multiline=True, default=default or None)}
        return builders.form(fields, optional=fields)
    is_preselected = default in choices
    if kind == "multi":
        fields = {
            "selected": builders.multi(choices, "Answer", default=[default] if is_preselected else None)
        }
    else:
        fields = {"selected": builders.choice(choices, "Answer", default=default if is_preselected else None)}
    if allow_text and kind != "confirm":
        fields["text"] = builders.text("In your own words")
    return builders.form(fields, optional=fields if kind == "multi" or "text" in fields else ())
