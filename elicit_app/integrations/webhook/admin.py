"""The staff screen for each agent's callback URL, events and signing secret."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.html import format_html_join

from elicit_app.admin.base import Screen, badge, changed_columns, staff
from elicit_app.admin.cautions import Caution
from elicit_app.admin.editing import ScreenForm
from elicit_app.core import agents
from elicit_app.core.question import callback_fault
from elicit_app.integrations.webhook import endpoints, events
from elicit_app.integrations.webhook.models import AgentWebhook
from elicit_app.integrations.webhook.sending import OVERLAP
from elicit_app.models import Trouble

_URLS_SHOWN = 5


class WebhookForm(ScreenForm):
    callback_url = forms.CharField(
        label="Callback URL",
        required=False,
        widget=forms.URLInput({"class": "vURLField"}),
        help_text="Receives a POST when one of this agent's questions closes, unless that names its own.",
    )
    announces_new = forms.BooleanField(
        label="Also send new questions",
        required=False,
        help_text="As elicitation.created. Check first that the receiver looks at an event's type.",
    )
    announces_stranded = forms.BooleanField(
        label="Also send questions that nobody is left to answer",
        required=False,
        help_text="As elicitation.stranded.",
    )

    def clean_callback_url(self) -> str:
        url = self.cleaned_data["callback_url"]
        if url and (fault := callback_fault(url)):
            raise forms.ValidationError(fault)
        return str(url)

    def clean(self) -> None:
        super().clean()
        is_announcing = self.cleaned_data.get("announces_new") or self.cleaned_data.get("announces_stranded")
        if is_announcing and self.cleaned_data.get("callback_url") == "":
            self.add_error("callback_url", "Give the URL that these events should go to, or untick them.")


def _rotated_lately(owners: list[AgentWebhook]) -> Caution | None:
    since = timezone.now() - OVERLAP
    names = [agent.name for agent in owners if agent.rotated_at and agent.rotated_at > since]
    headline = "Rotated in the last 24 hours. A receiver that has not switched yet would be cut off."
    return Caution(headline, names) if names else None


def _badge(trouble: Trouble) -> str:
    if trouble.is_off:
        return badge("declined", "Turned off")
    is_paused = trouble.paused_until and trouble.paused_until > timezone.now()
    return badge("expired", "Slowed" if is_paused else "Failing")


@admin.register(AgentWebhook)
class WebhookAdmin(Screen):
    form = WebhookForm
    list_display = ("name", "callback", "state", "sends", "rotated_at")
    search_fields = ("name",)
    ordering = ("name",)
    actions = ("resume", "rotate")

    def get_queryset(self, request: HttpRequest) -> QuerySet[AgentWebhook]:
        return super().get_queryset(request).prefetch_related("troubles")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        # Whoever has the secret can forge an approval, so leave to view is not enough.
        return ("name", "state", *(["signing_secret"] if self.has_change_permission(request) else []))

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return (*self.get_readonly_fields(request), "callback_url", "announces_new", "announces_stranded")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: AgentWebhook, form: Any, change: bool) -> None:
        agents.update(obj, changed_columns(form), by=staff(request))
        if "callback_url" in form.changed_data:
            # What the old URL missed goes to the new one.
            endpoints.resume(endpoints.of([obj]).filter(url=form.initial["callback_url"]))

    @admin.action(description="Resume: turn their URLs on, and send what was held", permissions=["change"])
    def resume(self, request: HttpRequest, chosen: QuerySet[AgentWebhook]) -> None:
        failing = [agent for agent in chosen if agent.troubles.all()]
        if not failing:
            self.message_user(request, "None of those has a URL that is failing.", messages.WARNING)
            return
        count = endpoints.resume(endpoints.of(failing))
        for agent in failing:
            self.log_change(request, agent, "Resumed its webhooks.")
        self.message_user(
            request, f"Resumed, with {count} webhook{pluralize(count)} to send.", messages.SUCCESS
        )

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

    @admin.display(description="State")
    def state(self, agent: AgentWebhook) -> str:
        lines = [(_badge(trouble), trouble.reason) for trouble in agent.troubles.all()[:_URLS_SHOWN]]
        return format_html_join("", "<div>{} {}</div>", lines) or badge("accepted", "On")

    @admin.display(description="Events")
    def sends(self, agent: AgentWebhook) -> str:
        return ", ".join(type.removeprefix("elicitation.") for type in events.wanted_by(agent))
