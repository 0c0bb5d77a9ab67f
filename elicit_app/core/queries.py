"""Reads that check access. To anyone outside a chat, it and its contents do not exist."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from elicit_app.core import closing, policy
from elicit_app.core.caller import Caller
from elicit_app.models import Agent, Chat, Elicitation, Event, Member, Message, Participant, Step, rows
from elicit_app.models.elicitations import BY_PRIORITY, OPEN
from elicit_app.models.prepared import prepared
from elicit_app.protocol.errors import NotFound

_NO_CHAT = "There is no chat with this chat_id, or you are not a member of it."


def chat_ids(caller: Caller) -> QuerySet:
    return Member.objects.filter(**caller.party).values_list("chat_id", flat=True)


def chat_ids_of(user_id: int | None) -> QuerySet:
    return Member.objects.filter(user=user_id).values_list("chat_id")


def chats(caller: Caller) -> QuerySet[Chat]:
    return Chat.objects.filter(pk__in=chat_ids(caller))


def chat(caller: Caller, chat_id: str) -> Chat:
    require_member(caller, chat_id)
    return Chat.objects.get(pk=chat_id)


def is_member(caller: Caller, chat_id: str) -> bool:
    [(column, party_id)] = caller.party.items()
    return bool(
        rows.first(f"SELECT 1 FROM elicit_member WHERE chat_id = %s AND {column} = %s", chat_id, party_id)
    )


def require_member(caller: Caller, chat_id: str) -> None:
    if not is_member(caller, chat_id):
        raise NotFound(_NO_CHAT)


class Asker(NamedTuple):
    # With only the columns that asking needs.
    agent: Agent
    # Whether an active person is in the chat.
    has_people: bool
    # Whether anyone in it is told of questions away from the tab.
    has_contacts: bool


def asker(caller: Caller, chat_id: str) -> Asker:
    """An agent about to ask in a chat. One query also does the work of `require_member`."""
    found = rows.first(
        "SELECT a.announces_new, a.announces_stranded,"
        " EXISTS (SELECT 1 FROM elicit_member p JOIN auth_user u ON u.id = p.user_id"
        " WHERE p.chat_id = m.chat_id AND u.is_active),"
        " EXISTS (SELECT 1 FROM elicit_member p JOIN elicit_contact c ON c.user_id = p.user_id"
        " WHERE p.chat_id = m.chat_id AND c.is_on)"
        " FROM elicit_member m JOIN elicit_agent a ON a.id = m.agent_id"
        " WHERE m.chat_id = %s AND m.agent_id = %s",
        chat_id,
        caller.agent_id,
    )
    if found is None:
        raise NotFound(_NO_CHAT)
    new, stranded, has_people, has_contacts = map(bool, found)
    agent = rows.partial(
        Agent, id=caller.agent_id, name=caller.name, announces_new=new, announces_stranded=stranded
    )
    return Asker(agent, has_people, has_contacts)


def message(caller: Caller, message_id: str) -> Message:
    """Deleted ones included."""
    found = Message.objects.filter(pk=message_id).first()
    if found is None or not is_member(caller, found.chat_id):
        raise NotFound("There is no such message.")
    return found


def step(caller: Caller, step_id: str) -> Step:
    found = Step.objects.select_related("message").filter(pk=step_id).first()
    if found is None or not is_member(caller, found.message.chat_id):
        raise NotFound("There is no such message log.")
    return found


def messages(chat_id: str) -> QuerySet[Message]:
    """What a chat shows, oldest first. A deleted placeholder stays, to hold its card."""
    shown = Q(deleted_at__isnull=True) | Q(elicitation__isnull=False)
    return Message.objects.filter(shown, chat=chat_id).order_by("seq")


def elicitation(caller: Caller, elicitation_id: str) -> Elicitation:
    [(column, party_id)] = caller.party.items()
    found = rows.first(
        f"SELECT {rows.columns(Elicitation, 'e')}, {rows.columns(Agent, 'a')} FROM elicit_elicitation e"
        " JOIN elicit_agent a ON a.id = e.agent_id JOIN elicit_member m ON m.chat_id = e.chat_id"
        f" WHERE e.id = %s AND m.{column} = %s",
        elicitation_id,
        party_id,
    )
    if found is None:
        raise NotFound("There is no such question.")
    question, question.agent = rows.build(found, Elicitation, Agent)
    return closing.current(question)


def elicitations(caller: Caller, *, status: str = "", chat_id: str = "") -> QuerySet[Elicitation]:
    closing.expire_due()
    found = Elicitation.objects.select_related("agent")
    if chat_id:
        require_member(caller, chat_id)
    found = found.filter(chat=chat_id) if chat_id else found.filter(chat__in=chat_ids(caller))
    return found.filter(OPEN) if status == "PENDING" else found.filter(status=status) if status else found


def elicitations_among(person: Caller, ids: Iterable[str]) -> list[Elicitation]:
    """Those of these that the person may see."""
    return [closing.current(question) for question in _among(person.user_id, list(ids))]


@prepared
def _among(user_id: int | None, ids: list[str]) -> QuerySet[Elicitation]:
    # `Exists` keeps the planner on these ids, and off each chat's whole history.
    is_theirs = Exists(Member.objects.filter(chat=OuterRef("chat"), user=user_id))
    return Elicitation.objects.filter(is_theirs, pk__in=ids).select_related("agent", "chat")


@prepared
def with_agent(question_id: str) -> QuerySet[Elicitation]:
    """With no check of access."""
    return Elicitation.objects.select_related("agent").filter(pk=question_id)


def pending(now: datetime | None = None) -> QuerySet[Elicitation]:
    """Everyone's open questions, with no check of access."""
    return Elicitation.objects.filter(OPEN).exclude(expires_at__lte=now or timezone.now())


def inbox(person: Caller) -> QuerySet[Elicitation]:
    return inbox_at(person.user_id, timezone.now())


def inbox_at(user_id: int | None, now: datetime) -> QuerySet[Elicitation]:
    """What waits for this person: theirs to answer, not voted on and not snoozed."""
    participant = Participant.objects.filter(elicitation=OuterRef("pk"), user=user_id)
    return pending(now).filter(
        policy.is_for(user_id),
        ~Exists(participant.filter(policy.HAS_VOTED | Q(snoozed_until__gt=now))),
        chat__in=chat_ids_of(user_id),
    )


def inbox_after(person: Caller, question_id: str) -> QuerySet[Elicitation]:
    """In order of priority and then of age, from after this question, which need no longer be in it."""
    found = inbox(person).annotate(rank=BY_PRIORITY).order_by("rank", "id")
    if not question_id:
        return found
    last = Elicitation.objects.filter(pk=question_id).values_list(BY_PRIORITY, flat=True).first() or 0
    return found.filter(Q(rank__gt=last) | Q(rank=last, id__gt=question_id))


def snoozed(person: Caller) -> QuerySet[Participant]:
    return snoozed_at(person.user_id, timezone.now())


def snoozed_at(user_id: int | None, now: datetime) -> QuerySet[Participant]:
    participants = Participant.objects.filter(user=user_id, snoozed_until__gt=now)
    still_open = participants.filter(elicitation__closed_at=None, elicitation__chat__in=chat_ids_of(user_id))
    return still_open.order_by("snoozed_until", "elicitation_id")


def has_written_since_handoff(person: Caller, question: Elicitation) -> bool:
    """Whether they have posted in its chat since the asker last said how its handoff went."""
    report = question.events.filter(type=Event.Type.HANDOFF).order_by("-seq").values("seq")[:1]
    return Message.objects.filter(chat=question.chat_id, user=person.user_id, seq__gt=report).exists()
