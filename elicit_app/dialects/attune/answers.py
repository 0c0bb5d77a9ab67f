"""Validate answers that arrive from outside a card: from a widget, a host's dialog or a model."""

import re
from datetime import date
from typing import Any

from elicit_app.dialects.attune.model import BOARDS, PICKS, TEXTS, Field, Form
from elicit_app.dialects.parameters import is_number, quoted
from elicit_app.protocol import JSONObject, Limits, jsontext
from elicit_app.protocol.errors import Invalid, Problem

SENTINEL = "__elicitation_response__"
# A flat client sends these as several keys: `field.item`, `field.item.text`, `field.1`.
SPREAD = (*BOARDS, "ranking")
_MOST_BLOCKS = 100


def collect(form: Form, answers: Any) -> JSONObject:
    """The responses by field id, with defaults filled in.

    `answers` is an object, a response block, or text that holds either. Raises `Invalid` with one problem
    for each offending field, and none for any other.
    """
    left = _unwrap(answers)
    responses: JSONObject = {}
    problems = []
    for field in form.fields:
        value = left.pop(field.id, None)
        if field.type in SPREAD:
            prefix = f"{field.id}."
            flat = {key: left.pop(key) for key in list(left) if key.startswith(prefix)}
            parts = {key.removeprefix(prefix): one for key, one in flat.items() if not is_blank(one)}
            if parts and not is_blank(value):
                problems.append(Problem(field.id, f"'{field.id}' is answered both whole and in parts."))
                continue
            value = _folded(field, parts) if parts else value
        value = field.default if is_blank(value) else value
        if value is None:
            problems += [Problem(field.id, f"'{field.id}' is required.")] if field.required else []
        elif found := fault(field, value):
            problems.append(Problem(field.id, f"'{field.id}': {found}"))
        else:
            responses[field.id] = value
    problems += [Problem(key, f"'{key}' is not a field of this form.") for key in left]
    if problems:
        raise Invalid(problems)
    return responses


def read_block(text: str) -> JSONObject:
    """The last `__elicitation_response__` block in a message, fenced or not. Raises `Invalid`."""
    # A fence inside an answer cannot start a line, since JSON escapes line breaks.
    fenced = re.split(r"(?m)^[ \t]*```\w*", text)
    blocks = [piece for piece in fenced if SENTINEL in piece]
    for piece in [text, *reversed(blocks[-_MOST_BLOCKS:])]:
        try:
            block = jsontext.loads(piece[piece.find("{") : piece.rfind("}") + 1])
        except Invalid:
            continue
        if block.get(SENTINEL) is True and isinstance(block.get("answers"), dict):
            return dict(block)
    raise Invalid.field("answers", f'There is no JSON block with "{SENTINEL}": true and its "answers".')


def is_blank(value: Any) -> bool:
    return value in (None, [], {}) or (isinstance(value, str) and not value.strip())


def fault(field: Field, value: Any) -> str:
    """What is wrong with an answer that is not blank, if anything."""
    if field.type in TEXTS:
        if not isinstance(value, str):
            return "Must be a string."
        is_long = field.max_length and len(value) > field.max_length
        return f"Use {field.max_length} or fewer characters." if is_long else ""
    if field.type in PICKS:
        return _strays([value], field.options)
    if field.type in BOARDS:
        return _board_fault(field, value)
    if field.type == "number":
        return _number_fault(field, value)
    if field.type == "date":
        return "" if _is_date(value) else f"{quoted([value])} is not a date (YYYY-MM-DD)."
    return _list_fault(field, value)


def _unwrap(answers: Any) -> JSONObject:
    if isinstance(answers, str):
        answers = read_block(answers) if SENTINEL in answers else jsontext.loads(answers, field="answers")
    if isinstance(answers, dict) and answers.get(SENTINEL) is True:
        answers = answers.get("answers")
    if not isinstance(answers, dict):
        raise Invalid.field("answers", "Must be a JSON object of field ids and answers.")
    if sum(len(one) if isinstance(one, dict) else 1 for one in answers.values()) > Limits.schema_nodes:
        raise Invalid.field("answers", f"This is over the limit of {Limits.schema_nodes} answers.")
    return dict(answers)


def _folded(field: Field, parts: JSONObject) -> Any:
    if field.type == "ranking":
        slots = [str(rank) for rank in range(1, len(parts) + 1)]
        # With a gap in the slots there is no order, and closing the gap would invent one.
        return [parts[slot] for slot in slots] if parts.keys() == set(slots) else parts
    if field.type == "assumption_review":
        rows = field.rows
        for key in rows:
            text = None if f"{key}.text" in rows else parts.pop(f"{key}.text", None)
            if parts.get(key) == "edit":
                parts[key] = {"edit": text}
    return parts


def _strays(values: list[Any], options: list[str]) -> str:
    known = set(options)
    strays = [value for value in values if not isinstance(value, str) or value not in known]
    return f"{quoted(strays)} is not one of the options: {quoted(options) or 'none'}." if strays else ""


def _number_fault(field: Field, value: Any) -> str:
    if not is_number(value) or value - value != 0:
        return f"{quoted([str(value)])} is not a finite JSON number."
    if field.minimum is not None and value < field.minimum:
        return f"Must be {field.minimum} or more."
    return f"Must be {field.maximum} or less." if field.maximum is not None and value > field.maximum else ""


def _is_date(value: Any) -> bool:
    try:
        return bool(date.fromisoformat(value).isoformat() == value)
    except (TypeError, ValueError):
        return False


def _list_fault(field: Field, value: Any) -> str:
    if field.type == "ranking" and not (isinstance(value, list) and len(value) == field.ranks):
        return f"Rank exactly {field.ranks} options, best first."
    if not isinstance(value, list):
        return "Must be a list of options."
    if found := _strays(value, field.options):
        return found
    return "Each option may appear only once." if len(set(value)) < len(value) else ""


def _board_fault(field: Field, value: Any) -> str:
    rows = field.rows
    if not isinstance(value, dict):
        return f"Must be an object with a ruling for each of {quoted(rows)}."
    faults = []
    for key, ruling in value.items():
        if key not in rows:
            faults.append(f"There is no item {quoted([key])}.")
        elif field.type == "triage":
            faults.append(_strays([ruling], field.options))
        elif ruling not in ("accept", "reject") and not _is_edit(ruling):
            faults.append(f'Rule on {quoted([key])} with "accept", "reject" or {{"edit": "the new text"}}.')
    if field.required and (missing := [key for key in rows if key not in value]):
        faults.append(f"A ruling is missing for {quoted(missing)}.")
    return " ".join(filter(None, faults))


def _is_edit(ruling: Any) -> bool:
    is_shaped = isinstance(ruling, dict) and ruling.keys() == {"edit"}
    return is_shaped and isinstance(ruling["edit"], str) and not is_blank(ruling["edit"])
