"""Groups: who is in each, and what it lets its staff do."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from elicit_app.admin import cautions, choices
from elicit_app.admin.base import Screen, staff
from elicit_app.admin.editing import ScreenForm
from elicit_app.core import people, stranding

admin.site.unregister(Group)


class GroupForm(ScreenForm):
    members = choices.people(
        label="Members", help_text="A question for this group goes to those of them who are in its chat."
    )
    permissions = choices.permissions(
        label="Permissions",
        help_text="For members who are staff. With any, only a superuser edits the group.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        present = self.initial["members"] = list(self.instance.user_set.all()) if self.row_id else []
        self.picks("members").offer(choices.active_people(also=present))
        if "name" in self.fields and (provider := choices.provider_of(self.instance)):
            note = f"{provider} sets who is in the group of this name, at each person's sign-on."
            self.fields["name"].help_text = note

    def clean_name(self) -> str:
        return self.free_name("name")

    def foresee(self) -> cautions.Caution | None:
        if not (self.row_id and "members" in self.changed_data):
            return None
        losses = stranding.foresee(members={self.instance: self.cleaned_data["members"]})
        return cautions.of_stranding(self.request, losses)


@admin.register(Group)
class GroupScreen(Screen, GroupAdmin):
    form = GroupForm
    list_display = ("name", "first_members", "gives_permissions")
    search_fields = ("name", "user__username")
    filter_horizontal = ()
    # One at a time, so that each says what it would strand.
    actions = None
    delete_confirmation_template = "admin/elicit/group/delete.html"
    change_form_template = "admin/elicit/group/change_form.html"

    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return super().has_change_permission(request, obj) and _is_within_reach(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return request.user.has_perm("auth.delete_group") and _is_within_reach(request, obj)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return super().get_queryset(request).prefetch_related("user_set", "permissions")

    def get_fieldsets(self, request: HttpRequest, obj: Group | None = None) -> list[Any]:
        fieldsets: list[Any] = [(None, {"fields": ("name", "members")})]
        if request.user.is_superuser or not _is_within_reach(request, obj):
            fieldsets.append(("Use of the admin", {"fields": ("permissions",), "classes": ("collapse",)}))
        return fieldsets

    def save_model(self, request: HttpRequest, obj: Group, form: Any, change: bool) -> None:
        if not change:
            obj.pk = people.add_group(obj.name).pk
            obj.refresh_from_db()
        elif "name" in form.changed_data:
            people.rename_group(Group.objects.get(pk=obj.pk), obj.name, by=staff(request))
        if "members" in form.changed_data:
            people.set_members(obj, form.cleaned_data["members"], by=staff(request))
        if "permissions" in form.changed_data:
            people.set_group_permissions(obj, form.cleaned_data["permissions"])

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """The core deals with what points at a group."""
        return [], {}, set(), []

    def render_delete_form(self, request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
        caution = cautions.of_stranding(request, stranding.foresee(members={context["object"]: []}))
        return super().render_delete_form(
            request, {**context, "title": "Delete a group?", "caution": caution}
        )

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        people.delete_group(obj, by=staff(request))

    def members(self, group: Group) -> str:
        return choices.listed(group.user_set.all())

    @admin.display(description="Members")
    def first_members(self, group: Group) -> str:
        return Truncator(self.members(group)).words(20)

    def gives_permissions(self, group: Group) -> str:
        return "Yes" if group.permissions.all() else "No"


def _is_within_reach(request: HttpRequest, group: Group | None) -> bool:
    """Joining a group gives its permissions, and only a superuser gives those."""
    return request.user.is_superuser or not (group and group.permissions.exists())
