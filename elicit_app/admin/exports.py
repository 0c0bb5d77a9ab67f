"""Questions as CSV or JSON Lines, streamed in constant memory."""

import csv
import io
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from django.http import StreamingHttpResponse
from django.utils import timezone

from elicit_app.admin import answers
from elicit_app.admin.question_paging import Branches, nearest_ids
from elicit_app.cards import wording
from elicit_app.cards.card import NOT_WHOLE
from elicit_app.cards.parts import Change
from elicit_app.core import answer_text, closing, payloads
from elicit_app.core.isolation import isolated
from elicit_app.models import Elicitation
from elicit_app.protocol import jsontext
from elicit_app.protocol.recording import timestamp
from elicit_app.protocol.records import FileRecord, MessageRecord

BATCH = 200
# A cell with nothing visible this far in could hide a formula further on.
_REACH = 1000
# The most that a spreadsheet takes, in UTF-16 code units.
LONGEST_CELL = 32_767
_CUT = "… [cut here: the JSONL export has all of it]"
CSV_COLUMNS = (
    *("id", "created_at", "status", "agent", "chat_id", "chat", "tool_name", "danger", "message", "url"),
    *("answer", "content", "comment", "responded_by", "closed_by", "channel", "closed_at", "expires_at"),
    *("collected_at", "votes", "metadata", "schema", "shown_placeholder", "shown_thread", "later_changes"),
    *("call", "arguments", "risks", "rule_id", "session", "answered_elsewhere_at"),
    *("summary", "command", "approved_by", "voters"),
    *("priority", "assignees", "escalations", "reassignments", "stranded_at", "agent_removed_at"),
    *("attached_files", "answer_files"),
)


def response(questions: Branches, kind: str) -> StreamingHttpResponse:
    content_type, write = _FORMATS[kind]
    name = f"elicit-questions-{timezone.localdate()}.{kind}"
    return StreamingHttpResponse(
        write(_rows(questions)),
        content_type=f"{content_type}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def _rows(questions: Branches) -> Iterator[Elicitation]:
    """Newest first. Each batch is a whole query, since the next may run on another thread."""
    last = ""
    while batch := nearest_ids(questions, BATCH, before=last):
        yield from Elicitation.objects.filter(pk__in=batch).select_related("agent", "chat").order_by("-id")
        last = batch[-1]


def _record(question: Elicitation) -> dict[str, Any]:
    """The API's record, and what a reader would otherwise have to work out from it."""
    record = payloads.elicitation(closing.current(question))
    shown = record.shown or wording.current(record)
    afterwards, votes = wording.afterwards(record, shown), wording.votes(record, shown)
    return {
        **record.to_json(),
        "chat": question.chat.title,
        "answer": answer_text.in_words(question) or None,
        "shown_placeholder": shown.placeholder_text,
        "shown_thread": "\n".join(map(_said, shown.thread)) or None,
        "later_changes": "\n".join(map(_in_words, afterwards.changes)) if afterwards else None,
        "summary": payloads.gist(question),
        "command": answers.command(record),
        "approved_by": ", ".join(answers.approvers(record)) or None,
        "voters": "\n".join(vote.sentence for vote in votes.votes) if votes else None,
        "attached_files": _listed(record.attachments),
        "answer_files": _listed(record.files),
    }


def _said(message: MessageRecord) -> str:
    attached = (f"[attached: {file.name}]" for file in message.attachments)
    return " ".join(filter(None, (f"{message.author}:", message.text, *attached)))


def _listed(files: list[FileRecord]) -> str | None:
    return (
        "\n".join(f"{one.name} ({one.size} bytes, {one.id}, SHA-256 {one.sha256})" for one in files) or None
    )


def _line(question: Elicitation, write: Callable[[dict[str, Any]], str]) -> str:
    """A question that cannot be described still has its line, with its columns as they are stored."""
    with isolated(question.id):
        return write(_record(question))
    stored = {column: getattr(question, column, None) for column in CSV_COLUMNS}
    moments = {column: timestamp(value) for column, value in stored.items() if isinstance(value, datetime)}
    names = {"agent": question.agent.name, "chat": question.chat.title}
    responded_by = question.closed_by if question.responded_by_id else None
    return write(stored | moments | names | {"responded_by": responded_by, "answer": NOT_WHOLE})


def _in_words(change: Change) -> str:
    return f"{change.sentence}: {change.now.text}" if change.now else change.sentence


def _json_lines(questions: Iterable[Elicitation]) -> Iterator[str]:
    return (_line(question, _as_json) for question in questions)


def _as_json(record: dict[str, Any]) -> str:
    line = jsontext.dumps(record)
    # JSON allows these in a string, but many readers would end the line there.
    return line.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029") + "\n"


def _csv(questions: Iterable[Elicitation]) -> Iterator[str]:
    # Without the byte-order mark, Excel does not read UTF-8.
    yield "\ufeff" + ",".join(CSV_COLUMNS) + "\r\n"
    yield from (_line(question, _as_csv) for question in questions)


def _as_csv(record: dict[str, Any]) -> str:
    line = io.StringIO()
    # Quoting every cell keeps it whole in a spreadsheet that also splits at semicolons or tabs.
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cell(record[column]) for column in CSV_COLUMNS)
    return line.getvalue()


def cell(value: Any) -> str:
    """Text that no spreadsheet takes for a formula, or finds too long."""
    text = "" if value is None else value if isinstance(value, str) else jsontext.dumps(value)
    first = next((letter for letter in text[:_REACH] if unicodedata.category(letter)[0] not in "CZ"), "")
    is_formula = unicodedata.normalize("NFKC", first) in ("=", "+", "-", "@") or (
        not first and len(text) > _REACH
    )
    return _fitted(f"'{text}" if is_formula or text.startswith(("\t", "\r", "\n")) else text)


def _fitted(text: str) -> str:
    units = text[: LONGEST_CELL + 1].encode("utf-16-le")
    if len(units) <= 2 * LONGEST_CELL:
        return text
    # The cut may fall between the halves of an emoji.
    return units[: 2 * (LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT


_FORMATS = {"csv": ("text/csv", _csv), "jsonl": ("application/jsonl", _json_lines)}
