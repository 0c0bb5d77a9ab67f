"""What a card says of where its question has been passed, and of who is no longer there for it."""

from collections.abc import Iterator

from elicit_app.cards.parts import Alert, Move, Moves
from elicit_app.protocol import Status
from elicit_app.protocol.records import ElicitationRecord, EscalationRecord, ReassignmentRecord, why_stranded

_MOST_NAMED = 8


def moves(record: ElicitationRecord) -> Moves | None:
    # A server too old to have these sends none.
    done = [*map(_escalated, record.escalations or ()), *map(_reassigned, record.reassignments or ())]
    done.sort(key=lambda move: move.at)
    if record.escalates_at:
        step = record.escalate[len(record.escalations)]
        done.append(
            Move(f"Unless it is answered, escalates to {_listed(step.to)}", record.escalates_at, is_next=True)
        )
    return Moves(tuple(done)) if done else None


def alerts(record: ElicitationRecord) -> Iterator[Alert]:
    if why := why_stranded(record):
        yield Alert(f"{why} It stays open, and staff can add someone.")
    if record.status is Status.PENDING and record.agent_removed_at:
        yield Alert("The agent that asked was removed. It gets no answer unless it is brought back.")


def _escalated(step: EscalationRecord) -> Move:
    text = f"Escalated to {_listed(step.to)}"
    if set(step.told) != set(step.to):
        text += f" (told {_listed(step.told) or 'nobody'})"
    return Move(text, step.at)


def _reassigned(one: ReassignmentRecord) -> Move:
    text = f"{one.giver} handed it to {one.to}" if one.giver else f"{one.by} (staff) assigned it to {one.to}"
    return Move(text, one.at, one.comment or "")


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
