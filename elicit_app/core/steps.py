"""Writes to the steps that an agent shows under its messages."""

from typing import Any

from django.utils import timezone

from elicit_app.core import events, policy, threads
from elicit_app.core.caller import Caller
from elicit_app.models import Message, Step
from elicit_app.protocol import JSONObject


def add(
    message: Message, *, by: Caller, status: str, origin: JSONObject, text: str = "", order: int = 0
) -> Step:
    """A repeat gives the first step again. Its twin would otherwise be left running for ever."""
    columns = {"text": text, "status": status, "order": order, "origin": origin}
    with events.writing(message.chat_id):
        message.refresh_from_db()
        policy.require_editable(message, by)
        step = message.steps.filter(**columns).first()
        if step is None:
            threads.require_room_for_step(message, steps=1, characters=len(text))
            step = Step(message=message, **columns)
            _save(step, by)
    return step


def change(step: Step, *, by: Caller, origin: JSONObject, **columns: Any) -> None:
    """Set some of `text`, `status` and `order`, and add to what an adapter keeps in `origin`."""
    with events.writing(step.message.chat_id):
        step.refresh_from_db(from_queryset=Step.objects.select_related("message"))
        policy.require_editable(step.message, by)
        columns["origin"] = (step.origin or {}) | origin
        if all(getattr(step, name) == value for name, value in columns.items()):
            return
        growth = len(columns.get("text", step.text)) - len(step.text)
        threads.require_room_for_step(step.message, steps=0, characters=growth)
        for name, value in columns.items():
            setattr(step, name, value)
        _save(step, by)


def _save(step: Step, by: Caller) -> None:
    """A step is shown beside a pending card, so its event keeps its words."""
    step.updated_at = timezone.now()
    step.save()
    events.record(
        events.Type.MESSAGE_UPDATED,
        step.message.chat_id,
        by,
        message_id=step.message_id,
        elicitation_id=step.message.about_id,
        step=step.id,
        step_text=step.text,
    )
