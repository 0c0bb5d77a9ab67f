"""Fill the `{slot}` placeholders of a stored form."""

import re
from typing import Any

from elicit_app.protocol.errors import Invalid, Problem
from elicit_app.protocol.jsontext import dumps
from elicit_app.schema import work

_NAME = "[a-z][a-z0-9_]*"
# Doubled braces are literal, and so is `\p{name}`, which a regular expression may hold.
_PLACEHOLDER = re.compile(rf"\{{\{{({_NAME})\}}\}}|(?<!\\[pP])\{{({_NAME})\}}")


def definition_problems(body: Any, slots: Any, example_slots: Any) -> list[Problem]:
    if not isinstance(slots, list) or not all(isinstance(name, str) for name in slots):
        return [Problem("slots", "Must be a list of names.")]
    used = dict.fromkeys(found[2] for found in _PLACEHOLDER.finditer(dumps(body)) if found[2])
    problems = [
        Problem("slots", f"'{name}' is not a slot name: use a-z, 0-9 and _, starting with a letter.")
        for name in slots
        if not re.fullmatch(_NAME, name)
    ]
    problems += [Problem("slots", f"The slot '{name}' is never used.") for name in slots if name not in used]
    problems += [
        Problem("slots", f"{{{name}}} is used but not listed.") for name in used if name not in slots
    ]
    return problems + _value_problems(slots, example_slots, "example_slots")


def cast(body: Any, slots: list[str], values: Any) -> Any:
    """`body` with its slots filled, in keys as well as values. Filled text is not searched again."""
    if problems := _value_problems(slots, values, "slots"):
        raise Invalid(problems)
    most = work.limits.body_bytes
    if sum(len(values.get(found[2], "")) for found in _PLACEHOLDER.finditer(dumps(body))) > most:
        raise Invalid.field(
            "slots", f"With each use counted, they are over the body limit of {most} characters."
        )

    def fill(item: Any) -> Any:
        if isinstance(item, str):
            return _PLACEHOLDER.sub(lambda found: values[found[2]] if found[2] else f"{{{found[1]}}}", item)
        if isinstance(item, list):
            return [fill(inner) for inner in item]
        if not isinstance(item, dict):
            return item
        filled = {fill(key): fill(inner) for key, inner in item.items()}
        if len(filled) < len(item):
            raise Invalid.field("slots", f"These values give two of {', '.join(item)} the same name.")
        return filled

    return fill(body)


def _value_problems(slots: list[str], values: Any, field: str) -> list[Problem]:
    if not isinstance(values, dict):
        return [Problem(field, "Must be an object of slot names and text.")]
    problems = [
        Problem(f"{field}.{name}", "This slot needs a value.") for name in slots if name not in values
    ]
    for name, value in values.items():
        if name not in slots:
            problems.append(
                Problem(f"{field}.{name}", f"No such slot. The slots are: {', '.join(slots) or 'none'}.")
            )
        elif not isinstance(value, str):
            problems.append(Problem(f"{field}.{name}", "A slot's value must be text."))
    return problems
