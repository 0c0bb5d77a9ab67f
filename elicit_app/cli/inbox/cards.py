"""A card and its fields, as lines of text."""

from collections.abc import Iterable, Iterator
from typing import assert_never

from elicit_app.cards import parts, spans
from elicit_app.cards.card import Card
from elicit_app.cards.parts import Choice, Input, Part, Remark
from elicit_app.cli import output
from elicit_app.cli.inbox.prompts import Entry
from elicit_app.schema import files
from elicit_app.schema.fields import Field

_EXAMPLES = {"date": "as 2027-01-31", "date-time": "as 2027-01-31T09:30", "time": "as 09:30"}


def card(described: Card, *, with_inputs: bool) -> str:
    """Leave the inputs out only where the first prompt shows them all."""
    marks = [described.priority_label.upper(), "DANGER" if described.danger else ""]
    head = " ".join(filter(None, [*marks, " · ".join([described.agent, *described.origins]), "asks"]))
    if described.expires_at:
        head += f", until {output.local_time(described.expires_at)}"
    shown = [part for part in described.parts if with_inputs or not isinstance(part, Input)]
    return "\n".join(["", f"── {output.one_line(head)}", *lines(shown)])


def lines(shown: Iterable[Part]) -> list[str]:
    found: list[str] = []
    is_after_a_call = False
    for part in shown:
        # Or else it would read as more lines of the command, and those lines as only its description.
        if is_after_a_call and isinstance(part, parts.Prose):
            found.append("Plan:" if part.role == "plan" else "The agent says:")
        found += _lines(part)
        is_after_a_call = isinstance(part, parts.CallPart)
    return found


def title(described: Input, *notes: str) -> str:
    badges = [badge.text for badge in described.badges]
    aside = ", ".join(filter(None, [*badges, *described.marks, *_how_to_type(described.control), *notes]))
    head = output.one_line(f"{described.label} ({aside})" if aside else described.label)
    return "\n".join([head, *lines(described.parts)])


def entry(choice: Choice) -> Entry:
    badges = "".join(f" ({badge.text.lower()})" for badge in choice.badges)
    return Entry(output.one_line(choice.label) + badges, lines(choice.parts))


def _lines(part: Part) -> Iterator[str]:
    match part:
        case parts.Alert():
            yield from (f"! {output.one_line(text)}" for text in (part.text, *part.reasons))
        case parts.Reference():
            yield f"{part.text}: {part.link}"
        case parts.Prose():
            yield from _quoted(part.text)
        case parts.Note():
            yield from _quoted(f"{part.label} {part.text}" if part.label else part.text)
        case parts.Code():
            yield part.caption or f"{part.role.capitalize()}:"
            yield from _quoted(output.verbatim(part.text))
        case parts.Items():
            yield f"{part.title}:"
            for item in part.items:
                detail = f": {item.detail}" if item.detail else ""
                yield from _quoted(f"- [{item.grade.lower()}] {item.label}{detail}")
        case parts.Link():
            yield f"Open this link on {part.host}, then confirm:"
            yield from _quoted(output.verbatim(part.url))
        case parts.Attachments():
            for file in part.files:
                yield from _attached(file)
        case parts.ToolCall() | parts.Arguments() | parts.Comparison() | parts.RuleLink():
            yield from _of_a_call(part)
        case parts.Input():
            yield from _input(part)
        case parts.Thread():
            yield from _remarks(part.remarks)
        case parts.Moves():
            for move in part.moves:
                yield f"{output.local_time(move.at)}  {output.one_line(move.text)}"
                yield from _quoted(move.comment) if move.comment else ()
        case parts.Votes():
            yield from _votes(part)
        case parts.Outcome():
            yield from _outcome(part)
        case parts.Afterwards():
            yield f"{part.title}:"
            for change in part.changes:
                yield output.one_line(change.sentence)
                yield from _quoted(change.now.text) if change.now else ()
        case _:
            assert_never(part)


def _attached(file: parts.Attachment) -> Iterator[str]:
    yield f"Attached: {output.one_line(output.verbatim(file.in_words))}"
    if file.is_image:
        yield "! This is a picture, which is not shown here."
    if start := file.preview.replace("\r\n", "\n").rstrip("\n"):
        yield from _quoted(output.verbatim(start))


def _of_a_call(part: parts.CallPart) -> Iterator[str]:
    match part:
        case parts.ToolCall():
            place = f", in {output.verbatim(part.cwd)}" if part.cwd else ""
            yield output.one_line(f"Tool: {output.verbatim(part.name)}{place}")
            yield from _marked(part.command or part.path)
        case parts.Arguments():
            for argument in part.arguments:
                yield output.one_line(f"{output.verbatim(argument.name)} ({argument.kind}):")
                yield from _marked(argument.value)
        case parts.Comparison():
            yield f"{output.one_line(output.verbatim(part.caption))}:"
            for stretch in part.stretches:
                yield from _quoted(output.verbatim(spans.signed(stretch)))
                yield from _pointed_out(stretch.text)
        case parts.RuleLink():
            yield f"The rule: {part.site}{part.path}"
        case _:
            assert_never(part)


def _marked(text: parts.Marked) -> list[str]:
    return [*_quoted(output.verbatim(spans.plain(text))), *_pointed_out(text)] if text else []


def _pointed_out(text: parts.Marked) -> Iterator[str]:
    """On lines of our own, since any mark within the text could be forged by it."""
    for label, pieces in (("  changed:", spans.changed(text)), ("! Risky:", spans.risky(text))):
        if pieces:
            yield f"{label} {output.one_line(output.verbatim(' … '.join(pieces)))}"


def _input(described: Input) -> Iterator[str]:
    """For reading only."""
    yield from title(described).split("\n")
    if described.default:
        yield from _quoted(f"Default: {described.default}")
    for choice in described.choices:
        label, details = entry(choice)
        yield f"  {'*' if choice.is_chosen else '-'} {label}{' (default)' if choice.is_default else ''}"
        yield from (f"    {line}" for line in (*details, *lines(choice.opens)))
    yield from (f"  {line}" for line in lines(described.inputs))


def _remarks(remarks: Iterable[Remark]) -> Iterator[str]:
    for remark in remarks:
        yield f"{output.one_line(remark.author)} wrote{' (edited)' if remark.is_edited else ''}:"
        yield from _quoted(remark.text) if remark.text else ()
        yield from _lines(remark.attachments) if remark.attachments else ()


def _votes(votes: parts.Votes) -> Iterator[str]:
    yield f"{votes.tally}."
    for vote in votes.votes:
        yield from _quoted(vote.sentence)
        if vote.saw is not None:
            yield output.one_line(vote.saw_caption)
            yield from (f"  {line}" for line in _remarks(vote.saw))


def _outcome(outcome: parts.Outcome) -> Iterator[str]:
    yield f"{output.one_line(outcome.sentence)}, {output.local_time(outcome.at)}."
    for answer in outcome.answers:
        was = f" (changed from {answer.was})" if answer.was else ""
        yield from _quoted(f"{answer.label}: {answer.text}{was}")
    yield from _quoted(outcome.comment) if outcome.comment else ()
    yield from lines(outcome.parts)


def _how_to_type(field: Field) -> Iterator[str]:
    if field.kind in ("file", "files"):
        schema = (field.item or field).schema
        yield from files.media_types(schema)
        if schema["format"] == files.DATA_URL:
            yield f"up to {files.size_in_words(files.most_embedded(schema))}"
        return
    if field.format and not field.is_secret:
        yield _EXAMPLES.get(field.format, field.format)
    if "maxLength" in field.schema:
        yield f"up to {field.schema['maxLength']} characters"


def _quoted(text: str) -> list[str]:
    """Behind a bar, so that an agent's text cannot pose as the inbox's own."""
    return [f"│ {line}" for line in output.safe(text).split("\n")]
