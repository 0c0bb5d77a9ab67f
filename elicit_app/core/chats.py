"""Writes to chats and their members."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef

from elicit_app.core import events, rosters, rules
from elicit_app.core.caller import Caller
from elicit_app.models import Agent, Chat, Member, SearchSweep
from elicit_app.protocol.errors import Forbidden, IdempotencyConflict, Invalid, Problem


@transaction.atomic
def create(
    title: str, members: Sequence[User | Agent], *, by: Caller, key: str | None = None
) -> tuple[Chat, bool]:
    """Make a chat with no check of grants. With `key`, a repeat finds the first one."""
    if key:
        chat, is_new = Chat.objects.get_or_create(creation_key=key, defaults={"title": title})
    else:
        chat, is_new = Chat.objects.create(title=title), True
    for party in members if is_new else ():
        add_member(chat, party, by=by)
    return chat, is_new


def start(
    *,
    by: Caller,
    title: str = "",
    people: Sequence[str] = (),
    agents: Sequence[str] = (),
    key: str | None = None,
) -> tuple[Chat, bool]:
    """An agent starts a chat with people it was granted; a person, with agents granted to them."""
    members: list[User | Agent]
    if by.agent_id:
        if set(agents) - {by.name}:
            raise Forbidden("An agent cannot add other agents.", [Problem("agents", "Leave this out.")])
        members = [Agent.objects.get(pk=by.agent_id), *granted_people(by, people)]
    else:
        if set(people) - {by.name}:
            raise Forbidden("Only staff add other people to a chat.", [Problem("people", "Leave this out.")])
        granted = Agent.objects.filter(people=by.user_id, is_active=True)
        members = [
            User.objects.get(pk=by.user_id or 0),
            *_pick({a.name: a for a in granted}, agents, "agents"),
        ]
    title = title or " and ".join(map(str, members))[:200]
    chat, is_new = create(title, members, by=by, key=by.scoped(key))
    if not is_new:
        present = {member.user or member.agent for member in chat.members.select_related("user", "agent")}
        if chat.title != title or present != set(members):
            raise IdempotencyConflict("This Idempotency-Key was used for a different chat.")
    return chat, is_new


def default_chat(*, by: Caller, person: str | None = None) -> Chat:
    """The oldest chat that this agent shares with this granted person alone, made if there is none."""
    user = granted_people(by, [person] if person else [])[0]
    # Read first, so that simultaneous first questions agree on the creation key, and so on one chat.
    newest = Chat.objects.filter(members__user=user).order_by("-id").values_list("id", flat=True).first()
    others = Member.objects.filter(chat=OuterRef("pk"), user__isnull=False).exclude(user=user)
    shared = Chat.objects.filter(members__agent=by.agent_id).filter(members__user=user)
    if chat := shared.exclude(Exists(others)).order_by("id").first():
        return chat
    members: list[User | Agent] = [Agent.objects.get(pk=by.agent_id or 0), user]
    return create(by.name, members, by=by, key=by.scoped(f"default:{user.pk}:{newest}"))[0]


def first_for(agent: Agent, *, by: Caller) -> Chat | None:
    """Where it can try a new key: a chat that it has with somebody, or else a new one with its people."""
    peopled = Chat.objects.filter(members__agent=agent).filter(members__user__is_active=True).order_by("id")
    if chat := peopled.filter(members__user=by.user_id).first() or peopled.first():
        return chat
    granted = list(agent.people.filter(is_active=True))
    return create(agent.name, [agent, *granted], by=by)[0] if granted else None


def granted_people(agent: Caller, names: Sequence[str]) -> list[User]:
    granted = User.objects.filter(agents=agent.agent_id or 0, is_active=True)
    found = granted.filter(username__in=names) if names else granted[:2]
    return _pick({user.username: user for user in found}, names, "people")


def _pick(granted: dict[str, User] | dict[str, Agent], names: Sequence[str], field: str) -> list:
    if not names and len(granted) == 1:
        return list(granted.values())
    if not granted and not names:
        raise Forbidden("There is nobody that you may start a chat with. Staff grant this in the admin.")
    if not names:
        raise Invalid.field(field, "Name who the chat is with.")
    if missing := [
        Problem(field, f"There is no grant for '{name}'.") for name in names if name not in granted
    ]:
        raise Forbidden(f"{missing[0].message} Staff grant this in the admin.", missing)
    return [granted[name] for name in dict.fromkeys(names)]


def rename(chat: Chat, title: str, *, by: Caller) -> None:
    with events.writing(chat.id):
        Chat.objects.filter(pk=chat.id).update(title=title)
        chat.title = title
        SearchSweep.objects.create(chat=chat)
        events.record(events.Type.CHAT_UPDATED, chat.id, by, title=title)


def add_member(chat: Chat, party: User | Agent, *, by: Caller) -> None:
    who: dict[str, Any] = {"agent_id" if isinstance(party, Agent) else "user_id": party.pk}
    with rosters.changing([chat.id], [party.pk] if isinstance(party, User) else [], by=by):
        if Member.objects.get_or_create(chat=chat, **who)[1]:
            events.record(events.Type.MEMBER_ADDED, chat.id, by, name=str(party), **who)


def remove_member(member: Member, *, by: Caller) -> None:
    with rosters.changing([member.chat_id], [member.user_id] if member.user_id else [], by=by):
        if Member.objects.filter(pk=member.pk).delete()[0]:
            who: dict[str, Any] = {"user_id": member.user_id, "agent_id": member.agent_id}
            events.record(events.Type.MEMBER_REMOVED, member.chat_id, by, name=str(member), **who)
            rules.end_with_chat(member, by=by)
