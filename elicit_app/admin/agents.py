"""Agents, and the people that each is granted."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest
from django.shortcuts import redirect

from elicit_app.admin.base import Screen, changed_columns, questions_link, staff
from elicit_app.admin.keys import KeyInline
from elicit_app.core import agents
from elicit_app.models import Agent


@admin.register(Agent)
class AgentAdmin(Screen):
    list_display = ("name", "is_active", "created_at", "asked")
    list_filter = ("is_active",)
    search_fields = ("name",)
    ordering = ("name",)
    fields = ("name", "is_active", "people")
    filter_horizontal = ("people",)
    inlines = (KeyInline,)

    def save_model(self, request: HttpRequest, obj: Agent, form: Any, change: bool) -> None:
        if change:
            agents.update(obj, changed_columns(form), by=staff(request))
        else:
            agents.add(obj)
        if "people" in form.changed_data:
            agents.grant_people(obj, form.cleaned_data["people"])

    def response_add(self, request: HttpRequest, obj: Agent, post_url_continue: str | None = None) -> Any:
        if not {"_addanother", "_popup"} & request.POST.keys():
            self.message_user(request, f"Added “{obj}”. It needs a key to ask anything.", messages.SUCCESS)
            return redirect("admin:elicit_agent_change", obj.pk)
        return super().response_add(request, obj, post_url_continue)

    @admin.display(description="Asked")
    def asked(self, agent: Agent) -> str:
        return questions_link(agent=agent.name)
