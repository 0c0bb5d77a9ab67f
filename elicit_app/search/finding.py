"""Queries over the index. Call `indexing.catch_up` first."""

import re
from collections.abc import Sequence

from django.db.models import BooleanField, Case, Exists, OuterRef, Q, When

from elicit_app.core import queries
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, SearchEntry
from elicit_app.models.search import TRIGRAM, messages_holding
from elicit_app.search.terms import padded

# With more matches than this, reading from the newest item on soon fills a page.
MOST_LISTED = 10_000
# Ids are not indexed: their random digits would match many a number and word.
_ID = re.compile(r"elicit_[0-9a-f]{24}")


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def can_use_index(terms: Sequence[str]) -> bool:
    return any(len(padded(term)) >= TRIGRAM for term in terms)


def questions_with(terms: Sequence[str]) -> Q:
    """For staff: with no check of access."""
    if (listed := _listed(terms)) is not None:
        # By `pk`, which every other filter's index ends in.
        return Q(pk__in=Elicitation.objects.filter(placeholder__in=listed).values("pk"))
    in_either = (Q(text__contains=term) | Q(staff_text__contains=term) for term in map(padded, terms))
    return Q(Exists(SearchEntry.objects.filter(*in_either, message=OuterRef("placeholder"))))


def in_chats_of(person: Caller, terms: Sequence[str], *, chat_id: str, before: str, limit: int) -> list[str]:
    """The ids of messages and placeholders, newest first. `chat_id` and `before` may be blank."""
    found = SearchEntry.objects.filter(_shows(terms, person), chat__in=queries.chat_ids(person))
    if chat_id:
        found = found.filter(chat=chat_id)
    if before:
        found = found.filter(message__lt=before)
    return list(found.order_by("-message_id").values_list("message", flat=True)[:limit])


def _shows(terms: Sequence[str], person: Caller) -> Q:
    if is_id(" ".join(terms)):
        return Q(message__elicitation=terms[0])
    has_all = Q(*(Q(text__contains=term) for term in map(padded, terms)))
    # Or the database may read a text first, and only then see that it is another chat's.
    if_theirs = When(chat__in=queries.chat_ids(person), then=has_all)
    in_text = Q(Case(if_theirs, default=False, output_field=BooleanField()))
    listed = _listed(terms, person.user_id)
    return in_text if listed is None else in_text & Q(message__in=listed)


def _listed(terms: Sequence[str], reader_id: int | None = None) -> list[str] | None:
    """Every match, or `None` if the terms are too short or too common for that."""
    if not can_use_index(terms):
        return None
    found = messages_holding([padded(term) for term in terms], MOST_LISTED + 1, reader_id=reader_id)
    return found if len(found) <= MOST_LISTED else None
