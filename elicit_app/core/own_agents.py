"""Agents that people connect for themselves. One is connected for as long as it has a key that works."""

import contextlib
import re
from typing import NamedTuple

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from elicit_app.cards import invisible
from elicit_app.core import agents, chats, closing, keys, names, queries, rules, site_settings
from elicit_app.core.caller import SERVER, Caller
from elicit_app.models import Agent, ApiKey, Chat
from elicit_app.protocol.errors import (
    AlreadyClosed,
    Conflict,
    Forbidden,
    IdempotencyConflict,
    Invalid,
    Problem,
    Unauthenticated,
)

LONGEST_NAME = 60
# An agent is never deleted, and neither is its claim on its name.
MOST_EVER = 200

_NAME = re.compile(r"\w+([ .-]\w+)*")


class Connected(NamedTuple):
    agent: Agent
    key: str
    chat: Chat
    is_new: bool


def connected(user_id: int) -> QuerySet[Agent]:
    has_key = Exists(ApiKey.objects.filter(agent=OuterRef("pk"), revoked_at=None))
    return Agent.objects.filter(has_key, owner=user_id)


@transaction.atomic
def connect(name: str, *, by: Caller, idempotency_key: str | None = None) -> Connected:
    """A new agent, or one of their own that they disconnected, with a key and a chat with them alone."""
    owner = _owner(by)
    name = name.strip()
    seed = by.scoped(idempotency_key)
    secret = keys.agent_secret_from(seed) if seed else ""
    if secret and (first := keys.find(secret)):
        is_same = first.agent and names.folded(first.agent.name) == names.folded(name)
        if not (first.agent and is_same) or first.revoked_at:
            raise IdempotencyConflict(
                "This Idempotency-Key was used for another agent, or for a revoked key."
            )
        return Connected(first.agent, secret, _chat(first.agent, by), is_new=False)
    agent = _agent_named(name, owner)
    most = site_settings.current().most_own_agents
    if connected(owner.pk).count() >= most:
        raise Invalid.field("", f"You are at the limit of {most} connected agents. Disconnect one first.")
    if agent.pk is None:
        agents.add(agent)
    agents.grant_person(owner, to=[agent])
    LogEntry.objects.log_actions(owner.pk, [agent], CHANGE, "Connected it, with a new key.")
    secret = keys.issue(agent, f"connected by {owner}"[:100], secret=secret)
    return Connected(agent, secret, _chat(agent, by), is_new=True)


@transaction.atomic
def disconnect(agent: Agent, *, by: Caller) -> None:
    """Nothing that it asked or was allowed may pass to whatever is next connected under its name."""
    for question in queries.pending().filter(agent=agent).order_by("chat", "id"):
        with contextlib.suppress(AlreadyClosed):
            closing.cancel(question, by=by, reason="Its agent was disconnected.")
    for key in agent.keys.filter(revoked_at=None):
        keys.revoke(key, by=SERVER)
    rules.end_with_agent(agent.pk, by=by)
    if by.user_id:
        LogEntry.objects.log_actions(by.user_id, [agent], CHANGE, "Disconnected it.")


def disconnect_all(user_id: int, *, by: Caller) -> None:
    """Whoever is shut out still holds their agents' keys."""
    for agent in connected(user_id):
        disconnect(agent, by=by)


def require_allowed(by: Caller) -> None:
    if not by.user_id:
        raise Forbidden("An agent key cannot connect an agent. This needs a personal key.")
    if not site_settings.current().own_agents:
        raise Forbidden("Staff have turned off connecting your own agents. Ask them for one.")


def _owner(by: Caller) -> User:
    require_allowed(by)
    # Locked, so that neither the limit nor a deactivation can be outrun.
    owner = User.objects.select_for_update(no_key=True).filter(pk=by.user_id or 0, is_active=True).first()
    if owner is None:
        raise Unauthenticated("Your access has ended.")
    return owner


def _chat(agent: Agent, owner: Caller) -> Chat:
    return chats.default_chat(by=Caller(agent.name, owner.channel, agent_id=agent.pk), person=owner.name)


def _agent_named(name: str, owner: User) -> Agent:
    """Unsaved if it is new."""
    is_plain = len(name) <= LONGEST_NAME and _NAME.fullmatch(name) and invisible.in_code(name, str) == name
    if not is_plain:
        rule = f"Use up to {LONGEST_NAME} letters and digits, with single spaces, dots or hyphens between."
        raise Invalid.field("name", rule)
    holder = names.taken(Agent).get(names.folded(name))
    if own := owner.own_agents.filter(pk=holder or 0).first():
        if not own.is_active:
            raise _taken("Staff have deactivated your agent of that name.")
        if own.keys.filter(revoked_at=None).exists():
            raise _taken("You have an agent of that name. For a new key, first disconnect it in Settings.")
        return own
    # Its messages would pass for that person's.
    if holder or names.folded(name) in names.taken(User):
        raise _taken("That name is taken. Choose another.")
    if owner.own_agents.count() >= MOST_EVER:
        raise Invalid.field("name", f"You have used {MOST_EVER} names. Connect one of those again.")
    return Agent(name=name, owner=owner)


def _taken(message: str) -> Conflict:
    return Conflict(message, [Problem("name", message)])
