"""What the screens share: who is acting, confirmations, secrets shown once, and no deleting."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.utils import unquote
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import ProhibitNullCharactersValidator
from django.db import connection
from django.db.models import ForeignKey, Model
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode

from elicit_app.admin import cautions
from elicit_app.admin.editing import VERSION, ScreenForm
from elicit_app.core.caller import Caller
from elicit_app.http import once

# Django lets an address filter a list by any column, which would spell these out a letter at a time.
_HIDDEN_COLUMNS = {"signing_secret", "old_signing_secret", "body"}


def staff(request: HttpRequest) -> Caller:
    assert isinstance(request.user, User)
    return Caller.person(request.user, "admin")


def changed_columns(form: forms.ModelForm) -> list[str]:
    """Those of the row itself that were edited, without its many-to-many relations."""
    return [field.name for field in form.instance._meta.concrete_fields if field.name in form.changed_data]


def questions_link(**filters: Any) -> str:
    return format_html(
        '<a href="{}?{}">Questions</a>', reverse("admin:elicit_elicitation_changelist"), urlencode(filters)
    )


def badge(kind: str, label: str) -> str:
    return format_html('<span class="badge {}">{}</span>', kind.lower(), label)


def _unlinked(field: ForeignKey) -> Callable[[Model], str]:
    @admin.display(description=field.verbose_name)
    def plain(row: Model) -> str:
        return str(getattr(row, field.name) or "-")

    return plain


class Screen(admin.ModelAdmin):
    """The admin of rows that history points at, and that are therefore never deleted."""

    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    form = ScreenForm
    # Columns that link to the list of questions, with their stand-ins for staff who may not open it.
    links_to_questions: ClassVar[dict[str, str | None]] = {}

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        is_hidden = not _HIDDEN_COLUMNS.isdisjoint(lookup.split("__"))
        return not is_hidden and super().lookup_allowed(lookup, value, request)

    def usable(self, request: HttpRequest, columns: Sequence[Any]) -> list[Any]:
        """These read-only columns, with no link that this member of staff could not follow."""
        swaps: dict[str, Any] = {} if cautions.may_read_questions(request) else dict(self.links_to_questions)
        for field in self.opts.concrete_fields:
            if isinstance(field, ForeignKey) and self.admin_site.is_registered(field.related_model):
                other = self.admin_site.get_model_admin(field.related_model)
                if not other.has_view_permission(request):
                    swaps[field.name] = _unlinked(field)
        return [shown for column in columns if (shown := swaps.get(column, column))]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        hidden = {} if cautions.may_read_questions(request) else self.links_to_questions
        return [shown for column in self.list_display if (shown := hidden.get(str(column), column))]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        fields = super().get_fields(request, obj)
        return fields if self.has_change_permission(request, obj) else self.usable(request, fields)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change=change, **kwargs)
        form.request = request
        return form

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        row = super().get_object(request, object_id, from_field)
        if row and request.method == "POST" and connection.in_atomic_block:
            # Until the commit, so that the later of two saves at once finds itself stale.
            return self.get_queryset(request).select_for_update(no_key=True).filter(pk=row.pk).first()
        return row

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        is_gone = object_id and VERSION in request.POST and not self.get_object(request, unquote(object_id))
        if is_gone and self.has_add_permission(request):
            # Django would drop what was typed. The form for adding says what happened.
            object_id, form_url = None, reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_add")
        return super().changeform_view(request, object_id, form_url, extra_context)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        form = context["adminform"].form
        rows = [row for inline in context["inline_admin_formsets"] for row in inline.formset]
        for field in (field for one in (form, *rows) for field in one.fields.values()):
            if not isinstance(field, forms.CharField):
                # After Back, a browser would put each tick back in its place, whatever is there now.
                field.widget.attrs["autocomplete"] = "off"
        if (form.staleness or form.caution) and len(context["errors"]) == 1:
            # Nothing is wrong with the fields, so Django must not ask for a correction.
            context["errors"] = None
        return super().render_change_form(request, context, *args, **kwargs)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """Django's own would write a form's many-to-many fields. `save_model` hands those to the core."""
        for formset in formsets:
            self.save_formset(request, form, formset, change)

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        # Django hands these to the database unchecked.
        try:
            for pk in request.POST.getlist(ACTION_CHECKBOX_NAME):
                ProhibitNullCharactersValidator()(pk)
                self.opts.pk.to_python(pk)
        except ValidationError:
            self.message_user(request, "The selection could not be read. Nothing changed.", messages.ERROR)
            return None
        return super().response_action(request, *args, **kwargs)

    def page(self, request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/elicit/{template}.html", shared | context)

    def confirmation(
        self, request: HttpRequest, rows: Sequence[Model], title: str, **context: Any
    ) -> HttpResponse:
        """The second step of an action. It posts back exactly these rows, with `confirmed`."""
        return self.page(request, "confirm", title, rows=rows, action=request.POST["action"], **context)

    def revocation(
        self,
        request: HttpRequest,
        live: Sequence[Model],
        revoke: Callable[..., None],
        *,
        note: str,
        if_none: str,
        **context: Any,
    ) -> HttpResponse | None:
        """Both steps of a Revoke action, for the chosen rows that are still in force."""
        count = f"{len(live)} {self.opts.verbose_name}{pluralize(live)}"
        if not live:
            self.message_user(request, if_none, messages.WARNING)
        elif "confirmed" not in request.POST:
            verb = f"Revoke {count}"
            return self.confirmation(request, live, f"{verb}?", note=note, verb=verb, **context)
        else:
            for row in live:
                revoke(row, by=staff(request))
                self.log_change(request, row, "Revoked.")
            self.message_user(request, f"Revoked {count}.", messages.SUCCESS)
        return None

    def secret(
        self,
        request: HttpRequest,
        template: str,
        title: str,
        *,
        owner: Model,
        if_repeated: str,
        **context: Any,
    ) -> HttpResponse:
        """Shown in this reply and not after a redirect, so that the secret is never stored."""
        back = reverse("admin:index")
        if self.admin_site.get_model_admin(type(owner)).has_view_permission(request):
            back = reverse(f"admin:{owner._meta.app_label}_{owner._meta.model_name}_change", args=[owner.pk])
        once.shows_secret(request, repeat_goes_to=back, repeat_is_told=f"That was sent twice. {if_repeated}")
        return self.page(request, template, title, owner=owner, back=back, **context)
