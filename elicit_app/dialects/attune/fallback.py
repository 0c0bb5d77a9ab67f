"""A form as plain questions, for a host that has only a question tool."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from elicit_app.dialects.attune.model import BOARDS, PICKS, Field, Form
from elicit_app.protocol import JSONObject, Limits
from elicit_app.protocol.errors import Invalid, Problem

# The limits of Claude Code's AskUserQuestion.
_BATCH = 4
_MAX_OPTIONS = 4
_MAX_LABEL = 100
_MAX_HEADER = 12

# A long ranking repeats all its options for each rank. Later questions are only counted.
_EXAMINED = 20
# What an option takes as JSON, besides its words.
_OPTION_SIZE = 20
_RECOMMENDED = " (Recommended)"


class _Flat(NamedTuple):
    question_id: str
    question: str
    type: str
    options: list[str]
    default: Any
    help_text: str | None


def batches(form: Form) -> list[list[JSONObject]]:
    """Lists of at most four questions. `collect` takes the answers under each `question_id`."""
    flat = [one._asdict() for _, one in _questions(form)]
    return [flat[start : start + _BATCH] for start in range(0, len(flat), _BATCH)]


def host_question(form: Form) -> JSONObject:
    """The form as one AskUserQuestion input. Raises `Invalid` with each reason that it cannot be one."""
    asked = list(_questions(form))
    questions = [
        _host_question(field, flat, number) for number, (field, flat) in enumerate(asked[:_EXAMINED], 1)
    ]
    problems = [
        Problem(flat.question_id, f"'{flat.question_id}': {fault}")
        for (field, flat), question in zip(asked, questions, strict=False)
        for fault in _host_faults(field, flat, [option["label"] for option in question["options"]])
    ]
    if len(asked) > _BATCH:
        problems.append(Problem("fields", f"The form makes {len(asked)} questions; the most is {_BATCH}."))
    if len({question["question"] for question in questions}) < len(questions):
        problems.append(Problem("fields", "Two questions have the same text, which keys the host's answers."))
    if problems:
        raise Invalid(problems)
    return {"questions": questions}


def _questions(form: Form) -> Iterator[tuple[Field, _Flat]]:
    """Each rank or item repeats its field's text and options, so a short form can grow vast."""
    size = 0
    for field in form.fields:
        repeated = sum(
            _OPTION_SIZE + len(one) + len(field.option_notes.get(one, "")) for one in field.options
        )
        for flat in _flatten(field):
            size += repeated + sum(
                map(len, (flat.question_id, flat.question, flat.help_text or "", field.rationale))
            )
            if size > Limits.body_bytes:
                reason = f"As plain questions, this form is over the limit of {Limits.body_bytes} characters."
                raise Invalid.field("fields", f"{reason} Use the widget, or ask_user.")
            yield field, flat


def _flatten(field: Field) -> Iterator[_Flat]:
    if field.type in BOARDS:
        yield from _per_item(field)
    elif field.type == "ranking":
        advice = field.help_text or f"Rank {field.ranks} of {len(field.options)}, using each option once"
        for rank in range(1, field.ranks + 1):
            start = field.suggested[rank - 1] if field.suggested else None
            text = f"{field.text} — Rank #{rank}"
            yield _Flat(f"{field.id}.{rank}", text, "single_select", field.options, start, advice)
    else:
        kind = "single_select" if field.type in PICKS else field.type
        options = sorted(field.options, key=lambda option: option != field.recommended)
        default = field.recommended or None if field.default is None else field.default
        yield _Flat(field.id, field.text, kind, options, default, _help(field))


def _per_item(field: Field) -> Iterator[_Flat]:
    for key, item in field.rows.items():
        id, label = f"{field.id}.{key}", item["label"]
        start = (field.default or {}).get(key) or field.suggested.get(key)
        about = " · ".join(item[name] for name in ("tag", "detail", "source") if name in item)
        yield _Flat(id, f"{field.text} — {label}", "single_select", field.options, start, about or None)
        if field.type == "assumption_review":
            text = f"Replacement text if editing — {label}"
            yield _Flat(f"{id}.text", text, "text_input", [], None, "Read only if the ruling is edit")


def _help(field: Field) -> str | None:
    """The help text, with whatever else a person must know and a plain select cannot show."""
    parts = [field.help_text, field.inferred_from and f"Default inferred from: {field.inferred_from}"]
    if field.type == "confirm":
        parts.append("Will: " + "; ".join(_line(item, "severity") for item in field.items))
    elif field.type == "progress":
        parts.append("; ".join(_line(item, "status") for item in field.items))
    parts += [f"{option}: backed by {', '.join(names)}" for option, names in field.endorsements.items()]
    return " · ".join(filter(None, parts)) or None


def _line(item: JSONObject, tag: str) -> str:
    label = f"{item['label']} ({item[tag]})" if tag in item else item["label"]
    return f"{label} — {item['detail']}" if "detail" in item else label


def _host_question(field: Field, flat: _Flat, number: int) -> JSONObject:
    header = flat.question_id.replace("_", " ").capitalize()
    return {
        "question": " — ".join(filter(None, [flat.question, flat.help_text])),
        "header": header if len(header) <= _MAX_HEADER else f"Q{number}",
        "multiSelect": flat.type == "multi_select",
        "options": [
            {
                "label": option + _RECOMMENDED if option == field.recommended else option,
                "description": field.option_notes.get(option, ""),
            }
            for option in flat.options
        ],
    }


def _host_faults(field: Field, flat: _Flat, labels: list[str]) -> Iterator[str]:
    if field.type == "ranking" or flat.type not in ("single_select", "multi_select"):
        yield f"The host has no control for a {field.type if field.type == 'ranking' else flat.type}."
    elif not 2 <= len(labels) <= _MAX_OPTIONS:
        yield f"The host takes 2 to {_MAX_OPTIONS} options, and this has {len(labels)}."
    if any(len(label) > _MAX_LABEL for label in labels):
        yield f"The host takes labels of up to {_MAX_LABEL} characters."
    if len(set(labels)) < len(labels):
        yield "Two options would have the same label."
    if flat.type == "multi_select" and any({",", '"'} & set(label) for label in labels):
        yield "The host joins picks with commas, so a label cannot hold a comma or a quote."
