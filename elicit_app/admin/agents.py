"""Agents, and the people that each is granted."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse

from elicit_app.admin import cautions, choices
from elicit_app.admin.base import Screen, changed_columns, questions_link, staff
from elicit_app.admin.editing import ScreenForm
from elicit_app.admin.keys import KeyInline, key_page
from elicit_app.core import agents, chats, stranding
from elicit_app.models import Agent


class AgentForm(ScreenForm):
    people = choices.people(label="Granted people", help_text="It may start a chat with these people.")
    chats = choices.chats(
        label="Chats to join", help_text="With none, its first key comes with a new chat for its people."
    )
    owner = forms.ModelChoiceField(
        User.objects.none(),
        required=False,
        empty_label="Nobody",
        help_text="They connected it, and can make its key. It is disconnected if they are deactivated.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.picks("people").offer(choices.active_people(also=self.initial.get("people") or ()))
        if "chats" in self.fields:
            choices.offer_chats(self.picks("chats"), self.request)
        if isinstance(owner := self.fields.get("owner"), forms.ModelChoiceField):
            # Never somebody new, who could then make its keys.
            owner.queryset = User.objects.filter(pk=self.instance.owner_id)

    def clean_name(self) -> str:
        return self.free_name("name")

    def foresee(self) -> cautions.Caution | None:
        if not self.deactivates:
            return None
        return cautions.of_stranding(self.request, stranding.foresee(deactivated=[self.instance]))


@admin.register(Agent)
class AgentAdmin(Screen):
    form = AgentForm
    list_display = ("name", "is_active", "owner", "created_at", "asked")
    list_filter = ("is_active",)
    list_select_related = ("owner",)
    search_fields = ("name", "owner__username")
    ordering = ("name",)
    links_to_questions = {"asked": None}

    def get_fields(self, request: HttpRequest, obj: Agent | None = None) -> list[Any]:
        if obj is None:
            return ["name", "people", *(["chats"] if choices.may_add_to_chats(request) else [])]
        fields = ["name", "is_active", "people", *(["owner"] if obj.owner_id else [])]
        return fields if self.has_change_permission(request, obj) else self.usable(request, fields)

    def get_inlines(self, request: HttpRequest, obj: Agent | None) -> list[Any]:
        return [KeyInline] if obj else []

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"people": [request.user], "chats": request.GET.getlist("chats")}

    def save_model(self, request: HttpRequest, obj: Agent, form: Any, change: bool) -> None:
        if change:
            agents.update(obj, changed_columns(form), by=staff(request))
        else:
            agents.add(obj)
        if not change or "people" in form.changed_data:
            agents.grant_people(obj, form.cleaned_data["people"])
        for chat in form.cleaned_data.get("chats", ()):
            chats.add_member(chat, obj, by=staff(request))

    def response_add(self, request: HttpRequest, obj: Agent, post_url_continue: str | None = None) -> Any:
        if "_key" in request.POST and request.user.has_perm("elicit.add_apikey"):
            return key_page(self, request, obj)
        return super().response_add(request, obj, post_url_continue)

    def response_change(self, request: HttpRequest, obj: Agent) -> Any:
        saved = super().response_change(request, obj)
        if "_key" in request.POST and obj.is_active:
            return redirect(reverse("admin:elicit_apikey_add", query={"agent": obj.pk}))
        return saved

    @admin.display(description="Asked")
    def asked(self, agent: Agent) -> str:
        return questions_link(agent=agent.name)
