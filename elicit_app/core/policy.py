"""The rules that every door shares: danger, two steps, who may answer, which votes count, who may edit."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from elicit_app.core.caller import Caller
from elicit_app.models import AssignedGroup, Elicitation, Message, Participant
from elicit_app.models.prepared import prepared
from elicit_app.protocol import Action
from elicit_app.protocol.errors import CardChanged, Forbidden, Invalid, NotFound
from elicit_app.schema import hints, top_level
from elicit_app.schema.compile import compile_form
from elicit_app.schema.fields import Field

_GRAVE = ("high", "critical", "irreversible")


def has_grave_consequence(form: Field) -> bool:
    """One such consequence, anywhere in the form, makes a question dangerous whatever its asker says."""
    return any(
        consequence.get("severity", "").strip().lower() in _GRAVE
        for found, _ in hints.all_hints(form.schema)
        for consequence in found.get("consequences", ())
    )


def takes_two_steps(elicitation: Elicitation) -> bool:
    return elicitation.danger or top_level.command(elicitation.schema) is not None


def require_first_step(
    elicitation: Elicitation, by: Caller, *, understood: bool, is_risky_edit: bool = False
) -> None:
    """Before accepting. A personal key decides with one POST, so its program owes the two steps."""
    if not (by.key_id or understood) and (is_risky_edit or takes_two_steps(elicitation)):
        raise Invalid.field("", "Press “I understand” first.")


def may_accept_in_bulk(elicitation: Elicitation, *, has_files: bool) -> bool:
    """Only a plain yes: nothing to fill in, no page to visit, no file to look at and no second step."""
    if elicitation.url or has_files or takes_two_steps(elicitation):
        return False
    return compile_form(elicitation.schema).asks_nothing


def require_plain_yes(elicitation: Elicitation) -> None:
    has_files = bool(elicitation.attachments) or _thread_has_files(elicitation)
    if not may_accept_in_bulk(elicitation, has_files=has_files):
        why = "takes two steps" if takes_two_steps(elicitation) else "asks for more than a yes"
        why = "has files to look at" if has_files else why
        raise Invalid.field(
            "", f"This question {why}, so it cannot be accepted with others. Answer it alone."
        )


def _thread_has_files(elicitation: Elicitation) -> bool:
    if not elicitation.revision:
        return False
    return Message.objects.filter(about=elicitation, deleted_at=None, attachments__isnull=False).exists()


def rule_may_allow(elicitation: Elicitation) -> bool:
    """Files are there for a person to look at, which a rule cannot."""
    return not elicitation.danger and elicitation.quorum == 1 and not elicitation.attachments


def require_current(elicitation: Elicitation, revision: int | None) -> None:
    """Before accepting: nobody agrees to words that arrived after they looked."""
    if revision not in (None, elicitation.revision):
        raise CardChanged("Nothing was sent: the words on this card have changed. Read it again first.")


def require_agent(caller: Caller) -> None:
    if not caller.agent_id:
        raise Forbidden("This needs an agent key. A personal key answers questions; it cannot ask them.")


def require_asker(elicitation: Elicitation, by: Caller) -> None:
    if elicitation.agent_id != by.agent_id:
        hint = "" if by.agent_id else " A person responds with the action 'cancel' instead."
        raise Forbidden(f"Only the agent that asked this question can do that.{hint}")


def require_person(caller: Caller) -> None:
    if not caller.user_id:
        raise Forbidden("An agent key cannot answer. This needs a personal key, or a signed-in person.")


def is_assigned(question: Any, person: Any) -> Q:
    """By name, or by a group as it is now. Each is an id, or an `OuterRef` to one."""
    part = Participant.objects.filter(elicitation=question, user=person)
    in_a_group = Exists(AssignedGroup.objects.filter(elicitation=question, group__user=person))
    has_handed_over = Exists(part.filter(handed_over_at__isnull=False))
    return Q(Exists(part.filter(assigned=True))) | Q(in_a_group, ~has_handed_over)


def is_for(person: Any) -> Q:
    """Of questions in this person's chats, those that they may answer."""
    return Q(has_assignees=False) | is_assigned(OuterRef("pk"), person)


def people_in(chat_id: str) -> QuerySet[User]:
    return User.objects.filter(member__chat=chat_id, is_active=True)


def answerers(elicitation: Elicitation) -> QuerySet[User]:
    """Who may answer it now."""
    people = people_in(elicitation.chat_id)
    return people.filter(is_assigned(elicitation.id, OuterRef("pk"))) if elicitation.has_assignees else people


def may_answer(elicitation: Elicitation, person: Caller) -> bool:
    """For a person who is known to be in its chat."""
    return not elicitation.has_assignees or bool(_if_assigned(elicitation.id, person.user_id))


@prepared
def _if_assigned(question_id: str, user_id: int | None) -> QuerySet[Any, Any]:
    return Elicitation.objects.filter(is_assigned(question_id, user_id), pk=question_id).values_list("pk")


def require_answerer(elicitation: Elicitation, caller: Caller) -> None:
    require_person(caller)
    if not may_answer(elicitation, caller):
        raise Forbidden("This question is assigned to other people.")


# A participant whose vote is in, unless they cannot answer just now.
HAS_VOTED = Q(voted_at__isnull=False, has_lapsed=False)


def counted_votes(elicitation: Elicitation) -> QuerySet[Participant]:
    """While it is pending, the votes of people who can still answer. After that, those counted last."""
    votes = elicitation.participants.filter(HAS_VOTED)
    if not elicitation.is_pending:
        return votes
    return votes.filter(user__in=answerers(elicitation))


def approvals(elicitation: Elicitation) -> int:
    return counted_votes(elicitation).filter(vote=Action.ACCEPT).count() if elicitation.quorum > 1 else 0


def require_author(message: Message, by: Caller) -> None:
    if not by.agent_id or message.agent_id != by.agent_id:
        raise Forbidden("An agent can change only its own messages.")


def require_editable(message: Message, by: Caller) -> None:
    require_author(message, by)
    if message.deleted_at:
        raise NotFound("This message was deleted.")
