"""Stored questions in bulk, with times of the test's choosing."""

import itertools
import random
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from elicit_app.core import provisioning
from elicit_app.models import Elicitation, Message

SCHEMA = {"type": "object", "properties": {"region": {"type": "string", "title": "Region"}}}

_DEEDS = ["restore", "restart", "deploy", "migrate", "archive", "rebuild", "monitor", "scale"]
_THINGS = ["orders", "billing", "storage", "accounts", "invoices", "the recorder", "the word list", "search"]

_serial = itertools.count(1)


def question(person, agent, chat, at, *, status="ACCEPTED", wait=10, **columns):
    """The columns of a question asked `at` and closed `wait` seconds later."""
    suffix = f"{int(at.timestamp() * 1e6):013x}{next(_serial):011x}"
    row = {"id": f"elicit_{suffix}", "placeholder_id": f"msg_{suffix}", "created_at": at, "status": status}
    row |= {"chat_id": chat.pk, "agent_id": agent.pk, "message": "Which region?", "schema": SCHEMA}
    if status != "PENDING":
        row["closed_at"] = at + timedelta(seconds=wait)
    if status in ("ACCEPTED", "DECLINED"):
        row |= {"responded_by_id": person.pk, "closed_by": person.username, "channel": "web"}
    if status == "ACCEPTED":
        row["content"] = {"region": "eu"}
    return row | columns


@transaction.atomic
def store(questions):
    """Gives their ids."""
    placeholders = [
        {
            "id": one["placeholder_id"],
            "chat_id": one["chat_id"],
            "agent_id": one["agent_id"],
            "seq": -next(_serial),
        }
        for one in questions
    ]
    _insert(Message, placeholders)
    _insert(Elicitation, questions)
    return [one["id"] for one in questions]


def _insert(model, rows):
    """Several times quicker than `bulk_create`, which counts at a million rows."""
    fields, database = model._meta.concrete_fields, transaction.get_connection()
    blanks = [(field, field.get_db_prep_save(field.get_default(), database)) for field in fields]
    values = [
        [f.get_db_prep_save(row[f.attname], database) if f.attname in row else blank for f, blank in blanks]
        for row in rows
    ]
    names, marks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    with database.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({marks})", values)


def fill(count, days=90):
    """A busy installation: 20 people, agents and chats, 10 tools, and 100 pending questions.

    The oldest have a person, agent, chat, tool, session, status, danger and words that no later one has.
    """
    dice = random.Random(0)
    teams = [provisioning.provision(f"person-{n}", f"agent-{n}") for n in range(20)]
    rare = provisioning.provision("person-rare", "agent-rare")
    start, period = timezone.now() - timedelta(days=days), timedelta(days=days) / count

    def nth(n):
        at, wait = (
            start + period * n,
            min(dice.lognormvariate(4, 1.5), (period * (count - n)).total_seconds()),
        )
        if n < 120:
            # Each run of three letters in "restorder" is in many later questions.
            message = "In which region should quokka restorder run?"
            status = ("ACCEPTED", "CANCELLED")[n % 2]
            session = {"session": {"id": "session-rare"}, "session_key": "session-rare"}
            rarities = {"message": message, "tool_name": "tool-rare", "danger": True, **session}
            return question(*rare, at, status=status, wait=wait, **rarities)
        message = f"In which region should I {dice.choice(_DEEDS)} {dice.choice(_THINGS)} for ticket {n}?"
        status = dice.choices(["ACCEPTED", "DECLINED", "EXPIRED"], [8, 1, 1])[0]
        status = "PENDING" if n % (count // 100) == 0 else status
        tool = f"tool-{dice.randrange(10)}"
        return question(*dice.choice(teams), at, status=status, wait=wait, message=message, tool_name=tool)

    for first in range(0, count, 10_000):
        store([nth(n) for n in range(first, min(count, first + 10_000))])
    if connection.vendor == "postgresql":
        # Autovacuum would get round to this. Nothing ever analyses a SQLite file.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE" if connection.in_atomic_block else "VACUUM ANALYZE")
