"""A budget for the work that one form or one answer may cause.

Work is counted in steps of about a microsecond. It is counted and never timed, and no cache that outlives a
budget changes the count, so the same input gets the same verdict on any machine and at any time.
"""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from elicit_app.protocol import Limits
from elicit_app.protocol.errors import Invalid

_P = ParamSpec("_P")
_T = TypeVar("_T")

# A server puts its own here as it starts.
limits = Limits()
# A page puts many stored answers into words, so each gets only this much of an answer's budget.
_STORED_SHARE = 0.4


class TooCostly(Exception):
    """Not an `Invalid`, so that nothing takes it for the fault of one field and works on."""

    def __init__(self, cause: str = "") -> None:
        self.cause = cause


class Budget:
    """What `spend` draws on inside its `with` block."""

    def __init__(self, steps: float) -> None:
        self.left = steps
        self.memory: dict[Hashable, Any] = {}

    def __enter__(self) -> "Budget":
        self._token = _budget.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        _budget.reset(self._token)


_budget: ContextVar[Budget | None] = ContextVar("budget", default=None)


def spend(steps: float, cause: str = "") -> None:
    """Call it before the work, which is then never started if it is too much."""
    if budget := _budget.get():
        budget.left -= steps
        if budget.left < 0:
            raise TooCostly(cause)


def left() -> float:
    budget = _budget.get()
    return budget.left if budget else limits.answer_steps


def within(steps: float, task: Callable[[], _T]) -> _T | None:
    """`None` if it would take more than `steps`, which are then lost."""
    share = Budget(steps)
    if whole := _budget.get():
        share.memory = whole.memory
    try:
        with share:
            return task()
    except TooCostly:
        return None
    finally:
        spend(steps - max(share.left, 0))


def once(key: Hashable, make: Callable[[], _T]) -> _T:
    """Made, and so paid for, once in a budget."""
    if not (budget := _budget.get()):
        return make()
    if key not in budget.memory:
        budget.memory[key] = make()
    return budget.memory[key]


def once_each(function: Callable[[Any], _T]) -> Callable[[Any], _T]:
    """For a function of one schema. The schema is kept beside the result, so its id is not used again."""

    @wraps(function)
    def recall(schema: Any) -> _T:
        return once((function, id(schema)), lambda: (function(schema), schema))[0]

    return recall


def on_an_answer(instead: Callable[..., Any] | None = None) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
    """Gives a function an answer's budget, unless it runs inside one already.

    Past the budget it refuses the answer. One that is stored cannot be refused, so `instead` then stands in.
    """

    def decorate(function: Callable[_P, _T]) -> Callable[_P, _T]:
        @wraps(function)
        def run(*args: _P.args, **named: _P.kwargs) -> _T:
            if _budget.get():
                return function(*args, **named)
            try:
                with Budget(limits.answer_steps * (_STORED_SHARE if instead else 1)):
                    return function(*args, **named)
            except TooCostly as error:
                if instead:
                    return instead(*args, **named)
                over = f"Checking the answer is over the limit of {limits.answer_steps} answer steps."
                raise Invalid.field("content", f"{over} {error.cause}".strip()) from None

        return run

    return decorate
