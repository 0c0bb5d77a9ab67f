"""A person's link to the sign-on provider, on a page under theirs."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path

from elicit_app.admin.base import Screen, staff
from elicit_app.core import identities
from elicit_app.models.identities import LONGEST_SUBJECT


class LinkForm(forms.Form):
    subject = forms.CharField(
        label="Sign-on ID",
        max_length=LONGEST_SUBJECT,
        help_text="The provider's subject (sub) for them. Elicit shows it when it cannot sign them in.",
    )

    def clean_subject(self) -> str:
        subject: str = self.cleaned_data["subject"]
        if not subject.isprintable():
            raise forms.ValidationError("This has a character that cannot be seen. Copy it again.")
        if known := identities.named(subject):
            raise forms.ValidationError(f"This is linked to {known.user}. Unlink it there first.")
        return subject


class WithSignOn(Screen):
    def get_urls(self) -> list[URLPattern]:
        if not settings.ELICIT_OIDC:
            return super().get_urls()
        view = self.admin_site.admin_view(self.sign_on_view)
        return [path("<int:pk>/sign-on/", view, name="auth_user_sign_on"), *super().get_urls()]

    def sign_on_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        assert settings.ELICIT_OIDC
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        person = get_object_or_404(User, pk=pk)
        # Whoever links a person can become them, as with a password or a sign-in link.
        may_change = self.has_change_permission(request, person)
        identity, form = identities.of(person), LinkForm(request.POST or None)
        if request.method == "POST":
            if not may_change:
                raise PermissionDenied
            # The form names the link that it was drawn with, or none.
            if request.POST.get("linked", "") != (identity.subject if identity else ""):
                self.message_user(request, "That page was out of date. Nothing changed.", messages.WARNING)
                return redirect(request.path)
            if identity:
                identities.unlink(identity, by=staff(request), keep_session=request.session.session_key)
                return self._done(request, person, "is unlinked")
            if form.is_valid():
                identities.link(person, form.cleaned_data["subject"], by=staff(request))
                return self._done(request, person, f"can now sign in with {settings.ELICIT_OIDC.name}")
        context: dict[str, Any] = {
            "person": person,
            "identity": identity,
            "form": form,
            "may_change": may_change,
            "has_password": identities.has_password(person),
            "provider": settings.ELICIT_OIDC.name,
        }
        return self.page(request, "sign_on", f"Single sign-on for {person}", **context)

    def _done(self, request: HttpRequest, person: User, outcome: str) -> HttpResponse:
        self.message_user(request, f"{person} {outcome}.", messages.SUCCESS)
        return redirect("admin:auth_user_change", person.pk)
