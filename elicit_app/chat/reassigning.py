"""Handing a card to another member."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from elicit_app.chat import forms
from elicit_app.chat.access import signed_in
from elicit_app.chat.pages import card_response
from elicit_app.core import policy, queries, reassigning
from elicit_app.core.caller import Caller


@signed_in("GET")
def receivers(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    """Fetched when they are wanted, so that drawing a card costs nothing and the list is never stale."""
    question = queries.elicitation(person, id)
    policy.require_answerer(question, person)
    people = reassigning.receivers(question, person).order_by("username")
    return JsonResponse({"names": list(people.values_list("username", flat=True))})


@signed_in("POST")
def reassign(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    question = queries.elicitation(person, id)
    reassigning.hand_over(question, by=person, **forms.read(forms.ReassignForm, request))
    return card_response(request, person, question)
