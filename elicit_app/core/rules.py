"""Making and ending rules. `core.ruling` applies them."""

from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from elicit_app.calls.scopes import Scope
from elicit_app.core import events, permissions
from elicit_app.core.caller import Caller
from elicit_app.models import Agent, ApiKey, Member, Rule, rows
from elicit_app.protocol import Action
from elicit_app.protocol.errors import Forbidden, Invalid, NotFound, Problem, Unauthenticated

LONGEST_SECONDS = 30 * 86400
# For a rule that a card makes for one session, since not every session says when it has finished.
SESSION_SECONDS = 12 * 3600
_LONGEST_REASON = 2000
_MOST_EACH = 5000


def live() -> QuerySet[Rule]:
    # `ending` too, since the clock of another machine may be behind.
    return Rule.objects.filter(ending="", expires_at__gt=timezone.now())


def of(person: Caller) -> QuerySet[Rule]:
    require_person(person)
    return Rule.objects.filter(author=person.user_id).select_related("agent", "author")


def count(person: Caller, now: datetime) -> int:
    """How many of theirs are in force. Plain SQL: every open page shows it."""
    sql = "SELECT COUNT(*) FROM elicit_rule WHERE author_id = %s AND expires_at > %s"
    [(found,)] = rows.every(sql, person.user_id, now)
    return int(found)


def find(person: Caller, rule_id: str) -> Rule:
    """One of their own, or any for staff who may revoke rules."""
    require_person(person)
    rule = Rule.objects.filter(pk=rule_id).select_related("agent", "author").first()
    if rule is None or not _may_revoke(rule, person):
        raise NotFound("There is no such rule.")
    return rule


@transaction.atomic
def make(
    scope: Scope,
    *,
    by: Caller,
    agent: str,
    expires_in: float,
    action: Action = Action.ACCEPT,
    session: str = "",
    reason: str = "",
) -> Rule:
    """The same rule again is one rule with the later end, so that revoking it leaves no twin at work."""
    require_person(by)
    _hold_access(by)
    found = agents_of(by.user_id).filter(name=agent).first()
    problems = _problems(expires_in, action, reason)
    if found is None:
        problems.append(Problem("agent", f"You are in no chat with an agent named '{agent}'."))
    try:
        scope = scope.checked()
    except Invalid as error:
        problems += error.problems
    if problems:
        raise Invalid(problems)
    terms: dict[str, Any] = {"author_id": by.user_id, "agent": found, "action": action.value}
    terms |= {"session": session, "scope_key": scope.key, **asdict(scope)}
    end = timezone.now() + timedelta(seconds=expires_in)
    rule = live().select_for_update(no_key=True).filter(**terms).first() or Rule(**terms, expires_at=end)
    if rule._state.adding and count(by, timezone.now()) >= _MOST_EACH:
        raise Invalid.field("", f"You are at the limit of {_MOST_EACH} rules. Revoke some first.")
    if end >= rule.expires_at:
        rule.expires_at, rule.key_id = end, by.key_id
    rule.reason = reason or rule.reason
    rule.save()
    _announce(rule.id, rule.author_id, by, until=rule.expires_at.isoformat())
    return rule


def revoke(rule: Rule, *, by: Caller) -> None:
    """One that has ended stays as it is."""
    if not _may_revoke(rule, by):
        raise Forbidden("Only its author, or staff who may change rules, can revoke a rule.")
    _end(Q(pk=rule.id), Rule.Ending.REVOKED, by)
    rule.refresh_from_db()


def revoke_allowing(*, by: Caller) -> None:
    """All of this person's, so that every call asks again."""
    _end(Q(author=by.user_id, action=Action.ACCEPT), Rule.Ending.REVOKED, by)


def end_with_session(session_id: str, *, by: Caller) -> None:
    _end(Q(agent=by.agent_id, session=session_id) & ~Q(session=""), Rule.Ending.SESSION, by)


def end_with_access(user_id: int, *, by: Caller) -> None:
    """End, for good, the rules of a person who is no longer active, and those made with a revoked key."""
    is_lost = Q(author__is_active=False) | Q(key__revoked_at__isnull=False)
    _end(Q(author=user_id) & is_lost, Rule.Ending.ACCESS, by)


def end_with_chat(removed: Member, *, by: Caller) -> None:
    """End a person's rules for each agent that they shared this chat with, and share no other with."""
    if removed.user_id:
        left_behind = Q(agent__in=Member.objects.filter(chat=removed.chat_id).values("agent"))
        is_lost = left_behind & ~Q(agent__in=_sharing_a_chat(removed.user_id))
        _end(Q(author=removed.user_id) & is_lost, Rule.Ending.ACCESS, by)


def end_with_agent(agent_id: int, *, by: Caller) -> None:
    _end(Q(agent=agent_id), Rule.Ending.REVOKED, by)


def require_person(caller: Caller) -> None:
    if not caller.user_id:
        raise Forbidden("An agent key cannot make, read or revoke rules. This needs a personal key.")


def _hold_access(person: Caller) -> None:
    """Until the commit: a rule made while its author's access was being ended would outlive it."""
    proofs: list[QuerySet] = [User.objects.filter(pk=person.user_id or 0, is_active=True)]
    if person.key_id:
        proofs.append(ApiKey.objects.filter(pk=person.key_id, revoked_at=None))
    if not all(proof.select_for_update(no_key=True).values_list("pk") for proof in proofs):
        raise Unauthenticated("Your access has ended.")


def agents_of(user_id: int | None) -> QuerySet[Agent]:
    """Those whose calls could reach this person."""
    granted = Agent.objects.filter(people=user_id)
    return Agent.objects.filter(Q(pk__in=_sharing_a_chat(user_id)) | Q(pk__in=granted))


def _sharing_a_chat(user_id: int | None) -> QuerySet:
    return Member.objects.filter(chat__members__user=user_id, agent__isnull=False).values("agent")


def _problems(expires_in: float, action: Action, reason: str) -> list[Problem]:
    problems = []
    if not 0 < expires_in <= LONGEST_SECONDS:
        problems.append(Problem("expires_in", "Must be more than 0 seconds, and at most 30 days."))
    if reason and action is not Action.DECLINE:
        problems.append(Problem("reason", "Only a rule that declines has a reason."))
    if len(reason) > _LONGEST_REASON:
        problems.append(Problem("reason", f"Use {_LONGEST_REASON} or fewer characters."))
    return problems


def _may_revoke(rule: Rule, by: Caller) -> bool:
    return rule.author_id == by.user_id or permissions.has_any(by, "elicit.change_rule")


@transaction.atomic
def _end(which: Q, ending: Rule.Ending, by: Caller) -> None:
    for rule_id, author_id in live().filter(which).order_by("pk").values_list("pk", "author"):
        if live().filter(pk=rule_id).update(expires_at=timezone.now(), ending=ending, ended_by=by.name):
            _announce(rule_id, author_id, by, ending=ending.value)


def _announce(rule_id: str, author_id: int, by: Caller, **change: Any) -> None:
    events.record(events.Type.RULE_CHANGED, None, by, user_id=author_id, rule_id=rule_id, **change)
