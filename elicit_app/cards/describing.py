"""The one place that says what a question shows."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from elicit_app.calls.call import Call
from elicit_app.cards import attached, outcomes, passing, tool_calls, wording
from elicit_app.cards.card import Card
from elicit_app.cards.gist import gist
from elicit_app.cards.inputs import Inputs, evidence
from elicit_app.cards.parts import Link, Note, Part, Prose, Thread
from elicit_app.dialects import comments
from elicit_app.protocol import builders
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.schema import answers
from elicit_app.schema.compile import compile_form
from elicit_app.schema.fields import Field


def card(record: ElicitationRecord) -> Card:
    call = Call.of(record.call) if record.call else None
    # A call's schema only repeats it, for programs that know no calls.
    form = compile_form(builders.confirmation() if call else record.schema or {})
    shown = record.shown or wording.current(record)
    chosen = answers.picks(form, record.content) if record.content else []
    fields = Inputs(record.text_format, chosen, attached.FieldFiles(record.id, record.attachments))
    inputs = fields.of_form(form)
    placeholder = shown.placeholder_text
    return Card(
        id=record.id,
        link=record.link,
        status=record.status,
        revision=record.revision,
        agent=record.agent,
        origins=tuple(filter(None, _origins(record, form, call))),
        asked_at=record.created_at,
        expires_at=record.expires_at,
        danger=record.danger,
        priority=record.priority,
        two_step=record.two_step,
        accept_label="Run" if "command" in form.hints or (call and call.command is not None) else "Confirm",
        comment_fate=comments.fate(record.dialect, record.metadata, record.schema, record.call),
        gist=gist(record.message, record.text_format, record.url, record.schema, record.call),
        form=form,
        placeholder=Prose(placeholder, record.text_format, "placeholder") if placeholder else None,
        question=(*_question(record, form, call), *fields.unplaced(form)),
        inputs=inputs,
        thread=Thread(tuple(map(wording.remark, shown.thread))) if shown.thread else None,
        assignees=Note(", ".join(record.assignees), "For") if record.assignees else None,
        moves=passing.moves(record),
        alerts=tuple(passing.alerts(record)),
        votes=wording.votes(record, shown),
        outcome=outcomes.outcome(record, form),
        afterwards=wording.afterwards(record, shown),
    )


def _origins(record: ElicitationRecord, form: Field, call: Call | None) -> Iterator[str | None]:
    if not call or call.name != record.tool_name:
        yield record.tool_name
    yield form.hints.get("source")
    if session := record.session:
        yield f"Session {session.get('label') or session['id']}"
        yield session.get("subagent") and f"Subagent {session['subagent']}"


def _question(record: ElicitationRecord, form: Field, call: Call | None) -> Iterator[Part]:
    risks = tool_calls.risks_in(record, edited=False)
    # Where the only risks came with an edit, the outcome warns of them.
    if risks or (record.danger and not record.risks):
        yield tool_calls.alert(risks)
    if record.replaces:
        yield outcomes.reference("Revised from an earlier question", record.replaces, record)
    files = filter(None, [attached.part(record.attachments)])
    if call:
        yield from tool_calls.parts(call, risks)
        yield from tool_calls.descriptions(call, record.message, record.text_format)
        yield from files
        return
    if context := form.hints.get("context"):
        yield Prose(context, record.text_format, "context")
    yield Prose(record.message, record.text_format, "question")
    yield from evidence(form.hints)
    yield from files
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
