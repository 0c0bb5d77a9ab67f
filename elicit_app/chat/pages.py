from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse

from elicit_app.chat import folding, forms, timeline
from elicit_app.chat.access import page, signed_in
from elicit_app.chat.cards import CardView, Viewer
from elicit_app.core import chats, inbox, queries
from elicit_app.core.caller import Caller
from elicit_app.http import faults
from elicit_app.models import Chat, Elicitation
from elicit_app.protocol.errors import Forbidden, Invalid


@signed_in("GET")
def home(request: HttpRequest, person: Caller) -> HttpResponse:
    ids = list(queries.chat_ids(person)[:2])
    return redirect("chat", ids[0]) if len(ids) == 1 else redirect("inbox")


@signed_in("GET")
def chat(request: HttpRequest, person: Caller, chat_id: str) -> HttpResponse:
    # The chat is read first: its socket replays from `last_seq`, which may overlap but cannot leave a gap.
    shown = queries.chat(person, chat_id)
    viewer, wanted = Viewer(person), request.GET.get("question", "")
    items, ruled, before = timeline.history(viewer, chat_id, shown.last_seq + 1, wanted)
    found = request.GET.get("at", "")
    earlier = timeline.still_waiting(viewer, chat_id, before, wanted, found) if before else []
    context = {**_heading(shown), "earlier": earlier, "items": items, "ruled": ruled, "before": before}
    return page(request, person, "chat", context)


@signed_in("GET")
def heading(request: HttpRequest, person: Caller, chat_id: str) -> HttpResponse:
    context = _heading(queries.chat(person, chat_id))
    return JsonResponse({"html": render_to_string("elicit/chat_heading.html", context)})


def _heading(shown: Chat) -> dict[str, Any]:
    return {"chat": shown, "members": shown.members.select_related("user", "agent").order_by("id")}


@signed_in("GET")
def history(request: HttpRequest, person: Caller, chat_id: str, before: int) -> HttpResponse:
    last_seq = queries.chat(person, chat_id).last_seq
    items, ruled, following = timeline.history(Viewer(person), chat_id, min(before, last_seq + 1))
    return JsonResponse({"items": [item.html for item in items], "ruled": ruled, "before": following})


@signed_in("GET")
def ruled_calls(request: HttpRequest, person: Caller, chat_id: str, first: int, last: int) -> HttpResponse:
    """The lines of a run that has been opened."""
    last_seq = queries.chat(person, chat_id).last_seq
    lines = folding.lines(chat_id, min(first, last_seq + 1), min(last, last_seq))
    return JsonResponse({"lines": lines})


@signed_in("POST")
def new_chat(request: HttpRequest, person: Caller) -> HttpResponse:
    try:
        sent = forms.read(forms.NewChatForm, request)
        started, _ = chats.start(by=person, title=sent["title"], agents=[sent["agent"]])
    except (Forbidden, Invalid) as error:
        if not faults.wants_page(request):
            raise
        refusal = " ".join(problem.message for problem in error.problems) or error.message
        response = page(request, person, "new_chat_refused", {"typed": request.POST, "refusal": refusal})
        response.status_code = error.status
        return response
    return redirect(started)


@signed_in("GET")
def snoozed(request: HttpRequest, person: Caller) -> HttpResponse:
    return page(request, person, "snoozed", _snoozed(person))


@signed_in("GET")
def snoozed_rows(request: HttpRequest, person: Caller) -> HttpResponse:
    return JsonResponse({"html": render_to_string("elicit/snoozed_rows.html", _snoozed(person))})


def _snoozed(person: Caller) -> dict[str, Any]:
    participants = queries.snoozed(person).select_related("elicitation__agent")
    return {"participants": participants[: inbox.SHOWN], "more": max(0, participants.count() - inbox.SHOWN)}


@signed_in("GET")
def question(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    found = queries.elicitation(person, id)
    return redirect(reverse("chat", args=[found.chat_id], query={"question": found.id}))


@signed_in("GET")
def card(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    return card_response(request, person, queries.elicitation(person, id))


def card_response(request: HttpRequest, person: Caller, question: Elicitation) -> HttpResponse:
    return JsonResponse(
        {"card": CardView(question, Viewer(person), in_inbox="inbox" in request.GET).render()}
    )
