"""A person's search of their own chats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from elicit_app.chat.access import page, signed_in
from elicit_app.core import closing, payloads, queries
from elicit_app.core.caller import Caller
from elicit_app.core.isolation import isolated
from elicit_app.models import Elicitation, Message
from elicit_app.search import entries, excerpts, finding, indexing, terms
from elicit_app.search.excerpts import Stretch

PAGE = 20
_CHATS_OFFERED = 200
_HEADLINE_LENGTH = 200
_TONES = {"Pending": "accent", "Accepted": "done", "Declined": "blocked"}


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=terms.LONGEST_QUERY)
    chat = forms.CharField(required=False)
    # The page: the results older than this message.
    before = forms.CharField(required=False)


@dataclass(frozen=True)
class Result:
    link: str
    chat_title: str
    message: Message
    question: Elicitation | None
    headline: list[Stretch]
    # Around a term that the headline lacks.
    excerpt: list[Stretch]

    @property
    def status(self) -> str:
        if not self.question:
            return ""
        return "Ran elsewhere" if self.question.answered_elsewhere_at else self.question.status.title()

    @property
    def tone(self) -> str:
        return _TONES.get(self.status, "")


@signed_in("GET")
def show(request: HttpRequest, person: Caller) -> HttpResponse:
    form = SearchForm(request.GET)
    wanted = terms.read(form.cleaned_data["q"]) if form.is_valid() else []
    chats = list(queries.chats(person).order_by("-id")[:_CHATS_OFFERED])
    if chat_id := form.cleaned_data.get("chat"):
        chats = list(dict.fromkeys([*chats, queries.chat(person, chat_id)]))
    context = {"form": form, "chats": chats, "has_terms": bool(wanted)}
    if wanted:
        context |= _found(person, wanted, chat_id or "", form.cleaned_data["before"])
    response = page(request, person, "search", context)
    response.status_code = 400 if form.errors else 200
    return response


def _found(person: Caller, wanted: Sequence[str], chat_id: str, before: str) -> dict[str, Any]:
    closing.expire_due()
    is_whole = indexing.catch_up()
    ids = finding.in_chats_of(person, wanted, chat_id=chat_id, before=before, limit=PAGE + 1)
    items = list(entries.items(ids[:PAGE]))
    chats = queries.chats(person).filter(pk__in={item.message.chat_id for item in items})
    titles = dict(chats.values_list("id", "title"))
    standing = [item for item in items if item.shown and item.message.chat_id in titles]
    if not (is_whole or finding.is_id(wanted[0])):
        # An entry that is behind may have words that have since been deleted.
        standing = [item for item in standing if item.shows(wanted)]
    return {
        "results": [_result(item, titles[item.message.chat_id], wanted) for item in standing],
        "older": ids[PAGE - 1] if len(ids) > PAGE else "",
        "may_miss_some": not is_whole,
    }


def _result(item: entries.Item, chat_title: str, wanted: Sequence[str]) -> Result:
    message, question = item.message, item.question
    place = {"at": message.id}
    if question:
        place["question"] = question.id
        headline = _gist(question)
    else:
        words = item.shown[:1]
        headline = excerpts.around(wanted[0], words) or excerpts.around("", words) or "…"
    lacking = [term for term in wanted if term not in terms.fold(headline)]
    return Result(
        link=reverse("chat", args=[message.chat_id], query=place),
        chat_title=chat_title,
        message=message,
        question=question,
        headline=excerpts.marked(headline, wanted),
        excerpt=excerpts.marked(excerpts.around(lacking[0], item.shown), wanted) if lacking else [],
    )


def _gist(question: Elicitation) -> str:
    gist = question.message
    with isolated(question.id):
        gist = payloads.gist(question)
    return gist if len(gist) <= _HEADLINE_LENGTH else gist[:_HEADLINE_LENGTH] + "…"
