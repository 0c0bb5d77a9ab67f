"""The settings page's forms for connecting and disconnecting one's own agents."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from elicit_app.chat.access import signed_in
from elicit_app.chat.preferences import settings_page
from elicit_app.core import own_agents
from elicit_app.core.caller import Caller
from elicit_app.http import once
from elicit_app.models import ApiKey
from elicit_app.protocol.errors import Conflict, Forbidden, Invalid
from elicit_app.rendering import first_question


@signed_in("POST")
def connect(request: HttpRequest, person: Caller) -> HttpResponse:
    name = request.POST.get("name", "")
    try:
        connected = own_agents.connect(name, by=person)
    except (Invalid, Conflict, Forbidden) as error:
        messages.error(request, "No agent is connected.")
        fault = error.problems[0].message if error.problems else error.message
        return settings_page(request, person, agent_name=name, agent_fault=fault)
    told = (
        f"That was sent twice, and connected “{connected.agent}” once. Its key cannot be shown again."
        " If you did not copy it, disconnect the agent and connect it again."
    )
    once.shows_secret(request, repeat_goes_to=reverse("settings"), repeat_is_told=told)
    commands = first_question.commands(connected.key, connected.chat.id)
    return settings_page(request, person, connected=connected, commands=commands)


@signed_in("POST")
def disconnect(request: HttpRequest, person: Caller, key_id: int) -> HttpResponse:
    """By the key that the page showed, so that an older tab cannot end a later connection."""
    key = get_object_or_404(ApiKey, pk=key_id, agent__owner=person.user_id)
    assert key.agent
    if key.revoked_at:
        messages.warning(request, "That page was out of date, so nothing is changed.")
    else:
        own_agents.disconnect(key.agent, by=person)
        messages.success(request, f"“{key.agent}” is disconnected.")
    return redirect("settings")
