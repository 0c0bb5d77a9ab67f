"""Whom a new question goes to, at once and later."""

from typing import NamedTuple

from elicit_app.core import escalation
from elicit_app.core.assigning import Directory, Named
from elicit_app.core.question import Question
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid, Problem

_NOBODY = "Nobody can answer this yet: no active person that it is for is in the chat."


class Route(NamedTuple):
    assignees: list[Named]
    # The people whom those mean now. `None` if it has no assignees.
    answerers: list[int] | None
    steps: list[JSONObject]
    is_stranded: bool
    warnings: list[str]


def of(question: Question, chat_id: str, *, has_people: bool) -> Route:
    """Inside `events.writing`. Raises `Invalid` for an unknown name, or if no step can meet its quorum."""
    if not (question.assignees or question.escalate or question.quorum > 1):
        return Route([], None, [], not has_people, [] if has_people else [_NOBODY])
    directory = Directory(chat_id)
    assignees, problems = directory.find(question.assignees, "assignees")
    steps, later, warnings = [], [], []
    for place, step in enumerate(question.escalate):
        named, unknown = directory.find(step["to"], f"escalate.{place}.to")
        problems += unknown
        later += named
        steps.append(escalation.step(step["after"], named))
        if not directory.reached_by(named):
            warnings.append(f"escalate.{place}: nobody of {', '.join(step['to'])} is in this chat just now.")
    answerers = list(directory.reached_by(assignees)) if question.assignees else None
    now = len(directory.people if answerers is None else answerers)
    at_last = now if answerers is None else len(directory.reached_by([*assignees, *later]))
    # Each unknown name is taken for one person, so that it is not also reported as a short quorum.
    if at_last + len(problems) < question.quorum and (question.assignees or question.quorum > 1):
        problems.append(_too_few(question, at_last + len(problems)))
    if problems:
        raise Invalid(problems)
    if now < question.quorum:
        warnings.append(f"Only {now} can answer this until a step adds more." if now else _NOBODY)
    steps.sort(key=lambda step: step["after"])
    return Route(assignees, answerers, steps, now < question.quorum, warnings)


def _too_few(question: Question, count: int) -> Problem:
    if question.assignees and not count:
        return Problem("assignees", f"Nobody of {', '.join(question.assignees)} is in this chat.")
    return Problem("quorum", f"Only {count} can answer, so this can never be met.")
