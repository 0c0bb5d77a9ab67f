"""Keys: make one for an agent, revoke anyone's. People make their own."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from elicit_app.admin import cautions
from elicit_app.admin.base import Screen, badge, staff
from elicit_app.core import chats, keys, queries, stranding
from elicit_app.models import Agent, ApiKey
from elicit_app.rendering import first_question


class AgentKeyForm(forms.Form):
    agent = forms.ModelChoiceField(Agent.objects.filter(is_active=True).order_by("name"))
    name = forms.CharField(required=False, max_length=100, help_text="Optional. Say where it will be used.")


@admin.display(description="State", ordering="revoked_at")
def state(key: ApiKey) -> str:
    return badge("cancelled", "Revoked") if key.revoked_at else badge("accepted", "Active")


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("active", "Active"), ("revoked", "Revoked")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(revoked_at__isnull=self.value() == "active") if self.value() else queryset


class KeyInline(admin.TabularInline):
    model = ApiKey
    fields = readonly_fields = ("key", state, "created_at")  # type: ignore[assignment]
    ordering = ("-id",)
    can_delete = False

    def key(self, key: ApiKey) -> str:
        return format_html('<a href="{}">{}</a>', reverse("admin:elicit_apikey_change", args=[key.pk]), key)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def key_page(screen: Screen, request: HttpRequest, agent: Agent, name: str = "") -> HttpResponse:
    """Make a key, and show it in a command that asks a question."""
    chat = chats.first_for(agent, by=staff(request))
    secret = keys.issue(agent, name)
    screen.log_change(request, agent, "Made a key.")
    again = (
        f"It made one key, {keys.prefix(secret)}…, which cannot be shown again."
        " If you did not copy it, revoke it and make another."
    )
    context = {
        "secret": secret,
        "chat": chat,
        "commands": chat and first_question.commands(secret, chat.id),
        "may_open": chat and queries.is_member(staff(request), chat.id),
    }
    title = f"New key for {agent}"
    return screen.secret(request, "apikey/made", title, owner=agent, if_repeated=again, **context)


def _stranded_without(request: HttpRequest, revoked: list[ApiKey]) -> cautions.Caution | None:
    left = ApiKey.objects.filter(revoked_at=None).exclude(pk__in=[key.pk for key in revoked])
    keyless = {key.agent for key in revoked if key.agent and not left.filter(agent=key.agent).exists()}
    return cautions.of_stranding(request, stranding.foresee(deactivated=keyless)) if keyless else None


@admin.register(ApiKey)
class KeyAdmin(Screen):
    list_display = ("__str__", "owner", state, "created_at")
    list_filter = (StateFilter,)
    list_select_related = ("user", "agent")
    search_fields = ("prefix", "name", "user__username", "agent__name")
    ordering = ("-id",)
    fields = readonly_fields = ("prefix", "name", "owner", state, "created_at", "revoked_at")  # type: ignore[assignment]
    actions = ("revoke",)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_revoke_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("elicit.change_apikey")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = AgentKeyForm(request.POST if request.method == "POST" else None, initial=request.GET.dict())
        if not form.is_valid():
            return self.page(request, "apikey/add", "Make an agent key", form=form)
        return key_page(self, request, form.cleaned_data["agent"], form.cleaned_data["name"])

    @admin.action(description="Revoke keys", permissions=["revoke"])
    def revoke(self, request: HttpRequest, chosen: QuerySet[ApiKey]) -> HttpResponse | None:
        active = list(chosen.filter(revoked_at=None))
        note = "A revoked key stops working at once, open waits included. This cannot be undone."
        if_none, caution = "Those keys are revoked already.", _stranded_without(request, active)
        return self.revocation(request, active, keys.revoke, note=note, if_none=if_none, caution=caution)

    @admin.display(description="Owner")
    def owner(self, key: ApiKey) -> str:
        kind = "agent" if key.agent else "person"
        return format_html('{} <span class="quiet">{}</span>', key.agent or key.user, kind)
