"""A form as the JSON Schema that a card draws. What fits that schema has attune's own answer shapes."""

from elicit_app.dialects.attune.model import BOARDS, TEXTS, Field, Form
from elicit_app.protocol import JSONObject, builders


def schema(form: Form) -> JSONObject:
    optional = [field.id for field in form.fields if not field.required]
    return builders.form({field.id: _field(field) for field in form.fields}, optional=optional)


def _field(field: Field) -> JSONObject:
    guess = field.inferred_from and f"Default inferred from: {field.inferred_from}"
    about = {
        "title": field.text,
        "description": "\n".join(filter(None, [field.help_text, guess])) or None,
        "default": field.default,
    }
    drawn = _control(field) | {name: value for name, value in about.items() if value is not None}
    return builders.hinted(drawn, rationale=field.rationale or None)


def _control(field: Field) -> JSONObject:
    least = 1 if field.required else None
    if field.type in TEXTS:
        typed = builders.text(multiline=field.type == "textarea", minLength=least, maxLength=field.max_length)
        if not field.path_options:
            return typed
        return {"anyOf": [*map(builders.option, field.path_options), {**typed, "title": "Another path"}]}
    if field.type in BOARDS:
        return _board(field)
    options = [
        builders.option(
            one, tradeoff=field.option_notes.get(one), endorsed_by=field.endorsements.get(one, ())
        )
        for one in field.options
    ]
    match field.type:
        case "number":
            return builders.number(minimum=field.minimum, maximum=field.maximum)
        case "date":
            return builders.text(format="date")
        case "multi_select":
            return builders.multi(options, minItems=least)
        case "ranking":
            return builders.ranking(options, top=field.top_n, recommended=field.suggested)
        case "boolean":
            return builders.choice(options, widget="buttons")
        case "confirm":
            return builders.hinted(builders.choice(options), consequences=field.items)
        case "progress":
            return builders.progress(field.items, options=options, recommended=field.recommended or None)
    return builders.choice(
        options, recommended=field.recommended or None, position=field.user_position or None
    )


def _board(field: Field) -> JSONObject:
    rows = [
        {"tag": item.get("source"), **item, "recommended": field.suggested.get(key)}
        for key, item in field.rows.items()
    ]
    board = builders.triage(rows, field.options) if field.type == "triage" else builders.assumptions(rows)
    if not field.required:
        del board["required"]
    return board
