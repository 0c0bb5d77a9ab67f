"""Rows as the API, the sockets and the webhooks present them."""

from collections.abc import Iterable
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from elicit_app import dialects
from elicit_app.core import presence
from elicit_app.core.events import Notice
from elicit_app.models import Chat, Elicitation, Message, Template
from elicit_app.protocol import JSONObject
from elicit_app.schema import summary
from elicit_app.schema.compile import compile_form


def timestamp(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z") if moment else None


def elicitation(row: Elicitation) -> JSONObject:
    participants = (
        list(row.participants.select_related("user").order_by("id"))
        if row.has_assignees or row.quorum > 1
        else []
    )
    votes = sorted(
        (participant for participant in participants if participant.voted_at),
        key=lambda participant: participant.voted_at or timezone.now(),
    )
    form = compile_form(row.schema) if row.schema is not None and row.content is not None else None
    agent = presence.of(row)
    payload = {
        "id": row.id,
        "chat_id": row.chat_id,
        "message_id": row.placeholder_id,
        "link": settings.ELICIT_PUBLIC_URL + row.get_absolute_url(),
        "agent": row.agent.name,
        "mode": row.mode,
        "status": row.status,
        "message": row.message,
        "text_format": row.text_format,
        "schema": row.schema,
        "url": row.url or None,
        "tool_name": row.tool_name or None,
        "danger": row.danger,
        "metadata": row.metadata,
        "template": row.template or None,
        "callback_url": row.callback_url or None,
        "assignees": [participant.user.username for participant in participants if participant.assigned],
        "quorum": row.quorum,
        "votes": [
            {
                "user": participant.user.username,
                "action": participant.vote,
                "comment": participant.comment or None,
                "channel": participant.channel,
                "at": timestamp(participant.voted_at),
            }
            for participant in votes
        ],
        "thread": [message(one, None) for one in thread(row)],
        "replaces": row.replaces or None,
        "replaced_by": row.replaced_by or None,
        "content": row.content,
        "comment": row.comment or None,
        "changes": summary.changes(form, row.content) if form else [],
        "handoff": row.handoff,
        "responded_by": row.closed_by if row.responded_by_id else None,
        "responded_at": timestamp(row.closed_at) if row.responded_by_id else None,
        "channel": row.channel or None,
        "created_at": timestamp(row.created_at),
        "expires_at": timestamp(row.expires_at),
        "closed_at": timestamp(row.closed_at),
        "agent_waiting": agent.waiting,
        "agent_seen_at": timestamp(agent.seen_at),
        "collected_at": timestamp(agent.collected_at),
        "dialect": row.dialect or None,
        "result": None,
    }
    if row.dialect and not row.is_pending:
        payload["result"] = dialects.result(row.dialect, row.origin, payload)
    return payload


def thread(row: Elicitation) -> list[Message]:
    return list(row.thread.filter(deleted_at=None).order_by("seq")) if row.revision else []


def message(row: Message, elicitation_id: str | None) -> JSONObject:
    return {
        "id": row.id,
        "chat_id": row.chat_id,
        "seq": row.seq,
        "role": row.role,
        "author": row.author,
        "text": "" if row.deleted_at else row.text,
        "text_format": row.text_format,
        "elicitation_id": elicitation_id,
        "about": row.about_id,
        "deleted": row.deleted_at is not None,
        "created_at": timestamp(row.created_at),
        "edited_at": timestamp(row.edited_at),
    }


def messages(rows: Iterable[Message]) -> list[JSONObject]:
    rows = list(rows)
    cards = dict(Elicitation.objects.filter(placeholder__in=rows).values_list("placeholder", "id"))
    return [message(row, cards.get(row.id)) for row in rows]


def chat(row: Chat) -> JSONObject:
    members = list(row.members.all())
    return {
        "id": row.id,
        "title": row.title,
        "link": settings.ELICIT_PUBLIC_URL + row.get_absolute_url(),
        "people": sorted(member.user.username for member in members if member.user),
        "agents": sorted(member.agent.name for member in members if member.agent),
        "last_seq": row.last_seq,
        "created_at": timestamp(row.created_at),
    }


def template(row: Template) -> JSONObject:
    names = ("name", "format", "message", "form", "danger", "slots", "example_slots")
    return {name: getattr(row, name) for name in names}


def frame(notice: Notice, subject: JSONObject) -> JSONObject:
    head = {"seq": notice.seq, "type": notice.type, "chat_id": notice.chat_id}
    return {**head, "actor": notice.actor or None, "at": timestamp(notice.at), **subject}


def frames(notices: list[Notice]) -> list[JSONObject]:
    """Socket frames for stored events. Each carries its message and question as they are now."""
    questions = Elicitation.objects.select_related("agent").filter(pk__in={n.elicitation_id for n in notices})
    asked = {row.id: elicitation(row) for row in questions}
    said = {
        one["id"]: one for one in messages(Message.objects.filter(pk__in={n.message_id for n in notices}))
    }
    found = []
    for notice in notices:
        subject = {
            "elicitation": asked.get(notice.elicitation_id or ""),
            "message": said.get(notice.message_id),
        }
        found.append(frame(notice, {name: value for name, value in subject.items() if value}))
    return found
