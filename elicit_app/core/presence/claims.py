"""Stores each process's claims, and sums them up on the question's row, which is all that readers need."""

from collections import defaultdict
from collections.abc import Mapping

from elicit_app.core import events
from elicit_app.core.caller import SERVER
from elicit_app.core.presence.visits import Change, Stance
from elicit_app.models import Claim, Elicitation, rows

BATCH = 200

# A process and its stance.
_Said = tuple[str, str]


def store(process_id: str, changes: Mapping[str, Change]) -> None:
    """Replace this process's claims on these questions, and tell the chats what that changes."""
    questions = Elicitation.objects.filter(pk__in=changes)
    with events.writing(*questions.values_list("chat", flat=True)):
        # Open ones are picked here: in SQL, that could lead the planner through every open question.
        found = questions.values_list("id", "chat", "agent_process", "agent_listens", "closed_at")
        still_open = {key: (chat_id, was, listened) for key, chat_id, was, listened, end in found if not end}
        said = _replace(process_id, changes, still_open)
        summaries, news = [], []
        for key, (chat_id, was, listened) in still_open.items():
            holder, listens = _sum_up(said[key]) if said[key] else (None, listened)
            summaries.append((holder, listens, changes[key].seen_at, changes[key].seen_at, key))
            if was and not holder:
                news.append(events.Entry(events.Type.AGENT_LEFT, chat_id, SERVER, key))
            elif holder and (not was or bool(listens) != bool(listened)):
                news.append(events.Entry(events.Type.AGENT_WAITING, chat_id, SERVER, key))
        rows.each(
            "UPDATE elicit_elicitation SET agent_process = %s, agent_listens = %s,"
            " agent_seen_at = CASE WHEN agent_seen_at > %s THEN agent_seen_at ELSE %s END WHERE id = %s",
            summaries,
        )
        events.record_all(news)


def _replace(
    process_id: str, changes: Mapping[str, Change], still_open: Mapping[str, object]
) -> dict[str, list[_Said]]:
    """Gives every process's claims on these questions, oldest first."""
    stored = Claim.objects.filter(elicitation__in=changes)
    claims, outdated = [], []
    for claim_id, since, key, process, stance in stored.values_list(
        "id", "since", "elicitation", "process", "stance"
    ):
        if process == process_id:
            outdated.append([claim_id])
        else:
            claims.append((since, key, process, stance))
    ours = [
        (change.since, key, process_id, change.stance.value)
        for key, change in changes.items()
        if change.stance and key in still_open
    ]
    rows.each("DELETE FROM elicit_claim WHERE id = %s", outdated)
    rows.each(
        "INSERT INTO elicit_claim (since, elicitation_id, process_id, stance) VALUES (%s, %s, %s, %s)", ours
    )
    said = defaultdict(list)
    for _, key, process, stance in sorted(claims + ours):
        said[key].append((process, stance))
    return said


def _sum_up(said: list[_Said]) -> tuple[str, bool | None]:
    """The process that saw the asker last, and whether it listens. That is `None` if it only reads."""
    waits = [stance for _, stance in said if stance != Stance.READING]
    listens = (Stance.LISTENING in waits or waits[-1] == Stance.LISTENED) if waits else None
    return said[-1][0], listens
