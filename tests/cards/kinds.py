"""Every kind of card, with a mark of its own in each text that the asker wrote."""

import itertools
import re

from elicit_app.cli.demo import TOUR
from elicit_app.protocol.builders import (
    checkbox,
    choice,
    confirmation,
    end_turn,
    form,
    hinted,
    multi,
    option,
    ranking,
    text,
)

_SHOWN_KEYS = (
    *("message", "title", "description", "context", "command", "diff", "source", "tool_name", "url", "tag"),
    *("label", "detail", "rationale", "tradeoff", "endorsed_by", "preview", "prefill"),
)
_MARK = re.compile(r"zq[0-9]+x")

_WEIGHED = [
    option("a", "First", description="About it", tradeoff="Slow", endorsed_by=["planner", "critic"]),
    option("b", "Second", preview="a = 1"),
]
_EVIDENCE = {
    "context": "Some *background*",
    "diff": "-old\n+new",
    "progress": [{"label": "Build", "status": "done", "detail": "Green"}],
    "consequences": [{"label": "A restart", "severity": "low", "detail": "Brief"}],
    "rationale": "Because",
}
_LINE = form(
    {"kind": {"const": "line", "title": "Kind"}, "size": choice([option("s", description="Small")], "Size")}
)

KINDS = dict(TOUR) | {
    name: {"message": "Which?", "schema": schema}
    for name, schema in {
        "all evidence": {**hinted(confirmation(), source="/srv/app", **_EVIDENCE), "description": "More"},
        "evidence on a field": form({"pick": hinted(choice(_WEIGHED, "Pick"), tag="ci", **_EVIDENCE)}),
        "compact with backers": form(
            {"pick": hinted(choice([_WEIGHED[0], end_turn("c", "Stop")], "Pick"), tag="ci")}, compact=True
        ),
        "ranking with tradeoffs": form({"order": ranking(_WEIGHED, "Order")}),
        "multi with tradeoffs": form({"picks": multi(_WEIGHED, "Picks")}),
        "tagged checkbox": form({"tick": hinted(checkbox("Tick", description="Why not"), tag="ci")}),
        "fixed value": form({"fixed": hinted({"const": 3, "title": "Fixed"}, tag="ci")}),
        "described entries": form(
            {
                "list": {
                    "type": "array",
                    "title": "List",
                    "items": hinted(text(description="One"), context="Each"),
                }
            }
        ),
        "evidence on a multi's items": form(
            {
                "picks": {
                    "type": "array",
                    "items": hinted({"enum": ["a", "b"], "description": "Each"}, **_EVIDENCE),
                }
            }
        ),
        "evidence under a condition": {
            **form({"go": checkbox("Go")}),
            "if": {"properties": {"go": {"const": True}}},
            "then": hinted({}, **_EVIDENCE),
        },
        "described columns": form({"rows": {"type": "array", "title": "Rows", "items": _LINE}}),
    }.items()
}


def marked(body):
    """A copy of a request's body in which each shown text ends in a mark. A row's title is not shown."""
    numbers = itertools.count()

    def mark(value, key="", holder=""):
        if isinstance(value, dict):
            return {
                name: inner if name == "default" else mark(inner, name, key) for name, inner in value.items()
            }
        if isinstance(value, list):
            return [mark(inner, key, holder) for inner in value]
        if isinstance(value, str) and key in _SHOWN_KEYS and (holder, key) != ("items", "title"):
            return f"{value}{'?' if key == 'url' else ' '}zq{next(numbers)}x"
        return value

    return mark(body)


def marks_in(anything):
    return set(_MARK.findall(str(anything)))
