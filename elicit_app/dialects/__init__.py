"""Other tools' vocabularies: their parameters as our question, our outcome as their result."""

from importlib import import_module
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import NotFound
from elicit_app.protocol.records import ElicitationRecord

# The parameter that each builds its form from, which is the one to name when that form is over a limit.
FORM_PARAMETERS = {
    "attune": "form",
    "claude": "questions",
    "ht": "choices",
    "omnis": "choices",
    "unipi": "options",
}
NAMES = tuple(FORM_PARAMETERS)


def question(dialect: str, parameters: Any) -> JSONObject:
    """The fields of the question that these parameters ask. Raises `Invalid`."""
    if dialect not in NAMES:
        raise NotFound(f"There is no dialect '{dialect}'. The dialects are: {', '.join(NAMES)}.")
    return {"dialect": dialect, **import_module(f"{__name__}.{dialect}").question(parameters)}


def result(dialect: str, origin: Any, elicitation: ElicitationRecord) -> JSONObject | None:
    """That tool's own result for a closed question. `origin` is what its `question` kept for this."""
    if dialect not in NAMES:
        return None
    return dict(import_module(f"{__name__}.{dialect}").result(origin, elicitation))
