"""What stands in for a card that cannot be described or drawn."""

from django.conf import settings

from elicit_app.cards.card import NOT_WHOLE, Card
from elicit_app.cards.parts import Alert, Outcome, Prose
from elicit_app.models import Elicitation
from elicit_app.protocol import Status
from elicit_app.schema.fields import Field


def of(row: Elicitation) -> Card:
    """From the row's plain columns, since anything else may be what failed. Never offer to accept it."""
    status, verdict = Status(row.status), row.status.title()
    sentence = f"{verdict} by {row.closed_by}" if row.closed_by else verdict
    ran_elsewhere = row.answered_elsewhere_at is not None
    if ran_elsewhere:
        verdict, sentence = "Ran elsewhere", f"It ran, approved in the agent’s own prompt. Here: {sentence}"
    return Card(
        id=row.id,
        link=settings.ELICIT_PUBLIC_URL + row.get_absolute_url(),
        status=status,
        revision=row.revision,
        agent=row.agent.name,
        origins=(row.tool_name,) if row.tool_name else (),
        asked_at=row.created_at,
        expires_at=row.expires_at,
        danger=row.danger,
        priority=row.shown_priority,
        two_step=True,
        accept_label="",
        comment_fate="",
        gist="A question that cannot be shown",
        form=Field("json", "f", (), "Answer", {}),
        placeholder=None,
        question=(Alert(NOT_WHOLE), Prose(row.message, "plain", "question")),
        inputs=(),
        thread=None,
        assignees=None,
        moves=None,
        alerts=(),
        votes=None,
        outcome=Outcome(status, verdict, sentence, row.closed_at, (), row.comment, (), ran_elsewhere)
        if row.closed_at
        else None,
        afterwards=None,
    )
