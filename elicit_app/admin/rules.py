"""Rules: see and revoke anyone's. People make their own."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from elicit_app.admin import cells
from elicit_app.admin.base import Screen, badge
from elicit_app.core import rules
from elicit_app.models import Rule
from elicit_app.rendering import literal


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("live", "In force"), ("ended", "Ended")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() == "ended":
            return queryset.exclude(pk__in=rules.live())
        return queryset & rules.live() if self.value() else queryset


@admin.register(Rule)
class RuleAdmin(Screen):
    list_display = ("covers", "action", "state", "author", "agent", "decided", "until")
    list_filter = (StateFilter, "action")
    list_select_related = ("author", "agent")
    search_fields = ("tool", "command", "under", "host", "session", "author__username", "agent__name")
    ordering = ("-id",)
    fields = readonly_fields = (
        *("covers", "action", "told", "state", "author", "key", "agent", "only_in"),
        *("created_at", "ends", "decided", "last_used_at"),
    )
    actions = ("revoke",)
    links_to_questions = {"decided": "uses"}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_revoke_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("elicit.change_rule")

    @admin.action(description="Revoke rules", permissions=["revoke"])
    def revoke(self, request: HttpRequest, chosen: QuerySet[Rule]) -> HttpResponse | None:
        live = [rule for rule in chosen if rule.is_live]
        note = "The calls that a rule covers will ask again. What it has decided stays decided."
        return self.revocation(
            request, live, rules.revoke, note=note, if_none="Those rules have ended already."
        )

    @admin.display(description="Covers")
    def covers(self, rule: Rule) -> str:
        return literal.with_code(rule.scope.words)

    @admin.display(description="Reason")
    def told(self, rule: Rule) -> str:
        return literal.isolated(rule.reason) or "-"

    @admin.display(description="Session")
    def only_in(self, rule: Rule) -> str:
        return literal.isolated(rule.session) or "Any"

    @admin.display(description="State")
    def state(self, rule: Rule) -> str:
        return badge("accepted", "In force") if rule.is_live else badge("cancelled", "Ended")

    @admin.display(description="Uses", ordering="uses")
    def decided(self, rule: Rule) -> str:
        questions = reverse("admin:elicit_elicitation_changelist", query={"rule": rule.id})
        return format_html('<a href="{}">{}</a>', questions, rule.uses) if rule.uses else "0"

    @admin.display(description="Until", ordering="expires_at")
    def until(self, rule: Rule) -> str:
        return cells.minute(rule.expires_at)

    @admin.display(description="End")
    def ends(self, rule: Rule) -> str:
        return f"{rule.end_in_words} {self.until(rule)}"
