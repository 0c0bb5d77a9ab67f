"""A card's parts as HTML, for the chat, the admin and the widget."""

from collections.abc import Iterable
from typing import assert_never

from django.template.loader import get_template
from django.utils.safestring import SafeString, mark_safe

from elicit_app.cards import parts
from elicit_app.cards.parts import Part
from elicit_app.rendering.literal import has_room, verbatim

_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


def draw(drawn: Part | Iterable[Part] | None) -> SafeString:
    several = drawn if isinstance(drawn, Iterable) else [drawn] if drawn else []
    return mark_safe("".join(get_template(template_of(part)).render({"part": part}) for part in several))


def template_of(part: Part) -> str:
    match part:
        case parts.Code(role="command" | "diff" | "shape"):
            name: str = part.role
        case parts.ToolCall():
            name = "tool_call"
        case parts.RuleLink():
            name = "rule_link"
        case (
            parts.Alert()
            | parts.Reference()
            | parts.Prose()
            | parts.Note()
            | parts.Code()
            | parts.Items()
            | parts.Link()
            | parts.Attachments()
            | parts.Arguments()
            | parts.Comparison()
            | parts.Input()
            | parts.Thread()
            | parts.Moves()
            | parts.Votes()
            | parts.Outcome()
            | parts.Afterwards()
        ):
            name = type(part).__name__.lower()
        case _:
            assert_never(part)
    return f"elicit/parts/{name}.html"


def diff_lines(diff: str) -> SafeString:
    """With too many lines to colour, its signs still say what changes."""
    shown: str = verbatim(diff)
    lines = [("", shown)]
    if has_room(diff, diff.count("\n")):
        lines = [(_DIFF_CLASSES.get(line[:1], ""), line) for line in shown.split("\n")]
    return mark_safe("".join(f'<span class="line {kind}">{line}\n</span>' for kind, line in lines))


def text_preview(text: str) -> SafeString:
    """A file's line ends are its system's habit, and hide nothing."""
    return verbatim(text.replace("\r\n", "\n"))


def tone(vote: parts.Vote) -> str:
    if not vote.counts:
        return ""
    return "done" if vote.is_approval else "blocked"
