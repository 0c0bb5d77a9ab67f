"""The words on a card that can change, as parts: what stood at each decision, and what came after."""

from collections.abc import Iterator

from elicit_app.cards import attached, invisible
from elicit_app.cards.parts import Afterwards, Change, Remark, Vote, Votes
from elicit_app.protocol import Action
from elicit_app.protocol.records import ElicitationRecord, MessageRecord, VoteRecord, WordingRecord

_QUOTE_LENGTH = 40
VERDICTS: dict[str, str] = {Action.ACCEPT: "yes", Action.DECLINE: "no", Action.CANCEL: "dismissed"}


def current(record: ElicitationRecord) -> WordingRecord:
    return WordingRecord(
        revision=record.revision, placeholder_text=record.placeholder_text, thread=record.thread
    )


def remark(message: MessageRecord) -> Remark:
    is_edited = message.edited_at is not None
    files = attached.part(message.attachments)
    return Remark(message.author, message.text, message.text_format, message.created_at, is_edited, files)


def votes(record: ElicitationRecord, shown: WordingRecord) -> Votes | None:
    if record.quorum == 1:
        return None
    tally = f"{record.approvals} of {record.quorum} approvals"
    return Votes(tally, tuple(_vote(record, vote, shown) for vote in record.votes))


def _vote(record: ElicitationRecord, vote: VoteRecord, shown: WordingRecord) -> Vote:
    sentence = f"{vote.user}: {VERDICTS[vote.action]}"
    if vote.comment:
        sentence += f", “{vote.comment}”"
    if not vote.counts:
        sentence += " (no longer counted)"
    saw = vote.shown or shown
    return Vote(
        person=vote.user,
        sentence=sentence,
        counts=vote.counts,
        is_approval=vote.action == Action.ACCEPT,
        saw=_remarks(record, saw) if any(_changes(record, saw, shown)) else None,
    )


def afterwards(record: ElicitationRecord, shown: WordingRecord) -> Afterwards | None:
    changes = tuple(_changes(record, shown, current(record)))
    was_seen = record.responded_by and not record.rule_id
    title = f"Changes since the card that {record.responded_by} saw" if was_seen else "Later changes"
    return Afterwards(title, changes) if changes else None


def _placeholder(record: ElicitationRecord, wording: WordingRecord) -> Remark | None:
    text = wording.placeholder_text
    return Remark(record.agent, text, record.text_format) if text else None


def _remarks(record: ElicitationRecord, wording: WordingRecord) -> tuple[Remark, ...]:
    return tuple(filter(None, (_placeholder(record, wording), *map(remark, wording.thread))))


def _changes(record: ElicitationRecord, then: WordingRecord, now: WordingRecord) -> Iterator[Change]:
    if then.placeholder_text != now.placeholder_text:
        said = _placeholder(record, now)
        deed = "edited the text above the question to say" if said else "deleted the text above the question"
        yield Change(f"{record.agent} {deed}", None, said)
    before = {message.id: message for message in then.thread}
    for message in now.thread:
        earlier = before.pop(message.id, None)
        if earlier is None:
            yield Change(f"{message.author} wrote", message.edited_at or message.created_at, remark(message))
        elif earlier.text != message.text:
            yield Change(
                f"{message.author} edited {_quoted(earlier)} to say", message.edited_at, remark(message)
            )
    for message in before.values():
        yield Change(f"{message.author} deleted {_quoted(message)}", None, None)


def _quoted(message: MessageRecord) -> str:
    """Enough to tell which message is meant. All of it is on the card."""
    said = message.text or ", ".join(file.name for file in message.attachments)
    words = " ".join(invisible.opening(said).split())
    return f"“{words}”" if len(words) <= _QUOTE_LENGTH else f"“{words[:_QUOTE_LENGTH]}…”"
