"""People: change them, get them signed in, deactivate them. `inviting` brings them in."""

import copy
from datetime import date
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm, UsernameField
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.views.decorators.http import require_POST

from elicit_app.admin import cautions, choices, inviting
from elicit_app.admin.base import changed_columns, questions_link, staff
from elicit_app.admin.editing import ScreenForm
from elicit_app.admin.identities import WithSignOn
from elicit_app.admin.keys import KeyInline
from elicit_app.core import agents, invitations, own_agents, people, sign_in, stranding
from elicit_app.core.caller import Caller

_POWERS = ("is_staff", "is_superuser", "user_permissions")

admin.site.unregister(User)


class PersonForm(ScreenForm):
    groups = choices.groups(label="Groups")
    granted_agents = choices.agents(label="Agents", help_text="These may start a chat with this person.")
    user_permissions = choices.permissions(label="Permissions")

    class Meta:
        field_classes = {"username": UsernameField}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "groups" in self.fields:
            choices.offer_groups(self.picks("groups"), self.request, held=self.initial.get("groups", ()))
        if "granted_agents" in self.fields:
            granted = self.initial["granted_agents"] = list(self.instance.agents.all())
            self.picks("granted_agents").offer(choices.active_agents(also=granted))

    def clean_username(self) -> str:
        return self.free_name("username")

    def foresee(self) -> cautions.Caution | None:
        person = self.instance
        if self.deactivates:
            losses = stranding.foresee(deactivated=[person, *own_agents.connected(person.pk)])
        elif "groups" in self.changed_data:
            losses = stranding.foresee(groups={person: self.cleaned_data["groups"]})
        else:
            return None
        return cautions.of_stranding(self.request, losses)


class PasswordForm(AdminPasswordChangeForm):
    def __init__(self, *args: Any, by: Caller, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.by = by

    def save(self, commit: bool = True) -> User:
        person: User = super().save(commit=False)
        people.update(person, ["password"], by=self.by)
        return person


@admin.register(User)
class PersonAdmin(WithSignOn, UserAdmin):
    form = PersonForm
    change_form_template = "admin/elicit/person/change_form.html"
    change_list_template = "admin/elicit/person/change_list.html"
    fieldsets = (
        (None, {"fields": ("username", "first_name", "last_name", "email", "is_active")}),
        (None, {"fields": ("groups", "granted_agents")}),
        ("Use of the admin", {"fields": _POWERS, "classes": ("collapse",)}),
    )
    filter_horizontal = ()
    list_display = ("username", "email", "in_groups", "is_active", "is_staff", "signed_in", "answers")
    list_filter = ("groups", "is_active", "is_staff")
    inlines = (KeyInline,)
    links_to_questions = {"answers": None}

    def has_add_permission(self, request: HttpRequest) -> bool:
        # Adding ends with a link that signs in as them.
        return super().has_add_permission(request) and self.has_change_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        # Whoever sets a person's password or makes their link can become them.
        is_stronger = obj and obj != request.user and (obj.is_staff or obj.is_superuser)
        return super().has_change_permission(request, obj) and (request.user.is_superuser or not is_stronger)

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # Nobody locks themselves out, so one superuser always remains.
        fixed = ["is_active", "is_staff", "is_superuser"] if obj == request.user else []
        if not request.user.is_superuser:
            fixed += _POWERS
        if not choices.may_group(request):
            fixed.append("groups")
        if not choices.may_grant(request):
            fixed.append("granted_agents")
        return fixed

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("invite/", guarded(partial(inviting.invite_several, self)), name="auth_user_invite"),
            path("invited/<slug:batch>/", guarded(partial(inviting.outcome, self)), name="auth_user_invited"),
            path("<int:pk>/link/", guarded(require_POST(self.link_view)), name="auth_user_link"),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return inviting.add_one(self, request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "People", "heading": "People"})

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        context["passwords_are_on"] = settings.ELICIT_PASSWORDS
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        people.update(obj, changed_columns(form), by=staff(request))
        if "groups" in form.changed_data:
            people.set_groups(obj, form.cleaned_data["groups"], by=staff(request))
        if "user_permissions" in form.changed_data:
            people.set_permissions(obj, form.cleaned_data["user_permissions"])
        if "granted_agents" in form.changed_data:
            before, after = form.initial["granted_agents"], form.cleaned_data["granted_agents"]
            agents.grant_person(obj, to=after, no_longer_to=set(before) - set(after))

    def response_change(self, request: HttpRequest, obj: User) -> HttpResponse:
        saved = super().response_change(request, obj)
        return self.link_view(request, obj.pk) if "_link" in request.POST else saved

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        sign_in.require_passwords()
        # Django's view tells its form nothing of the request, and this object serves every request at once.
        screen: Any = copy.copy(self)
        screen.change_password_form = partial(PasswordForm, by=staff(request))
        return UserAdmin.user_change_password(screen, request, id, form_url)

    def link_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        person = get_object_or_404(User, pk=pk)
        if not self.has_change_permission(request, person):
            raise PermissionDenied
        if not person.is_active:
            self.message_user(request, "An inactive person cannot sign in.", messages.ERROR)
            return redirect("admin:auth_user_change", pk)
        self.log_change(request, person, "Made a sign-in link.")
        if person.last_login:
            link, lasts = sign_in.link(person), "a day"
        else:
            link, lasts = invitations.link(person, invitations.deadline()), f"{invitations.DAYS} days"
        note = (
            f"Send it to {person} alone: whoever opens it is signed in as them. It works once, for {lasts}."
        )
        again = "It made one link, which cannot be shown again. If you did not copy it, make another."
        title = f"Sign-in link for {person}"
        return self.secret(request, "secret", title, owner=person, if_repeated=again, secret=link, note=note)

    @admin.display(description="Groups")
    def in_groups(self, person: User) -> str:
        return choices.listed(person.groups.all())

    @admin.display(description="Agents")
    def granted_agents(self, person: User) -> str:
        return choices.listed(person.agents.all())

    @admin.display(description="Last signed in", ordering="last_login", empty_value="Not yet")
    def signed_in(self, person: User) -> date | None:
        return person.last_login and timezone.localdate(person.last_login)

    @admin.display(description="Answers")
    def answers(self, person: User) -> str:
        return questions_link(person=person.username)
