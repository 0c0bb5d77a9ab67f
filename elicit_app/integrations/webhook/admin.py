"""The staff screen for each agent's callback URL and signing secret."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.utils import timezone

from elicit_app.admin.base import Screen, staff
from elicit_app.admin.cautions import Caution
from elicit_app.admin.editing import ScreenForm
from elicit_app.core import agents
from elicit_app.core.question import callback_fault
from elicit_app.integrations.webhook.models import AgentWebhook
from elicit_app.integrations.webhook.sending import OVERLAP


class WebhookForm(ScreenForm):
    callback_url = forms.CharField(
        label="Callback URL",
        required=False,
        widget=forms.URLInput({"class": "vURLField"}),
        help_text="Receives a POST when one of this agent's questions closes, unless that names its own.",
    )

    def clean_callback_url(self) -> str:
        url = self.cleaned_data["callback_url"]
        if url and (fault := callback_fault(url)):
            raise forms.ValidationError(fault)
        return str(url)


def _rotated_lately(owners: list[AgentWebhook]) -> Caution | None:
    since = timezone.now() - OVERLAP
    names = [agent.name for agent in owners if agent.rotated_at and agent.rotated_at > since]
    headline = "Rotated in the last 24 hours. A receiver that has not switched yet would be cut off."
    return Caution(headline, names) if names else None


@admin.register(AgentWebhook)
class WebhookAdmin(Screen):
    form = WebhookForm
    list_display = ("name", "callback", "rotated_at")
    search_fields = ("name",)
    ordering = ("name",)
    actions = ("rotate",)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        # Whoever has the secret can forge an approval, so leave to view is not enough.
        return ("name", "signing_secret") if self.has_change_permission(request) else ("name",)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return (*self.get_readonly_fields(request), "callback_url")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: AgentWebhook, form: Any, change: bool) -> None:
        agents.update(obj, ["callback_url"], by=staff(request))

    @admin.action(description="Rotate signing secrets", permissions=["change"])
    def rotate(self, request: HttpRequest, chosen: QuerySet[AgentWebhook]) -> HttpResponse | None:
        owners = list(chosen)
        count = f"{len(owners)} secret{pluralize(owners)}"
        if "confirmed" not in request.POST:
            note = "For 24 hours webhooks are signed with the old secret too. Receivers must switch by then."
            verb, caution = f"Rotate {count}", _rotated_lately(owners)
            return self.confirmation(request, owners, f"{verb}?", note=note, verb=verb, caution=caution)
        for agent in owners:
            agents.rotate_secret(agent)
            self.log_change(request, agent, "Rotated the signing secret.")
        self.message_user(request, f"Rotated {count}.", messages.SUCCESS)
        return None

    @admin.display(description="Callback URL")
    def callback(self, agent: AgentWebhook) -> str | None:
        return agent.callback_url or None
