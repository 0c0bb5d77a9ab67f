"""Passing a question on: by an assignee, who gives up their part in it, or by staff when it is stranded."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from elicit_app.core import assigning, closing, events, outbox, permissions, policy, queries, stranding
from elicit_app.core.assigning import Directory, Named
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, Participant
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Conflict, Forbidden, Invalid

LONGEST_COMMENT = 500
# The record holds them all.
_MOST_TIMES = 50


def hand_over(question: Elicitation, to: str, *, by: Caller, comment: str = "") -> None:
    """Give this person's right to answer to another, updating `question`. They may repeat this."""
    policy.require_person(by)
    if len(comment) > LONGEST_COMMENT:
        raise Invalid.field("comment", f"Use {LONGEST_COMMENT} or fewer characters.")
    with _while_pending(question):
        queries.require_member(by, question.chat_id)
        if _is_repeat(question, to, by, comment):
            return
        policy.require_answerer(question, by)
        directory = Directory(question.chat_id)
        receiver = _receiver(question, to, by, directory)
        _give_up(question, by)
        _assign(question, receiver, directory, by=by, giver=by.name, comment=comment)


def receivers(question: Elicitation, by: Caller) -> QuerySet[User]:
    """The people in its chat to whom this person could hand it."""
    others = policy.people_in(question.chat_id).exclude(pk=by.user_id or 0)
    others = others.exclude(pk__in=policy.counted_votes(question).values("user"))
    answerers = policy.answerers(question)
    return others if answerers.count() > question.quorum else others.exclude(pk__in=answerers)


def mend(question: Elicitation, to: str, *, by: Caller) -> None:
    """For staff: add a person or a `@group` to the assignees of a stranded question."""
    if not permissions.has_any(by, "elicit.change_elicitation"):
        raise Forbidden("Only staff who may change questions can assign one.")
    with _while_pending(question):
        if not (question.stranded_at and question.has_assignees):
            raise Conflict("This question needs no more assignees.")
        directory = Directory(question.chat_id)
        named, problems = directory.find([to], "to")
        if problems:
            raise Invalid(problems)
        if not directory.reached_by(named).keys() - policy.answerers(question).values_list("pk", flat=True):
            raise Invalid.field("to", f"'{to}' would add nobody who cannot answer it already.")
        _assign(question, named[0], directory, by=by, giver=None, comment="")


@contextmanager
def _while_pending(question: Elicitation) -> Iterator[None]:
    with events.writing(question.chat_id):
        question.refresh_from_db()
        if question.is_pending and not question.is_overdue:
            yield
            return
    # Outside the transaction, where raising would undo its expiry.
    raise closing.already_closed(question)


def _is_repeat(question: Elicitation, to: str, by: Caller, comment: str) -> bool:
    theirs = [one for one in question.reassignments or () if one["giver"] == by.name]
    is_same = bool(theirs) and (theirs[-1]["to"], theirs[-1]["comment"] or "") == (to, comment)
    return is_same and not policy.may_answer(question, by)


def _receiver(question: Elicitation, to: str, by: Caller, directory: Directory) -> Named:
    if not question.has_assignees:
        raise Conflict("This question has no assignees, so everyone in its chat can answer it already.")
    if len(question.reassignments or ()) >= _MOST_TIMES:
        raise Conflict(f"This question has been reassigned {_MOST_TIMES} times, which is the limit.")
    user_id = directory.people.get(to)
    if user_id is None:
        raise Invalid.field("to", f"'{to}' is not a person in this chat.")
    if user_id == by.user_id:
        raise Invalid.field("to", "Name someone other than yourself.")
    if policy.counted_votes(question).filter(user=user_id).exists():
        raise Invalid.field("to", f"{to} has voted already, and nobody votes twice.")
    if not receivers(question, by).filter(pk=user_id).exists():
        why = f"without you too few would be left for its {question.quorum} approvals"
        raise Invalid.field("to", f"{to} can answer it already, and {why}.")
    return Named(to, user_id=user_id)


def _give_up(question: Elicitation, by: Caller) -> None:
    """Their vote goes too, or they and their receiver would have two between them."""
    part, _ = Participant.objects.get_or_create(elicitation=question, **by.party)
    part.assigned, part.handed_over_at, part.snoozed_until = False, timezone.now(), None
    part.has_lapsed = part.voted_at is not None
    part.save()


def _assign(
    question: Elicitation, named: Named, directory: Directory, *, by: Caller, giver: str | None, comment: str
) -> None:
    assigning.add(question, [named], directory)
    entry = {"by": by.name, "giver": giver, "to": named.name, "comment": comment or None}
    question.reassignments = [*(question.reassignments or ()), {**entry, "at": timezone.now().isoformat()}]
    question.save(update_fields=["reassignments"])
    data: JSONObject = {"to": named.name, "comment": comment}
    events.record(events.Type.REASSIGNED, question.chat_id, by, elicitation_id=question.id, **data)
    told = assigning.yet_to_vote(question, directory.reached_by([named]))
    assigning.call([question], list(told), why=f"{by.name} {'handed' if giver else 'assigned'} this to you.")
    if question.stranded_at:
        stranding.review(queries.pending().filter(pk=question.id), by=by)
        question.refresh_from_db(fields=["stranded_at"])
    outbox.changed(question)
