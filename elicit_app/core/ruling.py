"""Applying rules: to a call as it is asked, and to cards that were already waiting."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from elicit_app.calls import kinds, matching, offering
from elicit_app.calls.call import Call
from elicit_app.calls.scopes import Scope
from elicit_app.core import closing, events, policy, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, Rule, rows
from elicit_app.protocol import Action, Status
from elicit_app.protocol.records import ElicitationRecord

CHANNEL = "rule"
# How many waiting calls are compared with a new rule, oldest first.
MOST_WAITING = 200

# The people who may answer, or `None` for all in the chat.
Among = Collection[int] | None


class _Candidate(NamedTuple):
    id: str
    author_id: int
    author: str
    action: str
    reason: str
    scope: Scope
    # Its agent's. Closing needs it, and a query of its own would slow every create that a rule decides.
    callback_url: str


class Ruling(NamedTuple):
    """One person's rules decide a call. A chain of commands may take several."""

    rules: list[_Candidate]

    @property
    def status(self) -> Status:
        return Action(self.rules[0].action).status

    @property
    def by(self) -> Caller:
        return Caller(self.rules[0].author, CHANNEL, user_id=self.rules[0].author_id)

    @property
    def columns(self) -> dict[str, Any]:
        first = self.rules[0]
        who = {"responded_by_id": first.author_id, "rule_id": first.id}
        if self.status is Status.ACCEPTED:
            return {**who, "content": {}}
        return {**who, "comment": first.reason or f"A rule declines {first.scope.words}."}

    @property
    def rule_ids(self) -> list[str]:
        return [rule.id for rule in self.rules]


def decide(question: Elicitation, call: Call, *, among: Among = None) -> Ruling | None:
    """Inside `events.writing`: what the rules say, counted as a use. With `among`, only those people's."""
    ruling = _ruling(question, call, _candidates(question, matching.keys(call), among, lock=True))
    if ruling:
        _count_use(ruling)
    return ruling


def offers(question: Elicitation, call: Call, *, among: Among = None) -> list[Scope]:
    """What its card offers: the narrowest scopes that allow it, and then any others of their kind."""
    offered = offering.offers(call) if policy.rule_may_allow(question) else []
    if not (keys := kinds.keys(offered)):
        return offered
    of_the_kind = _candidates(question, keys, among, lock=False)
    held = {rule.scope for rule in of_the_kind if rule.action == Action.ACCEPT}
    return offered + kinds.extras(offered, held)


def waiting(rules: Iterable[Rule], *, by: Caller, ids: Sequence[str] | None = None) -> list[Elicitation]:
    """The cards in this person's inbox, or among `ids`, that their rules would settle thanks to these."""
    new = {rule.id: rule for rule in rules}
    calls = queries.inbox(by).filter(
        agent__in={rule.agent_id for rule in new.values()},
        tool_name__in={rule.tool for rule in new.values()},
        call__isnull=False,
    )
    if ids is not None:
        calls = calls.filter(pk__in=ids)
    return [
        question
        for question in calls.select_related("agent").order_by("id")[:MOST_WAITING]
        if (ruling := _own_ruling(question, by, lock=False, preferred=new)) and new.keys() & ruling.rule_ids
    ]


def settle(ids: Sequence[str], *, by: Caller) -> list[ElicitationRecord]:
    """Close those of these cards that this person's rules decide. The rest stay as they are."""
    policy.require_person(by)
    settled = []
    for question in queries.elicitations_among(by, ids):
        if not (question.is_pending and question.call):
            continue
        with events.writing(question.chat_id):
            question.refresh_from_db(fields=["revision"])
            ruling = _own_ruling(question, by, lock=True)
            if ruling and (record := closing.close(question, ruling.status, by=ruling.by, **ruling.columns)):
                _count_use(ruling)
                settled.append(record)
    return settled


def _own_ruling(
    question: Elicitation, person: Caller, *, lock: bool, preferred: Collection[str] = ()
) -> Ruling | None:
    """`None` too where a colleague's rule would decline it."""
    # Someone has written on it, or its agent has. That is for a person to read.
    if question.revision:
        return None
    call = Call.of(question.call)
    among = set(policy.answerers(question).values_list("pk", flat=True)) if question.has_assignees else None
    candidates = _candidates(question, matching.keys(call), among, lock=lock)
    theirs = [one for one in candidates if one.author_id == person.user_id]
    theirs.sort(key=lambda one: one.id in preferred)
    own, anyones = _ruling(question, call, theirs), _ruling(question, call, candidates)
    return own if own and anyones and own.status is anyones.status else None


def _ruling(question: Elicitation, call: Call, candidates: list[_Candidate]) -> Ruling | None:
    """Of several that fit, the last candidate decides, which is the newest unless they were reordered."""
    declining = {one.scope: one for one in candidates if one.action == Action.DECLINE}
    if declining and (scope := matching.declining(call, reversed(declining))):
        return Ruling([declining[scope]])
    if not policy.rule_may_allow(question):
        return None
    allowing = sorted((one for one in candidates if one.action == Action.ACCEPT), key=_author)
    for _, of_one_author in groupby(allowing, key=_author):
        by_scope = {one.scope: one for one in of_one_author}
        if scopes := matching.allowing(call, reversed(by_scope)):
            return Ruling([by_scope[scope] for scope in dict.fromkeys(scopes)])
    return None


def _author(candidate: _Candidate) -> int:
    return candidate.author_id


def _candidates(
    question: Elicitation, keys: set[str] | None, among: Among, *, lock: bool
) -> list[_Candidate]:
    """The live rules under these keys, or under any, of people who could answer it now."""
    sql = (
        "SELECT r.id, r.author_id, u.username, r.action, r.reason, r.tool, r.command, r.exact, r.under,"
        " r.host, a.callback_url FROM elicit_rule r JOIN elicit_agent a ON a.id = r.agent_id"
        " JOIN auth_user u ON u.id = r.author_id AND u.is_active"
        " WHERE r.agent_id = %s AND r.expires_at > %s AND r.ending = '' AND r.session IN ('', %s)"
        " AND EXISTS (SELECT 1 FROM elicit_member m WHERE m.chat_id = %s AND m.user_id = u.id)"
    )
    if keys:
        sql += f" AND r.scope_key IN {rows.marks(keys)}"
    # A rule that is being revoked then either decides before that returns, or not at all.
    if lock and connection.features.has_select_for_update:
        sql += " ORDER BY r.id FOR NO KEY UPDATE OF r"
    asked = question.agent_id, timezone.now(), question.session_key or "", question.chat_id
    found = map(_candidate, sorted(rows.every(sql, *asked, *keys or ())))
    return [one for one in found if among is None or one.author_id in among]


def _candidate(row: tuple[Any, ...]) -> _Candidate:
    rule_id, author_id, author, action, reason, tool, command, exact, under, host, callback_url = row
    scope = Scope(tool=tool, command=command, exact=bool(exact), under=under, host=host)
    return _Candidate(rule_id, author_id, author, action, reason, scope, callback_url)


def _count_use(ruling: Ruling) -> None:
    ids = ruling.rule_ids
    sql = f"UPDATE elicit_rule SET uses = uses + 1, last_used_at = %s WHERE id IN {rows.marks(ids)}"
    rows.run(sql, timezone.now(), *ids)
