"""The one place that says what a question shows."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from elicit_app.cards import invisible, outcomes, wording
from elicit_app.cards.card import Card
from elicit_app.cards.inputs import Inputs, evidence
from elicit_app.cards.parts import Alert, Link, Note, Part, Prose, Thread
from elicit_app.dialects import comments
from elicit_app.protocol import JSONObject
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.schema import answers, hints
from elicit_app.schema.compile import compile_form
from elicit_app.schema.fields import Field

DANGER = "This may not be reversible. Read it before you agree."
_GIST_LENGTH = 400


def card(record: ElicitationRecord) -> Card:
    form = compile_form(record.schema or {})
    shown = record.shown or wording.current(record)
    chosen = answers.picks(form, record.content) if record.content else []
    fields = Inputs(record.text_format, chosen)
    inputs = fields.of_form(form)
    placeholder = shown.placeholder_text
    return Card(
        id=record.id,
        link=record.link,
        status=record.status,
        revision=record.revision,
        agent=record.agent,
        origins=tuple(filter(None, (record.tool_name, form.hints.get("source")))),
        asked_at=record.created_at,
        expires_at=record.expires_at,
        danger=record.danger,
        two_step=record.two_step,
        accept_label="Run" if "command" in form.hints else "Confirm",
        comment_fate=comments.fate(record.dialect, record.metadata, record.schema),
        gist=gist(record.message, record.url, record.schema),
        form=form,
        placeholder=Prose(placeholder, record.text_format, "placeholder") if placeholder else None,
        question=(*_question(record, form), *fields.unplaced(form)),
        inputs=inputs,
        thread=Thread(tuple(map(wording.remark, shown.thread))) if shown.thread else None,
        assignees=Note(", ".join(record.assignees), "For") if record.assignees else None,
        votes=wording.votes(record, shown),
        outcome=outcomes.outcome(record, form),
        afterwards=wording.afterwards(record, shown),
    )


def gist(message: str, url: str | None, schema: JSONObject | None) -> str:
    """What would happen comes before what the model says of it. Invisible characters are already marked."""
    deed = hints.command(schema) or url or ""
    # A command's own line breaks and padding could push its end out of sight, or pass for ours.
    deed = invisible.in_code(invisible.opening(deed.strip()), invisible.bracketed).replace("\n", " ⏎ ")
    words = invisible.in_prose(invisible.opening(message), invisible.bracketed)
    line = " ".join((f"{deed} — {words}" if deed else words).split())
    return line if len(line) <= _GIST_LENGTH else line[: _GIST_LENGTH - 1] + "…"


def _question(record: ElicitationRecord, form: Field) -> Iterator[Part]:
    if record.danger:
        yield Alert(DANGER)
    if record.replaces:
        yield outcomes.reference("Revised from an earlier question", record.replaces, record)
    if context := form.hints.get("context"):
        yield Prose(context, record.text_format, "context")
    yield Prose(record.message, record.text_format, "question")
    yield from evidence(form.hints)
    if record.url:
        yield Link(record.url, _host(record.url))
    if form.kind == "group" and form.description not in ("", record.message):
        yield Note(form.description)


def _host(url: str) -> str:
    host = urlsplit(url).hostname or ""
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return ascii(host)
