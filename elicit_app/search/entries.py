"""What a message or a question is found by: all that its pages show, and no secret that they hide."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.db.models import Q, QuerySet

from elicit_app.core import answer_text, files, payloads
from elicit_app.core.isolation import isolated
from elicit_app.models import ApiKey, Elicitation, Event, Message, Step
from elicit_app.models.prepared import prepared
from elicit_app.models.search import NewEntry
from elicit_app.protocol import jsontext
from elicit_app.schema.answers import masked
from elicit_app.schema.secrets import shown_schema
from elicit_app.search import card_text, terms

# An agent can edit without end, so only this many characters of the latest edits are kept findable.
MOST_EARLIER_CHARACTERS = 2_000_000
# Any of them may hold a megabyte.
_READ_AT_ONCE = 25
# The events that change no entry.
WORDLESS = (Event.Type.AGENT_WAITING, Event.Type.AGENT_LEFT, Event.Type.COLLECTED, Event.Type.SNOOZED)
# The keys of an event's data that hold words, or lists of names.
_WORDS = ("previous_text", "step_text", "comment", "to", "told")
_FILE_BYTES = re.compile(r";base64,[A-Za-z0-9+/]{1000,}")


@dataclass
class Item:
    """A message, or the question that stands on it."""

    message: Message
    question: Elicitation | None
    # In the chat.
    shown: list[str]
    # Only in the admin. It may be read lazily, and only once.
    recorded: Iterable[str]

    def shows(self, wanted: Iterable[str]) -> bool:
        """Whether it has these terms now, whatever its stored entry says."""
        text = _joined(_lines(self.shown))
        return all(terms.padded(term) in text for term in wanted)

    def entry(self) -> NewEntry:
        shown = _lines(self.shown)
        recorded = [line for line in _lines(self.recorded) if line not in shown]
        return NewEntry(self.message.id, _joined(shown), _joined(recorded))


def items(message_ids: Sequence[str]) -> Iterator[Item]:
    """In this order, without those that have been erased. They are read as they are wanted."""
    for start in range(0, len(message_ids), _READ_AT_ONCE):
        yield from _items(list(message_ids[start : start + _READ_AT_ONCE]))


def _items(ids: list[str]) -> Iterator[Item]:
    questions = {question.placeholder_id: question for question in _questions_on(ids)}
    messages = {message.id: message for message in _messages(ids)}
    steps = defaultdict(list)
    for message_id, text in _steps_of(ids):
        steps[message_id].append(text)
    key_ids = {key for one in questions.values() for key in (one.key_id, one.responded_key_id) if key}
    key_names = {key.pk: str(key) for key in _keys(list(key_ids))}
    for message in (messages[one] for one in ids if one in messages):
        if question := questions.get(message.id):
            shown, recorded = _of_question(message, question)
            recorded += [key_names.get(key, "") for key in (question.key_id, question.responded_key_id)]
            # Nothing else leaves words in the log.
            has_history = question.revision or question.is_shared or question.escalation or steps[message.id]
            yield Item(message, question, shown, chain(recorded, _timeline(question) if has_history else ()))
        elif message.deleted_at:
            yield Item(message, None, [], [])
        else:
            said = card_text.of_prose(message.text, message.text_format)
            attached = files.names_of(message.attachments)
            yield Item(message, None, [*said, *attached, *steps[message.id], message.author], [])


def _of_question(placeholder: Message, question: Elicitation) -> tuple[list[str], list[str]]:
    recorded = [question.chat.title, question.template, question.dialect, question.session_key or ""]
    # The name that the agent had then.
    recorded += [placeholder.author, *card_text.of_json(question.metadata)]
    documents = [question.call, question.arguments, question.metadata]
    # These find a question even if its card cannot be described. Only the card's form knows its secrets.
    plain = [question.message, question.comment, question.url, question.tool_name, question.closed_by]
    plain += files.names_of(question.attachments) + files.names_of(question.files)
    shown = []
    with isolated(question.id):
        card = payloads.card(question)
        content = question.content and masked(card.form, question.content)
        arguments = [question.call and question.call["arguments"], question.arguments]
        shown = [*card_text.of_card(card), *card_text.of_json([content, arguments])]
        if not question.call:
            shown += card_text.of_schema(shown_schema(question.schema or {}))
        documents.append(content)
        # Any other answer reads in the list as it does on the card.
        if question.call or question.answered_elsewhere_at:
            recorded.append(answer_text.in_words(question))
    recorded += [jsontext.dumps(document) for document in documents if document]
    return [*shown, *plain, question.agent.name], recorded


def _timeline(question: Elicitation) -> Iterator[str]:
    """Earlier wordings, deleted messages, progress, changed votes and who was told, newest first."""
    on_card = Q(elicitation=question) | Q(message=question.placeholder_id)
    events = Event.objects.filter(on_card).exclude(type__in=WORDLESS).order_by("-id")
    room = MOST_EARLIER_CHARACTERS
    for event in events.select_related("key").iterator(_READ_AT_ONCE):
        said = list(card_text.of_json([event.data.get(key) for key in _WORDS]))
        if event.type == Event.Type.MESSAGE_DELETED and event.message:
            said += [event.message.text, *files.names_of(event.message.attachments)]
        for text in said:
            yield from card_text.of_prose(text, question.text_format)
        yield from (event.actor, str(event.key or ""))
        # An event with few words still takes time to read.
        room -= max(200, sum(map(len, said)))
        if room < 0:
            return


def _lines(pieces: Iterable[str]) -> dict[str, None]:
    """Each once, in order."""
    lines = (terms.fold(_FILE_BYTES.sub("", piece)).strip() for piece in dict.fromkeys(pieces))
    return dict.fromkeys(filter(None, lines))


def _joined(lines: Iterable[str]) -> str:
    """No term has a line break, so none runs from one line into the next. It may end in a space."""
    return terms.padded("".join(f" {line} \n" for line in lines))


@prepared
def _questions_on(message_ids: list[str]) -> QuerySet[Elicitation]:
    return Elicitation.objects.select_related("agent", "chat").filter(placeholder__in=message_ids)


@prepared
def _messages(message_ids: list[str]) -> QuerySet[Message]:
    return Message.objects.filter(pk__in=message_ids)


@prepared
def _steps_of(message_ids: list[str]) -> QuerySet[Any, Any]:
    return Step.objects.filter(message__in=message_ids).values_list("message", "text")


@prepared
def _keys(key_ids: list[int]) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(pk__in=key_ids)
