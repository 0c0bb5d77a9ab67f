"""A decorator that asks before a function runs."""

import inspect
import linecache
import re
import traceback
from collections.abc import Callable, Collection
from functools import wraps
from itertools import takewhile
from typing import Any, ParamSpec, Protocol, TypeVar, Unpack, cast, overload

from elicit_app.client.adapters.invocations import Invocation
from elicit_app.client.adapters.pauses import Call, Options, Pause, check_names
from elicit_app.client.connection import new_key

P = ParamSpec("P")
T = TypeVar("T")


class Decorator(Protocol):
    def __call__(self, function: Callable[P, T], /) -> Callable[P, T]: ...


@overload
def guard(
    function: Callable[P, T],
    /,
    *,
    name: str | None = None,
    message: str | None = None,
    shell: str | None = None,
    editable: bool = True,
    omit: Collection[str] = (),
    **options: Unpack[Options],
) -> Callable[P, T]: ...
@overload
def guard(
    *,
    name: str | None = None,
    message: str | None = None,
    shell: str | None = None,
    editable: bool = True,
    omit: Collection[str] = (),
    **options: Unpack[Options],
) -> Decorator: ...
def guard(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    message: str | None = None,
    shell: str | None = None,
    editable: bool = True,
    omit: Collection[str] = (),
    **options: Unpack[Options],
) -> Any:
    """Run the function only once a person approves the call, with any edit. Otherwise raise `NotAccepted`.

    `omit` names the parameters to keep off the card, such as a framework's context.
    """
    check_names(options)

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        _check_kind(function)
        _check_innermost(function)
        own_name = function.__qualname__.rpartition("<locals>.")[2]
        omitted = _omitted(function, omit, in_class="." in own_name)

        def pause_for(invocation: Invocation) -> Pause:
            call = Call(
                identity=[new_key()],
                name=name or own_name,
                arguments=invocation.shown,
                editable=editable,
                schema=invocation.schema(),
                shell=shell,
                message=message,
            )
            return Pause([call], options, run=None, resumable=False)

        @wraps(function)
        def blocking(*arguments: Any, **keywords: Any) -> Any:
            invocation = Invocation(function, arguments, keywords, omitted)
            (verdict,) = pause_for(invocation).decide()
            return invocation.run(verdict.card.value)

        @wraps(function)
        async def awaiting(*arguments: Any, **keywords: Any) -> Any:
            invocation = Invocation(function, arguments, keywords, omitted)
            (verdict,) = await pause_for(invocation).decide_async()
            return await invocation.run(verdict.card.value)

        return cast(Callable[P, T], awaiting if inspect.iscoroutinefunction(function) else blocking)

    return decorate if function is None else decorate(function)


def _check_kind(function: Any) -> None:
    if not (inspect.isfunction(function) or inspect.ismethod(function) or inspect.isbuiltin(function)):
        raise TypeError(f"guard takes a function, not {function!r}. Put it beneath any other decorator.")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"guard cannot take {function.__name__}: a generator runs later than it is called.")


def _check_innermost(function: Callable[..., Any]) -> None:
    """A wrapper may pass on other arguments than the signature that it borrows would put on the card.

    `@agent.tool` and its like keep the function for themselves and give it back unchanged. So it would run
    unguarded, and only the source shows that they are there.
    """
    frames = traceback.walk_stack(inspect.currentframe())
    caller, line = next(one for one in frames if one[0].f_globals is not globals())
    source = [text.strip() for text in linecache.getlines(caller.f_code.co_filename)[line - 1 :]]
    heading = takewhile(lambda text: not re.match(r"(async )?def ", text), source)
    decorators = [position for position, text in enumerate(heading) if text.startswith("@")]
    is_above_another = 0 in decorators and len(decorators) > 1
    if is_above_another or hasattr(function, "__wrapped__"):
        raise TypeError(
            f"{function.__name__} is decorated already. Put guard beneath any other decorator, "
            "or on a function of your own that calls it."
        )


def _omitted(function: Callable[..., Any], omit: Collection[str], *, in_class: bool) -> set[str]:
    names = list(inspect.signature(function).parameters)
    omitted = {omit} if isinstance(omit, str) else set(omit)
    if unknown := sorted(omitted.difference(names)):
        raise TypeError(f"omit names {unknown[0]!r}, which is not a parameter of {function.__name__}.")
    return omitted | ({"self", "cls"}.intersection(names[:1]) if in_class else set())
