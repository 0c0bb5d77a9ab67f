"""The outbox, where staff see failures and retry them."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from elicit_app.admin import cells, troubles
from elicit_app.admin.base import Screen, badge
from elicit_app.core import channels
from elicit_app.delivery import queue
from elicit_app.models import Delivery

State = Delivery.State

_RETRYING = Q(state=State.QUEUED, attempts__gt=0) & ~Q(outcome="")
_COLOURS = {"queued": "pending", "sent": "accepted", "skipped": "cancelled", "failed": "declined"}


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("trouble", "Failed or retrying"), *State.choices]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() == "trouble":
            return queryset.filter(Q(state=State.FAILED) | _RETRYING)
        return queryset.filter(state=self.value()) if self.value() in State.values else queryset


class ChannelFilter(admin.SimpleListFilter):
    title = parameter_name = "channel"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(channel.name, channel.title) for channel in channels.registered()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        channel = channels.named(self.value() or "")
        return queryset.filter(channel=channel.name) if channel else queryset


@admin.register(Delivery)
class DeliveryAdmin(Screen):
    list_display = ("__str__", "progress", "question", "attempts", "outcome", "created", "due")
    list_filter = (StateFilter, ChannelFilter, "kind")
    list_select_related = ("user", "elicitation")
    search_fields = ("=id", "=elicitation__id", "receiver", "user__username")
    ordering = ("-id",)
    actions = ("retry",)
    fields = readonly_fields = (
        *("id", "channel", "kind", "progress", "question", "user", "url"),
        *("attempts", "outcome", "created_at", "due_at", "finished_at"),
    )
    links_to_questions = {"question": None}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, troubles.context(request))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("elicit.change_delivery")

    @admin.action(description="Retry now", permissions=["retry"])
    def retry(self, request: HttpRequest, chosen: QuerySet[Delivery]) -> None:
        if count := queue.retry(chosen):
            self.message_user(
                request, f"Queued {count} deliver{pluralize(count, 'y,ies')}.", messages.SUCCESS
            )
        else:
            self.message_user(request, "Those were sent already.", messages.WARNING)

    @admin.display(description="State", ordering="state")
    def progress(self, delivery: Delivery) -> str:
        if delivery.state == State.QUEUED and delivery.attempts and delivery.outcome:
            return badge("expired", "Retrying")
        return badge(_COLOURS[delivery.state], delivery.get_state_display())

    @admin.display(description="Question")
    def question(self, delivery: Delivery) -> str:
        return cells.link(delivery.elicitation) if delivery.elicitation else "-"

    @admin.display(description="Created", ordering="created_at")
    def created(self, delivery: Delivery) -> str:
        return cells.minute(delivery.created_at)

    @admin.display(description="Due", ordering="due_at")
    def due(self, delivery: Delivery) -> str:
        return cells.minute(delivery.due_at) if delivery.due_at else "-"
