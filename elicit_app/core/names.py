"""Which names a person, an agent or a group may take. Two that a reader could confuse count as one."""

import unicodedata

from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.db import connection

from elicit_app.models import Agent

Named = User | Agent | Group

_KINDS = {User: "A person", Agent: "An agent", Group: "A group"}


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def taken(kind: type[Named]) -> dict[str, int]:
    """Each folded name, with its row's id. Folded here, since SQLite knows only ASCII's cases."""
    return {folded(name): pk for name, pk in _rows(kind)}


def fault(kind: type[Named], name: str, *, own_id: int | None = None) -> str:
    """Why a new or renamed row cannot have this name, or nothing."""
    wanted = folded(name)
    if kind is User and wanted.startswith("@"):
        return "A person's name cannot start with @, which marks a group."
    if kind is Group and wanted.startswith("@"):
        return "Leave out the @. Only a question puts it before a group's name."
    if any(folded(other) == wanted and pk != own_id for other, pk in _rows(kind)):
        return f"{_KINDS[kind]} with that name already exists."
    return ""


def _rows(kind: type[Named]) -> list[tuple[str, int]]:
    if connection.in_atomic_block:
        # No constraint covers case, so those who are about to take a name queue on one row.
        lock = ContentType.objects.filter(app_label=kind._meta.app_label, model=kind._meta.model_name)
        list(lock.select_for_update(no_key=True))
    return list(kind._default_manager.values_list("username" if kind is User else "name", "pk"))
