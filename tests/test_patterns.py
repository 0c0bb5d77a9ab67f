"""Before 3.11.5, Python's `(?:…)*+` can keep text that its last, failed round took. `(?>…)*+` never does."""

import re
from importlib import import_module
from re import _parser

import pytest

from tests.support.server import ROOT

pytestmark = pytest.mark.runs_once

# Each either matches whole or takes nothing.
SAFE = {"ATOMIC_GROUP", "ANY", "GROUPREF", "IN", "LITERAL", "NOT_LITERAL"}


def unsafe_repeats(node):
    if isinstance(node, tuple) and node and node[0] is _parser.POSSESSIVE_REPEAT:
        body = node[1][2]
        if len(body) > 1 or body[0][0].name not in SAFE:
            yield body
    if isinstance(node, tuple | list | _parser.SubPattern):
        for child in node:
            yield from unsafe_repeats(child)


def is_unsafe(pattern):
    return any(True for _ in unsafe_repeats(_parser.parse(pattern.pattern, pattern.flags)))


def possessive_patterns():
    for path in ROOT.glob("elicit_app/**/*.py"):
        source = path.read_text()
        if "re.compile" in source and re.search(r"[*+?}]\+", source):
            module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            for value in vars(module).values():
                held = value if isinstance(value, tuple) else [value]
                yield from (one for one in held if isinstance(one, re.Pattern))


def test_every_possessive_group_is_atomic():
    assert is_unsafe(re.compile(r"a|(b(?:cd?e)*+)"))
    patterns = list(possessive_patterns())
    assert len(patterns) > 10
    assert [one.pattern for one in patterns if is_unsafe(one)] == []
