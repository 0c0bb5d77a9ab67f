"""A card's words, as pieces of plain text. A phrase is found within one piece."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, assert_never

from elicit_app.cards import parts
from elicit_app.cards.card import Card
from elicit_app.protocol import jsontext

# Markdown's marks, around what is read. As on a page, a path or a glob keeps its stars and tildes.
_MARKED = re.compile(
    r"^(?P<fence>```|~~~)[^\n`]*\n(?P<block>(?s:.*?))(?:^(?P=fence)|\Z)"
    r"|`(?P<code>[^`\n]+)`"
    r"|\[(?P<label>[^\[\]\n]*)\]\((?:https?://|mailto:)[^()\s]*\)"
    r"|(?<![A-Za-z0-9/\\*~])(?P<style>\*\*|~~)(?![\s/\\.{?])(?P<styled>[^*~\n]*[^\s*~/\\])(?P=style)(?![*/\\])",
    re.MULTILINE,
)
_ANY_MARK = re.compile(r"[`*~\[]")


def of_card(card: Card) -> Iterator[str]:
    yield from _of_parts(card.parts)
    yield from card.origins
    yield from (card.agent, card.status_label, card.priority_label, "Danger" if card.danger else "")


def of_prose(text: str, text_format: str) -> Iterator[str]:
    """As it reads, where a phrase can run across Markdown's marks, and as it was written."""
    if text_format != "plain":
        yield _as_read(text)
    yield text


def _as_read(text: str) -> str:
    def inside(marked: re.Match[str]) -> str:
        return marked["block"] or marked["code"] or _as_read(marked["label"] or marked["styled"] or "")

    return _MARKED.sub(inside, text) if _ANY_MARK.search(text) else text


def of_json(value: Any) -> Iterator[str]:
    """Its keys and strings, without JSON's escapes. A number reads the same wherever it is shown."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value
        yield from of_json(list(value.values()))
    elif isinstance(value, list):
        for inner in value:
            if isinstance(inner, (str, dict, list)):
                yield from of_json(inner)


def of_schema(schema: Any) -> Iterator[str]:
    """What the asker wrote in it. Its keywords and types are in every question."""
    if isinstance(schema, list):
        for inner in schema:
            yield from of_schema(inner)
    elif not isinstance(schema, dict):
        yield from of_json(schema)
    else:
        for keyword, inner in schema.items():
            if keyword in ("const", "enum", "default", "examples"):
                yield from of_json(inner)
                # The value of an option can be a number that only its title stands for.
                yield "" if isinstance(inner, str) else jsontext.dumps(inner)
            elif keyword == "properties" and isinstance(inner, dict):
                yield from inner
                yield from of_schema(list(inner.values()))
            elif keyword != "type":
                yield from of_schema(inner)


def _of_parts(several: Iterable[parts.Part]) -> Iterator[str]:
    for part in several:
        yield from _of_part(part)


def _of_part(part: parts.Part) -> Iterable[str]:
    match part:
        case parts.Alert():
            return part.text, *part.reasons
        case parts.Reference():
            return [part.text]
        case parts.RuleLink():
            return ()
        case parts.Prose():
            return of_prose(part.text, part.text_format)
        case parts.Note():
            return [f"{part.label} {part.text}"]
        case parts.Code():
            return part.text, part.caption
        case parts.Items():
            return [text for item in part.items for text in (item.label, item.detail, item.grade)]
        case parts.Link():
            return part.url, part.host
        case parts.Attachments():
            return [file.name for file in part.files]
        case parts.ToolCall():
            return _unmarked(part.command), _unmarked(part.path), part.name, part.cwd
        case parts.Arguments():
            return [text for one in part.arguments for text in (one.name, _unmarked(one.value))]
        case parts.Comparison():
            # Its two sides are interleaved. The call's arguments have each of them whole.
            return [part.caption]
        case parts.Input():
            return _of_input(part)
        case parts.Thread():
            return _of_remarks(part.remarks)
        case parts.Moves():
            return [text for move in part.moves for text in (move.text, move.comment)]
        case parts.Votes():
            said = (text for vote in part.votes for text in (vote.sentence, *_of_remarks(vote.saw or ())))
            return part.tally, *said
        case parts.Outcome():
            answers = (f"{line.label}: {line.text}" for line in part.answers)
            return *answers, part.comment, *_of_parts(part.parts), part.sentence
        case parts.Afterwards():
            return _of_remarks(change.now for change in part.changes if change.now)
        case _:
            assert_never(part)


def _of_input(field: parts.Input) -> Iterator[str]:
    yield from (field.label, field.default, *(badge.text for badge in field.badges))
    yield from _of_parts((*field.parts, *field.inputs))
    for choice in field.choices:
        yield from (choice.label, *(badge.text for badge in choice.badges))
        yield from _of_parts((*choice.parts, *choice.opens))


def _of_remarks(remarks: Iterable[parts.Remark]) -> Iterator[str]:
    for remark in remarks:
        yield from of_prose(remark.text, remark.text_format)
        yield remark.author
        yield from _of_part(remark.attachments) if remark.attachments else ()


def _unmarked(text: parts.Marked) -> str:
    return "".join(span.text for span in text)
