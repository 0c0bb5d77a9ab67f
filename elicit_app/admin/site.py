"""The admin site: its name, its navigation, and the pages that it leaves to the chat."""

from functools import wraps
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from elicit_app.admin import overview, troubles
from elicit_app.admin.base import staff
from elicit_app.core import contacts, keys
from elicit_app.http import strays
from elicit_app.models import Elicitation

_TAB_ORDER = ("Elicitation", "Rule", "Chat", "File", "User", "Group", "Agent", "ApiKey", "Template")
_TAB_NAMES = {"User": "People"}


class StaffSite(admin.AdminSite):
    site_header = site_title = "Elicit admin"
    index_title = "Overview"
    enable_nav_sidebar = False

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        guarded = super().admin_view(view, cacheable)

        @wraps(guarded)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            if request.method == "POST" and not request.user.is_authenticated:
                return strays.to_sign_in(request)
            return guarded(request, *args, **kwargs)

        return checked

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        models = {model["object_name"]: model for app in context["available_apps"] for model in app["models"]}
        sections = [
            (_TAB_NAMES.get(name, models[name]["name"]), models[name]["admin_url"])
            for name in dict.fromkeys([*_TAB_ORDER, *models])
            if name in models and models[name]["admin_url"]
        ]
        home = reverse("admin:index")
        context["tabs"] = [
            (self.index_title, home, request.path == home),
            *((name, address, request.path.startswith(address)) for name, address in sections),
        ]
        return context

    def index(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        if not self.get_model_admin(Elicitation).has_view_permission(request):
            return super().index(request, extra_context)
        figures = overview.context(request.GET.get("days", "30")) | troubles.context(request)
        context = {**self.each_context(request), "title": self.index_title, **figures}
        return TemplateResponse(request, "admin/elicit/overview.html", context)

    def app_index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return redirect("admin:index")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        # The settings page also ends the person's other sessions and sockets.
        return redirect("settings")

    def logout(self, request: HttpRequest, extra_context: Any = None) -> Any:
        person = staff(request)
        session_key = request.session.session_key
        response = super().logout(request, extra_context)
        if not request.user.is_authenticated:
            contacts.sign_out(session_key)
            keys.access_changed(by=person, user_id=person.user_id)
        return response
