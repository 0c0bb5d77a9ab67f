"""From a form's controls to a valid answer, or to what is wrong at which control."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import MOST_PROBLEMS, Invalid, Problem
from elicit_app.schema import validate, work
from elicit_app.schema.controls import Posted
from elicit_app.schema.fields import BLANK, Field, Path
from elicit_app.schema.judge import accepts
from elicit_app.schema.reading import Fault, Reading
from elicit_app.schema.scalars import Habits

# Each try judges the whole answer.
_MAX_TRIES = 200


class Unanswered(Invalid):
    """Its problems also name their controls, for a page to show each in its place."""

    def __init__(self, faults: list[Fault]) -> None:
        self.faults = list(dict.fromkeys(faults))[:MOST_PROBLEMS]
        super().__init__(map(_problem, self.faults))

    def body(self) -> dict[str, Any]:
        problems = [{**_problem(fault)._asdict(), "control": fault.control} for fault in self.faults]
        return {"error": {**super().body()["error"], "problems": problems}}


def _problem(fault: Fault) -> Problem:
    return validate.problem(fault.path, fault.message)


@work.on_an_answer()
def read_answer(schema: JSONObject, form: Field, posted: Posted, habits: Habits | None = None) -> JSONObject:
    """The valid content that these controls hold. Raises `Invalid` with every problem at once."""
    return answer_of(schema, Reading(form, posted, habits or Habits()))


@work.on_an_answer()
def answer_of(schema: JSONObject, reading: Reading) -> JSONObject:
    if reading.content is BLANK:
        raise Unanswered(reading.faults)
    content = reading.content if reading.faults else _false_where_valid(schema, reading)
    judged = [
        Fault(path, _control(reading, path), message)
        for path, message in validate.faults(schema, reading.form, content)
    ]
    if faults := reading.faults + [fault for fault in judged if not _is_side_effect(fault, reading, judged)]:
        raise Unanswered(faults)
    return dict(content)


def _control(reading: Reading, path: Path) -> str:
    """That of the innermost field that holds this path."""
    return next(reading.controls[path[:n]] for n in range(len(path), -1, -1) if path[:n] in reading.controls)


def _is_side_effect(fault: Fault, reading: Reading, judged: list[Fault]) -> bool:
    """Whether it would go by itself once the other faults are mended."""
    work.spend(len(reading.faults) * 0.3)
    if any(_overlap(fault.path, unread.path) for unread in reading.faults):
        return True
    if fault.path not in reading.controls:
        return fault.message == validate.REQUIRED and bool(reading.faults)
    # A branch that fails leaves all of its fields unevaluated.
    has_cause = reading.faults or any(other.message != validate.NO_SUCH_FIELD for other in judged)
    return fault.message == validate.NO_SUCH_FIELD and bool(has_cause)


def _overlap(one: Path, other: Path) -> bool:
    return one[: len(other)] == other[: len(one)]


def _false_where_valid(schema: JSONObject, reading: Reading) -> Any:
    """An optional box that nobody ticked is left out where `false` would make the answer invalid."""
    if not reading.unticked or accepts(schema, reading.content):
        return reading.content
    left_out = list(reading.unticked)
    if not accepts(schema, _without(reading.content, left_out)):
        return reading.content
    for path in reading.unticked[:_MAX_TRIES]:
        if accepts(schema, _without(reading.content, fewer := [one for one in left_out if one != path])):
            left_out = fewer
    return _without(reading.content, left_out)


def _without(content: Any, paths: list[Path]) -> Any:
    work.spend(len(repr(content)) * 0.2)
    copy = deepcopy(content)
    for *steps, key in paths:
        with suppress(LookupError, TypeError):
            holder = copy
            for step in steps:
                holder = holder[step]
            if isinstance(holder, dict):
                del holder[key]
    return copy
