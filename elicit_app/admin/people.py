"""People: add them, get them signed in, deactivate them."""

import copy
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from elicit_app.admin.base import PartyInline, changed_columns, questions_link, staff
from elicit_app.admin.identities import WithSignOn
from elicit_app.admin.keys import KeyInline
from elicit_app.core import agents, people, sign_in
from elicit_app.core.caller import Caller
from elicit_app.models import Agent

_POWERS = ("is_staff", "is_superuser", "groups", "user_permissions")

admin.site.unregister(User)


class GrantInline(PartyInline):
    """The other end of an agent's granted people, under the same permission."""

    model = Agent.people.through
    verbose_name = "grant"
    verbose_name_plural = "Agents that may start a chat with this person"


class NewPersonForm(ModelForm):
    class Meta:
        model = User
        fields = ("username", "email")

    def clean_username(self) -> str:
        name = User.normalize_username(self.cleaned_data["username"])
        if User.objects.filter(username__iexact=name).exists():
            self.add_error("username", "A person with that name already exists.")
        return name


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
    add_form = NewPersonForm
    add_form_template = change_form_template = "admin/elicit/person.html"
    add_fieldsets = ((None, {"fields": ("username", "email")}),)
    fieldsets = (
        (None, {"fields": ("username", "password", "first_name", "last_name", "email", "is_active")}),
        ("Use of the admin", {"fields": _POWERS, "classes": ("collapse",)}),
    )
    list_display = ("username", "email", "is_active", "is_staff", "last_login", "answers")
    list_filter = ("is_active", "is_staff")
    inlines = (GrantInline, KeyInline)

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        # Whoever sets a person's password or makes their link can become them.
        is_stronger = obj and obj != request.user and (obj.is_staff or obj.is_superuser)
        return super().has_change_permission(request, obj) and (request.user.is_superuser or not is_stronger)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> tuple[str, ...]:
        # Nobody locks themselves out, so one superuser always remains.
        own = ("is_active", "is_staff", "is_superuser") if obj == request.user else ()
        return own if request.user.is_superuser else (*own, *_POWERS)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.link_view))
        return [path("<int:pk>/link/", view, name="auth_user_link"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "People", "heading": "People"})

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if change:
            people.update(obj, changed_columns(form), by=staff(request))
        else:
            people.add(obj)
        if "groups" in form.changed_data:
            people.set_groups(obj, form.cleaned_data["groups"])
        if "user_permissions" in form.changed_data:
            people.set_permissions(obj, form.cleaned_data["user_permissions"])

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        granted = formset.save(commit=False)
        if formset.model is GrantInline.model:
            edited = [row for row in formset.initial_forms if row.has_changed()]
            before = Agent.objects.filter(pk__in=[row.initial.get("agent") for row in edited])
            agents.grant_person(form.instance, to=[grant.agent for grant in granted], no_longer_to=before)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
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
        note = (
            f"Send it to {person} alone: whoever opens it is signed in as them, and can set their password."
            " It works once, for a day."
        )
        again = "It made one link, which cannot be shown again. If you did not copy it, make another."
        return self.secret(
            request,
            f"Sign-in link for {person}",
            sign_in.link(person),
            note=note,
            owner=person,
            if_repeated=again,
        )

    @admin.display(description="Answers")
    def answers(self, person: User) -> str:
        return questions_link(person=person.username)
