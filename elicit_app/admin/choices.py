"""The pickers that several screens share, and what each member of staff may choose in them."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, Permission, User
from django.db.models import Model, Q, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest
from django.utils.text import Truncator

from elicit_app.admin.picker import Picks
from elicit_app.core import names
from elicit_app.models import Agent, Chat

NEWEST_CHATS = 200


class _PermissionPicks(Picks):
    def label_from_instance(self, permission: Permission) -> str:
        return permission.name


def people(**options: Any) -> Picks:
    return Picks(active_people(), hint=_about_person, **options)


def agents(**options: Any) -> Picks:
    return Picks(active_agents(), hint=_about_agent, **options)


def groups(**options: Any) -> Picks:
    rows = Group.objects.prefetch_related("permissions").order_by(Lower("name"))
    return Picks(rows, hint=_about_group, **options)


def chats(**options: Any) -> Picks:
    return Picks(Chat.objects.none(), hint=_about_chat, **options)


def permissions(**options: Any) -> Picks:
    elicits_first = Permission.objects.order_by("-content_type__app_label", "content_type__model", "codename")
    return _PermissionPicks(elicits_first, **options)


def active_people(*, also: Iterable[Model] = ()) -> QuerySet[User]:
    return User.objects.filter(_active_or(also)).order_by(Lower("username"))


def active_agents(*, also: Iterable[Model] = ()) -> QuerySet[Agent]:
    return Agent.objects.filter(_active_or(also)).select_related("owner").order_by(Lower("name"))


def offer_groups(picks: Picks, request: HttpRequest, *, held: Iterable[Group] = ()) -> None:
    """Only a superuser gives permissions, and so only they change who is in a group that has any."""
    if not request.user.is_superuser:
        locked = [group for group in held if group.permissions.exists()]
        is_offered = Q(permissions=None) | Q(pk__in=[group.pk for group in locked])
        picks.offer(picks.queryset.filter(pk__in=Group.objects.filter(is_offered)), locked=locked)


def offer_chats(picks: Picks, request: HttpRequest) -> None:
    """The newest, and any that a link from a chat's page names."""
    newest = Chat.objects.order_by("-id").values("id")[:NEWEST_CHATS]
    named = [*request.GET.getlist("chats"), *request.POST.getlist("chats")]
    rows = Chat.objects.filter(Q(pk__in=newest) | Q(pk__in=named)).order_by("-id")
    picks.offer(rows.prefetch_related("members__user", "members__agent"))


def may_group(request: HttpRequest) -> bool:
    return request.user.has_perm("auth.change_group")


def may_add_to_chats(request: HttpRequest) -> bool:
    return request.user.has_perms(["elicit.change_chat", "elicit.add_member"])


def may_grant(request: HttpRequest) -> bool:
    return request.user.has_perm("elicit.change_agent")


def provider_of(group: Group) -> str:
    """The sign-on provider's name, if it decides who is in this group and so undoes what staff tick."""
    provider = settings.ELICIT_OIDC
    is_mapped = provider and any(
        names.folded(ours) == names.folded(group.name) for _, ours in provider.groups
    )
    return provider.name if provider and is_mapped else ""


def listed(rows: Iterable[Model]) -> str:
    """For staff who may only look."""
    return ", ".join(sorted(map(str, rows), key=str.casefold)) or "-"


def _active_or(rows: Iterable[Model]) -> Q:
    return Q(is_active=True) | Q(pk__in=[row.pk for row in rows])


def _about_person(person: User) -> str:
    return person.get_full_name() if person.is_active else "inactive"


def _about_group(group: Group) -> str:
    hints = ["gives permissions"] if group.permissions.all() else []
    if provider := provider_of(group):
        hints.append(f"set by {provider} at each sign-on")
    return ", ".join(hints)


def _about_agent(agent: Agent) -> str:
    if not agent.is_active:
        return "inactive"
    return f"{agent.owner}'s own" if agent.owner else ""


def _about_chat(chat: Chat) -> str:
    return Truncator(", ".join(map(str, chat.members.all()))).chars(60)
