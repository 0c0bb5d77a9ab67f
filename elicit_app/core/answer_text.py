"""A question's answer as a list or an export has it."""

from elicit_app.calls import summary as calls
from elicit_app.calls.call import Call
from elicit_app.cards import attached
from elicit_app.models import Elicitation
from elicit_app.schema import summary
from elicit_app.schema.compile import compile_form


def lines(question: Elicitation) -> list[summary.Line]:
    if question.content is None:
        return []
    said = summary.summarize(compile_form(question.schema or {}), question.content)
    return summary.with_files_named(said, attached.records(question.files))


def in_words(question: Elicitation) -> str:
    if question.answered_elsewhere_at:
        return "It ran as asked, approved elsewhere"
    if question.content is None:
        return ""
    if question.arguments is not None:
        return (
            f"Approved with an edit: {calls.of(Call.of({**question.call, 'arguments': question.arguments}))}"
        )
    if question.rule_id:
        return "Allowed by a rule"
    return "; ".join(f"{line.label}: {line.text}" for line in lines(question)) or "Confirmed"
