"""The text index. All of it can be made again from the other tables, so a backup leaves it out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection, models, transaction

from elicit_app.models import rows
from elicit_app.models.accounts import Agent
from elicit_app.models.chats import Chat, Message
from elicit_app.models.columns import JSONText

# The index holds each run of so many characters.
TRIGRAM = 3
# All that it holds of an entry of over 100,000 characters. Every search reads those.
_TOO_LONG = "\x02\x02\x02"


class SearchEntry(models.Model):
    """The folded words of one item in a chat: a message, or the question that stands on it.

    On SQLite, triggers copy them to the index. A migration that rebuilds this table must make those again.
    """

    message = models.OneToOneField(Message, models.CASCADE, related_name="+")
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="+", db_index=False)
    # What the chat's people see.
    text = models.TextField()
    # What only the admin adds, such as earlier wordings.
    staff_text = models.TextField()

    class Meta:
        indexes = [models.Index(name="entry_by_chat", fields=["chat", "message"])]

    def __str__(self) -> str:
        return self.message_id


class SearchMark(models.Model):
    """One row: how far the entries have followed the event log. Whatever changes them locks it first."""

    event_id = models.BigIntegerField()
    # Lower ids that were missing, each with the time when it was first missed.
    gaps = JSONText(default=list)
    # Counts the batches stored, so that one which was read before another was stored can be dropped.
    batches = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Event {self.event_id}"


class SearchSweep(models.Model):
    """Entries to make, newest first: those of the questions that show a changed name, or else all."""

    chat = models.ForeignKey(Chat, models.CASCADE, null=True, related_name="+")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    # The id of the last message or question that it has done.
    reached = models.CharField(max_length=40, blank=True)

    def __str__(self) -> str:
        return f"Sweep {self.pk}"

    @property
    def is_of_all(self) -> bool:
        return not (self.chat_id or self.agent_id or self.user_id)


class NewEntry(NamedTuple):
    message_id: str
    text: str
    staff_text: str


def lock_entries() -> None:
    """Until the transaction ends, no entry is stored."""
    list(SearchMark.objects.select_for_update())


def store_entries(entries: Sequence[NewEntry]) -> None:
    """Passes over any whose message has been erased. One statement, as FTS5 writes a segment for each."""
    if not entries:
        return
    values = ", ".join(map(rows.marks, entries))
    rows.run(
        "INSERT INTO elicit_searchentry (message_id, chat_id, text, staff_text)"
        f" SELECT m.id, m.chat_id, v.column2, v.column3 FROM (VALUES {values}) v"
        " CROSS JOIN elicit_message m WHERE m.id = v.column1"
        " ON CONFLICT (message_id) DO UPDATE SET text = excluded.text, staff_text = excluded.staff_text"
        " WHERE elicit_searchentry.text <> excluded.text"
        " OR elicit_searchentry.staff_text <> excluded.staff_text",
        *(value for entry in entries for value in entry),
    )


def messages_holding(terms: Sequence[str], limit: int, *, reader_id: int | None = None) -> list[str]:
    """The ids of some that have every term in either text. One term must be as long as a trigram.

    Outside a reader's chats the index's candidates are given unread, so long texts there cost them nothing.
    """
    trigrams = sorted({term[n : n + TRIGRAM] for term in terms for n in range(len(term) - TRIGRAM + 1)})
    is_sqlite = connection.vendor == "sqlite"
    place = "instr" if is_sqlite else "strpos"
    check = " AND ".join([f"{place}(text || staff_text, %s) > 0"] * len(terms))
    values: list[Any] = list(terms)
    if reader_id:
        theirs = "SELECT chat_id FROM elicit_member WHERE user_id = %s"
        check, values = f"CASE WHEN chat_id IN ({theirs}) THEN {check} ELSE TRUE END", [reader_id, *terms]
    among = _among_candidates_on_sqlite if is_sqlite else _among_candidates_on_postgresql
    return [message_id for (message_id,) in among(trigrams, f"{check} LIMIT %s", *values, limit)]


def _among_candidates_on_sqlite(trigrams: list[str], rest: str, *values: Any) -> Sequence[Any]:
    quoted = " ".join('"' + trigram.replace('"', '""') + '"' for trigram in trigrams)
    return rows.every(
        "SELECT message_id FROM elicit_trigrams CROSS JOIN elicit_searchentry e"
        f" WHERE elicit_trigrams MATCH %s AND e.id = elicit_trigrams.rowid AND {rest}",
        *(f'({quoted}) OR "{_TOO_LONG}"', *values),
    )


def _among_candidates_on_postgresql(trigrams: list[str], rest: str, *values: Any) -> Sequence[Any]:
    has = 'elicit_trigrams(text || staff_text) COLLATE "C" @> %s::text[]'
    with transaction.atomic():
        # A scan, or a bitmap too large for its memory, would work out each row's trigrams again.
        rows.run("SET LOCAL enable_seqscan = off; SET LOCAL work_mem = '64MB'; SET LOCAL jit = off")
        return rows.every(
            f"SELECT message_id FROM elicit_searchentry WHERE ({has} OR {has}) AND {rest}",
            *(trigrams, [_TOO_LONG], *values),
        )
