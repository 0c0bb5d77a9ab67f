"""Stored forms: edit them, and preview the card that their example slots give."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.text import Truncator
from django.views.decorators.clickjacking import xframe_options_sameorigin

from elicit_app.admin.base import Screen, staff
from elicit_app.admin.template_form import TemplateForm
from elicit_app.core import payloads, templates
from elicit_app.core.question import Question
from elicit_app.http.middleware import CONTENT_SECURITY_POLICY
from elicit_app.models import Template
from elicit_app.protocol import jsontext
from elicit_app.protocol.errors import Invalid


@admin.register(Template)
class TemplateAdmin(Screen):
    form = TemplateForm
    list_display = ("name", "summary", "format", "slot_names", "danger")
    search_fields = ("name", "message")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("elicit.delete_template")

    def save_model(self, request: HttpRequest, obj: Template, form: Any, change: bool) -> None:
        templates.store(obj, by=staff(request))

    def delete_model(self, request: HttpRequest, obj: Template) -> None:
        templates.delete(obj, by=staff(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Template]) -> None:
        for template in queryset:
            self.delete_model(request, template)

    def _already_logged(self, *args: Any, **kwargs: Any) -> Any:
        """The core writes a template's History, for the API too."""

    log_addition = log_change = log_deletions = _already_logged

    def get_fields(self, request: HttpRequest, obj: Template | None = None) -> tuple[str, ...]:
        if obj and not self.has_change_permission(request, obj):
            return ("name", "format", "message", "danger", "slot_names", "json")
        return ("name", "format", "message", "danger", "examples", "rows", "form")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(xframe_options_sameorigin(self.preview_view))
        return [
            path("preview/", view, name="elicit_template_preview"),
            path("<int:pk>/preview/", view, name="elicit_template_preview"),
            *super().get_urls(),
        ]

    def preview_view(self, request: HttpRequest, pk: int | None = None) -> HttpResponse:
        """The stored template, or with a POST the editor's unsaved one. Nothing is stored."""
        if not (self.has_view_permission(request) or (pk is None and self.has_add_permission(request))):
            raise PermissionDenied
        stored = None if pk is None else get_object_or_404(Template, pk=pk)
        question, problems = _draft(request, stored) if request.method == "POST" else _stored(stored)
        if question:
            context = {"card": payloads.draft_card(question), "view": None}
            response = render(request, "elicit/cards/preview.html", context)
        else:
            response = render(request, "admin/elicit/template/no_preview.html", {"problems": problems})
        response["Content-Security-Policy"] = CONTENT_SECURITY_POLICY.replace(
            "frame-ancestors 'none'", "frame-ancestors 'self'"
        )
        return response

    @admin.display(description="Message")
    def summary(self, template: Template) -> str:
        return Truncator(template.message[:1000]).chars(80)

    @admin.display(description="Slots")
    def slot_names(self, template: Template) -> str:
        return ", ".join(template.slots)

    @admin.display(description="JSON")
    def json(self, template: Template) -> str:
        return format_html("<pre>{}</pre>", jsontext.pretty(template.form))


def _draft(request: HttpRequest, stored: Template | None) -> tuple[Question | None, list[str]]:
    form = TemplateForm(request.POST, instance=stored)
    form.request = request
    failed = [field for field in form if field.errors and field.name != "name"]
    return form.question, [f"{field.label}: {message}" for field in failed for message in field.errors]


def _stored(template: Template | None) -> tuple[Question | None, list[str]]:
    try:
        return (templates.check(template) if template else None), []
    except Invalid as error:
        return None, [f"{field}: {message}" for field, message in error.problems]
