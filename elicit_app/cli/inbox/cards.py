"""A question and its options, as lines of text."""

from collections.abc import Iterator

from elicit_app.cli import output
from elicit_app.cli.inbox.prompts import Entry
from elicit_app.client import Elicitation
from elicit_app.protocol import JSONObject
from elicit_app.schema.fields import Field, Option

_LIMITS = {
    "format": "{}",
    "minimum": "at least {}",
    "maximum": "at most {}",
    "maxLength": "up to {} characters",
}
_EXAMPLES = {"date": "as 2027-01-31", "date-time": "as 2027-01-31T09:30", "time": "as 09:30"}


def card(question: Elicitation, form: Field) -> str:
    hints, description = form.hints, form.schema.get("description", "")
    about = [question.agent, hints.get("source"), question.tool_name]
    head = f"{'DANGER  ' if question.danger else ''}{' · '.join(filter(None, about))} asks"
    if question.expires_at:
        head += f", until {output.local_time(question.expires_at)}"
    lines = _quoted(question.message)
    if description not in ("", question.message):
        lines += _quoted(f"\n{description}")
    lines += presentation(hints)
    if "command" in hints:
        lines += ["Command:", *_quoted(output.verbatim(hints["command"]))]
    if question.url:
        lines += ["Open this link, then confirm:", *_quoted(output.verbatim(question.url))]
    if question.quorum > 1:
        voters = ", ".join(vote["user"] for vote in question.votes) or "nobody"
        lines.append(f"It needs {question.quorum} confirmations. So far: {voters}.")
    for message in question.thread:
        lines += [f"{message.author} wrote:", *_quoted(message.text)]
    return "\n".join(["", f"── {output.one_line(head)}", *lines])


def presentation(hints: JSONObject) -> Iterator[str]:
    """The `x-elicit` keys that a form and a field share."""
    if "context" in hints:
        yield from _quoted(f"\n{hints['context']}")
    if "diff" in hints:
        yield from _quoted(output.verbatim(f"\n{hints['diff']}"))
    for item in [*hints.get("consequences", ()), *hints.get("progress", ())]:
        state = (item.get("severity") or item.get("status") or "").replace("_", " ")
        detail = f": {item['detail']}" if item.get("detail") else ""
        yield from _quoted(f"- {state and f'[{state}] '}{item['label']}{detail}")
    if "rationale" in hints:
        yield from _quoted(f"Why: {hints['rationale']}")


def title(field: Field, *notes: str) -> str:
    limits = [text.format(field.schema[key]) for key, text in _LIMITS.items() if key in field.schema]
    about = [
        field.hints.get("tag"),
        None if field.needs_input or field.kind in ("boolean", "const") else "optional",
        *([_EXAMPLES[field.format]] if field.format in _EXAMPLES else limits),
        *notes,
    ]
    aside = ", ".join(filter(None, about))
    head = output.one_line(f"{field.label} ({aside})" if aside else field.label)
    description = _quoted(field.description) if field.description else []
    return "\n".join([head, *description, *presentation(field.hints)])


def entry(option: Option) -> Entry:
    hints = option.hints
    badges = [
        "recommended" if option.recommended else "",
        "your position" if option.is_position else "",
        {"end_turn": "ends the turn", "new_session": "starts a new session"}.get(hints.get("action", ""), ""),
    ]
    details = [
        option.description,
        hints.get("tradeoff") and f"Tradeoff: {hints['tradeoff']}",
        hints.get("endorsed_by") and f"Endorsed by {', '.join(hints['endorsed_by'])}",
        output.verbatim(hints.get("preview", "")),
    ]
    label = output.one_line(option.label) + "".join(f" ({badge})" for badge in badges if badge)
    return Entry(label, [line for text in filter(None, details) for line in output.safe(text).split("\n")])


def prefill(text: str) -> str:
    return "\n".join(["This will be sent as your next message:", *_quoted(output.verbatim(text))])


def _quoted(text: str) -> list[str]:
    """Behind a bar, so that an agent's text cannot pose as the inbox's own."""
    return [f"│ {line}" for line in output.safe(text).split("\n")]
