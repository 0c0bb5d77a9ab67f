"""The parts of a card as `markup`: all of them, or nothing."""

from collections.abc import Iterable, Iterator, Mapping
from typing import assert_never

from elicit_app.cards import parts, spans
from elicit_app.integrations.messengers import markup
from elicit_app.protocol import Status
from elicit_app.rendering import budget

# The rest of a message is kept for the heading, the outcome and the link.
MAX_LENGTH = markup.MAX_TEXT - 900
# A messenger may drop formatting past 100 of them.
_MAX_TAGS = 90
# No message is longer as HTML, so longer HTML need not be measured.
_MAX_MARKUP = 8 * markup.MAX_TEXT
_STATUS_MARKS = {Status.ACCEPTED: "✅", Status.DECLINED: "⛔", Status.EXPIRED: "⌛"}

# What the options of the field that has buttons are listed under, by the field's name.
Markers = Mapping[str, list[str]]


@budget.page()
def whole(drawn: Iterable[parts.Part], markers: Markers, room: int = MAX_LENGTH) -> str | None:
    """`None` if they do not fit. It stops there, so a huge card costs no more than a full one."""
    text = ""
    for part in drawn:
        separator = "\n\n" if text else ""
        for line in lines(part, markers):
            text += separator + line
            separator = "\n"
            if not fits(text, room):
                return None
    return text


def fits(text: str, room: int = MAX_LENGTH) -> bool:
    return len(text) <= _MAX_MARKUP and text.count("</") <= _MAX_TAGS and markup.length(text) <= room


def has_button(choice: parts.Choice) -> bool:
    """One that needs more from the person, or lets them choose how a session starts, has none."""
    return not choice.detail and choice.action != "new_session"


def lines(part: parts.Part, markers: Markers) -> Iterator[str]:
    match part:
        case parts.Alert():
            yield f"⚠️ <b>{markup.prose(part.text)}</b>"
            yield from (f"• {markup.prose(reason)}" for reason in part.reasons)
        case parts.Reference():
            yield markup.prose(f"{part.text}: {part.link}")
        case parts.Prose():
            yield markup.rich(part.text, part.text_format)
        case parts.Note():
            yield markup.prose(f"{part.label} {part.text}" if part.label else part.text)
        case parts.Code():
            if part.caption:
                yield markup.prose(part.caption)
            yield markup.block(part.text)
        case parts.Items():
            yield f"<b>{markup.prose(part.title)}</b>"
            for item in part.items:
                yield markup.prose("• " + " · ".join(filter(None, (item.grade, item.label, item.detail))))
        case parts.Link():
            yield markup.prose(f"At {part.host}:")
            yield markup.block(part.url)
        case parts.Attachments():
            yield named_files(part.files)
        case parts.ToolCall() | parts.Arguments() | parts.Comparison() | parts.RuleLink():
            yield from _of_a_call(part)
        case parts.Input():
            yield from _input(part, markers)
        case parts.Thread():
            yield from map(_remark, part.remarks)
        case parts.Moves():
            for move in part.moves:
                comment = f": “{move.comment}”" if move.comment else ""
                yield markup.prose(f"{move.at:%d %b, %H:%M} UTC · {move.text}{comment}")
        case parts.Votes():
            yield from _votes(part)
        case parts.Outcome():
            yield from _outcome(part)
        case parts.Afterwards():
            yield from _afterwards(part)
        case _:
            assert_never(part)


def named_files(files: Iterable[parts.Attachment]) -> str:
    return "📎 " + markup.line(", ".join(file.name for file in files), 300)


def _of_a_call(part: parts.CallPart) -> Iterator[str]:
    match part:
        case parts.ToolCall():
            yield markup.code(part.name) + (f" in {markup.code(part.cwd)}" if part.cwd else "")
            yield from _marked(part.command or part.path)
        case parts.Arguments():
            for argument in part.arguments:
                yield markup.code(argument.name) + _aside([argument.kind])
                yield from _marked(argument.value)
        case parts.Comparison():
            yield markup.prose(f"{part.caption}:")
            if part.stretches:
                yield markup.block("\n".join(map(spans.signed, part.stretches)))
            yield from _pointed_out(tuple(span for stretch in part.stretches for span in stretch.text))
        case parts.RuleLink():
            yield markup.prose(f"The rule: {part.site}{part.path}")
        case _:
            assert_never(part)


def _marked(text: parts.Marked) -> Iterator[str]:
    if text:
        yield markup.block(spans.plain(text))
    yield from _pointed_out(text)


def _pointed_out(text: parts.Marked) -> Iterator[str]:
    """There is no formatting within a block of code."""
    for label, pieces in (("Changed:", spans.changed(text)), ("⚠️ Risky:", spans.risky(text))):
        if pieces:
            yield f"{label} {markup.code(' … '.join(pieces))}"


def _input(field: parts.Input, markers: Markers) -> Iterator[str]:
    label = "".join([field.label, *(f": {badge.text}" for badge in field.badges)])
    yield f"<b>{markup.prose(label)}</b>{_aside(field.marks)}"
    for part in field.parts:
        yield from lines(part, markers)
    if field.default:
        yield "Default:"
        yield markup.block(field.default)
    listed_under = markers.get(field.control.name) or ["•"] * len(field.choices)
    for marker, choice in zip(listed_under, field.choices, strict=True):
        yield from _choice(marker, choice, markers)
    for inner in field.inputs:
        yield from _input(inner, markers)


def _choice(marker: str, choice: parts.Choice, markers: Markers) -> Iterator[str]:
    marks = [badge.text for badge in choice.badges]
    if choice.is_default:
        marks.append("default")
    if not has_button(choice):
        marks.append("no button here")
    yield f"{marker} {markup.prose(choice.label)}{_aside(marks)}"
    for part in (*choice.parts, *choice.opens):
        for line in lines(part, markers):
            yield line if line.startswith("<pre>") else f"    {line}"


def _aside(marks: Iterable[str]) -> str:
    said = ", ".join(marks)
    return f" <i>({markup.prose(said)})</i>" if said else ""


def _remark(remark: parts.Remark) -> str:
    """Quoted, so that its words cannot pass for the question's or the bot's."""
    author = f"<b>{markup.prose(remark.author)}</b>" + (" (edited)" if remark.is_edited else "")
    files = f"\n{named_files(remark.attachments.files)}" if remark.attachments else ""
    return f"<blockquote>{author}\n{markup.rich(remark.text, remark.text_format)}{files}</blockquote>"


def _votes(votes: parts.Votes) -> Iterator[str]:
    yield f"<b>{markup.prose(votes.tally)}</b>"
    for vote in votes.votes:
        yield markup.prose(f"• {vote.sentence}")
        if vote.saw is not None:
            yield markup.prose(vote.saw_caption)
            yield from map(_remark, vote.saw)


def _outcome(outcome: parts.Outcome) -> Iterator[str]:
    """Cut short, so that it always has room. Its own `parts` are drawn after it where they fit."""
    mark = "↪" if outcome.ran_elsewhere else _STATUS_MARKS.get(outcome.status, "✖")
    yield f"{mark} <b>{markup.line(outcome.sentence, 110)}</b>"
    if outcome.answers:
        is_only = len(outcome.answers) == 1
        said = [one.text if is_only else f"{one.label}: {one.text}" for one in outcome.answers]
        yield markup.line("; ".join(said), 220)
    if outcome.comment:
        yield f"<i>{markup.line(outcome.comment, 120)}</i>"


def _afterwards(afterwards: parts.Afterwards) -> Iterator[str]:
    yield f"<b>{markup.prose(afterwards.title)}</b>"
    # The words from before are on the card above.
    for change in afterwards.changes:
        yield markup.prose(change.sentence)
        if change.now:
            yield _remark(change.now)
