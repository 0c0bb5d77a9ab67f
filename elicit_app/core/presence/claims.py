"""Stores each process's claims, and sums them up on the question's row, which is all that readers need.

Open questions are picked out in Python. In SQL, that could lead the planner through every open question.
"""

from collections.abc import Collection, Mapping
from itertools import groupby

from elicit_app.core import events
from elicit_app.core.caller import SERVER
from elicit_app.core.presence.visits import Change, Stance
from elicit_app.models import rows

BATCH = 200


def store(process_id: str, changes: Mapping[str, Change]) -> None:
    """Replace this process's claims on these questions, and tell the chats what that changes."""
    among = rows.marks(changes)
    found = rows.every(f"SELECT id, chat_id, closed_at FROM elicit_elicitation WHERE id IN {among}", *changes)
    chat_ids = {key: chat_id for key, chat_id, closed_at in found if not closed_at}
    claims = [
        (key, process_id, str(change.stance), change.since)
        for key, change in changes.items()
        if change.stance and key in chat_ids
    ]
    with events.writing(*chat_ids.values()):
        rows.run(
            f"DELETE FROM elicit_claim WHERE process_id = %s AND elicitation_id IN {among}",
            process_id,
            *changes,
        )
        rows.run_each(
            "INSERT INTO elicit_claim (elicitation_id, process_id, stance, since) VALUES (%s, %s, %s, %s)",
            claims,
        )
        if chat_ids:
            _sum_up(chat_ids, changes)


def _sum_up(chat_ids: Mapping[str, str], changes: Mapping[str, Change]) -> None:
    found = rows.every(
        "SELECT e.id, e.closed_at, e.agent_process, e.agent_listens, c.process_id, c.stance"
        " FROM elicit_elicitation e LEFT JOIN elicit_claim c ON c.elicitation_id = e.id"
        f" WHERE e.id IN {rows.marks(chat_ids)} ORDER BY e.id, c.since",
        *chat_ids,
    )
    summaries, news = [], []
    for (key, closed_at, was_with, listened), claims in groupby(found, lambda row: row[:4]):
        if closed_at:
            continue
        stances = {process: stance for *_, process, stance in claims}
        *_, is_with = stances
        listens = _listens(stances.values()) if is_with else listened
        seen_at = changes[key].seen_at
        summaries.append((is_with, listens, seen_at, seen_at, key))
        if was_with and not is_with:
            news.append(events.Entry(events.Type.AGENT_LEFT, chat_ids[key], SERVER, key))
        elif is_with and (not was_with or bool(listens) != bool(listened)):
            news.append(events.Entry(events.Type.AGENT_WAITING, chat_ids[key], SERVER, key))
    rows.run_each(
        "UPDATE elicit_elicitation SET agent_process = %s, agent_listens = %s,"
        " agent_seen_at = CASE WHEN agent_seen_at > %s THEN agent_seen_at ELSE %s END WHERE id = %s",
        summaries,
    )
    events.record_all(news)


def _listens(stances: Collection[str]) -> bool | None:
    """From the stances, oldest first. `None` if the asker only reads."""
    waits = [stance for stance in stances if stance != Stance.READING]
    return (Stance.LISTENING in waits or waits[-1] == Stance.LISTENED) if waits else None
