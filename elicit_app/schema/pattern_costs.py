"""The most that a regular expression can cost to compile, and to match against a text."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jsonschema_rs

from elicit_app.schema import keeping, work

BACKTRACKS = 100_000

_COUNT = r"\{\s*(\d*)\s*(?:,\s*(\d*)\s*)?\}"
_TOKEN = re.compile(
    rf"{_COUNT}|\\[pP]\{{[^}}]{{0,60}}\}}|\\.|\[(?>\\.|[^\]\\])*+\]?|\((?:\?<?[=!]|\?[^:>)]{{0,60}}[:>])?|.",
    re.S,
)
_LOOKAROUND = re.compile(r"\(\?<?[=!]")
_BACKTRACKING = re.compile(r"\(\?(<?[=!]|[>(]|P=)|\\[1-9bBkKGZ<>]|[*+?}]\+")
# Comments, subroutines and odd brackets can hide from `_TOKEN` what is repeated.
_OBSCURE = re.compile(r"\(\?[a-zA-Z-]{0,9}[x#]|\(\?P>|\\g|\[\^?\]|\[\^?\[")
_STEPS_A_STATE = 0.015
_MOST_CHARACTERS = 50_000


@dataclass
class _Size:
    # How many of its states can be live at one character.
    width: float = 0
    building: float = 0
    looks_around: bool = False


@dataclass(frozen=True)
class _Shape:
    width: float
    building: float
    backtracks: bool
    # Whether a lookaround stands in a loop, and so can read the rest of the text at each character.
    rereads: bool
    # The most characters that one try can read.
    reach: float
    # Where only word boundaries make it backtrack: what follows the last, which alone can read far in a try.
    tail: "_Shape | None" = None


def to_compile(patterns: Collection[str]) -> float:
    if sum(map(len, patterns)) > _MOST_CHARACTERS:
        return math.inf
    return sum(30 + 4 * len(pattern) + _shape(pattern).building for pattern in patterns)


def pay_to_match(pattern: str, texts: list[str]) -> None:
    """The engine cannot be stopped, and holds every other thread up while it runs."""
    shape = work.once((_shape, pattern), lambda: _shape(pattern))
    cause = f"The text is too long or too hard for the pattern {pattern[:60]}"
    if not shape.backtracks:
        work.spend(sum(map(len, texts)) * shape.width * _STEPS_A_STATE, cause)
        return
    for text in texts:
        one_try = 0.05 + _one_pass(shape, text)
        tries = len(text) if shape.rereads else 0
        # Its worst case is far above its usual one, so it is tried with more and more patience.
        for backtracks in (4, 64, 1024, 16_384, BACKTRACKS):
            steps = (tries + backtracks) * one_try
            if shape.tail:
                one_way = shape.building * _STEPS_A_STATE + _one_pass(shape.tail, text)
                steps = min(steps, 4 * one_try + backtracks * (0.1 + one_way))
            work.spend(10 + steps, cause)
            if _ends(pattern, text, backtracks):
                break
        else:
            raise work.TooCostly(cause)


def _one_pass(shape: _Shape, text: str) -> float:
    return min(len(text), shape.reach) * shape.width * _STEPS_A_STATE


def _ends(pattern: str, text: str, backtracks: int) -> bool:
    def paid_for() -> Any:
        work.spend(to_compile([pattern]))
        return _matcher(pattern, backtracks)

    errors = work.once((pattern, backtracks), paid_for).iter_errors(text)
    return all(isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Pattern) for error in errors)


@keeping.up_to(300_000)
def _matcher(pattern: str, backtracks: int) -> tuple[Any, float]:
    options, steps = jsonschema_rs.FancyRegexOptions(backtrack_limit=backtracks), to_compile([pattern])
    try:
        return jsonschema_rs.validator_for({"pattern": pattern}, pattern_options=options), steps
    except jsonschema_rs.ValidationError:
        # It stands where an old draft does not look, and so is never matched.
        return jsonschema_rs.validator_for(True), steps


@lru_cache(maxsize=256)
def _shape(pattern: str) -> _Shape:
    if _OBSCURE.search(pattern):
        repeats = math.prod(_most(count) for count in re.finditer(_COUNT, pattern))
        return _Shape(
            len(pattern) * repeats, _building(pattern) * len(pattern) * repeats, True, True, math.inf
        )
    groups, last = [_Size()], _Size()
    # Whether all that came before has one length. A counted character then has one live state, not many.
    is_in_step = pattern.startswith("^") and "|" not in pattern and "(?m" not in pattern
    rereads = is_endless = False
    for found in _TOKEN.finditer(pattern):
        token = found[0]
        if token[0] == "(":
            is_look = bool(_LOOKAROUND.match(token))
            groups.append(_Size(building=50 * is_look, looks_around=is_look))
            last = _Size()
        elif token in "*+?" or found[1] is not None:
            more = _most(found) - 1
            is_lone = is_in_step and len(groups) == 1 and last.width <= 1
            groups[-1].width += 0 if is_lone else last.width * more
            groups[-1].building += last.building * more
            last = _Size(last.width * (more + 1), last.building * (more + 1), last.looks_around)
            rereads |= last.looks_around and token != "?"
            is_endless |= token in "*+" or found[2] == ""
            is_in_step &= groups[-1].looks_around and len(groups) > 1
        else:
            is_class = token[0] in "[\\."
            is_end = token == ")" and len(groups) > 1
            last = groups.pop() if is_end else _Size(1 if is_class else 0.125, _building(token))
            groups[-1].width += last.width
            groups[-1].building += last.building
            groups[-1].looks_around |= last.looks_around and len(groups) > 1
    width, building = 1 + sum(one.width for one in groups), sum(one.building for one in groups)
    backtracks = bool(_BACKTRACKING.search(pattern))
    reach = math.inf if is_endless else building
    return _Shape(width, building, backtracks, rereads, reach, _tail(pattern) if backtracks else None)


def _tail(pattern: str) -> _Shape | None:
    depth, start = 0, 0
    for found in _TOKEN.finditer(pattern):
        depth += (found[0][0] == "(") - (found[0] == ")")
        if not depth and found[0] == "|":
            return None
        if not depth and found[0] == r"\b":
            start = found.end()
    is_plain = start and not _BACKTRACKING.search(pattern.replace(r"\b", "b"))
    return _shape(pattern[start:]) if is_plain else None


def _most(count: re.Match[str]) -> float:
    """How many copies a count makes. A loop makes one."""
    return max(1, min(float(count[2] or count[1] or 1), 1e9))


def _building(token: str) -> float:
    """A Unicode class is compiled to the byte sequences of all its members."""
    if re.search(r"\\[pP]", token):
        return 400
    return 12 if re.search(r"^\.|\[\^|\\[SWDux]|-[^ -~]", token) else 1 + len(token) / 10
