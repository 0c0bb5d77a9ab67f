"""The one page of what staff set for the whole installation."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from elicit_app.admin.base import Screen
from elicit_app.core import site_settings
from elicit_app.models import SiteSettings


@admin.register(SiteSettings)
class SettingsAdmin(Screen):
    fields = ("own_agents", "most_own_agents")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return redirect("admin:elicit_sitesettings_change", site_settings.current().pk)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> SiteSettings:
        return super().get_object(request, object_id, from_field) or site_settings.current()

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        return super().render_change_form(
            request, context | {"show_save_and_continue": False}, *args, **kwargs
        )

    def response_change(self, request: HttpRequest, obj: SiteSettings) -> HttpResponse:
        self.message_user(request, "The settings are saved.", messages.SUCCESS)
        return redirect(request.path)

    def save_model(self, request: HttpRequest, obj: SiteSettings, form: Any, change: bool) -> None:
        site_settings.store(obj)
