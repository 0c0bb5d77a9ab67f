"""Which names a person, an agent or a group may take. Two that a reader could confuse count as one."""

import unicodedata
from collections.abc import Container
from itertools import chain, count

from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.db import connection

from elicit_app.cards import invisible
from elicit_app.models import Agent

Named = User | Agent | Group

_KINDS = {User: "A person", Agent: "An agent", Group: "A group"}


def visible(name: str) -> str:
    """Without what draws nothing. Some of that counts as a letter, and so may be in a user name."""
    return invisible.in_code(unicodedata.normalize("NFKC", name), lambda code: "")


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", visible(name).casefold()).split())


def numbered(wanted: str, used: Container[str]) -> str:
    """This name, with a number after it if its folded form is in use."""
    candidates = chain([wanted], (f"{wanted}{number}" for number in count(2)))
    return next(name for name in candidates if folded(name) not in used)


def taken(kind: type[Named]) -> dict[str, int]:
    """Each folded name, with its row's id. Folded here, since SQLite knows only ASCII's cases."""
    return {folded(name): pk for name, pk in _rows(kind)}


def fault(kind: type[Named], name: str, *, own_id: int | None = None) -> str:
    """Why a new or renamed row cannot have this name, or nothing."""
    wanted = folded(name)
    if name and not wanted:
        return "That name has nothing that can be seen."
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
        # It is the same for every kind, so that those who read two kinds cannot deadlock.
        lock = ContentType.objects.filter(app_label="auth", model="user")
        list(lock.select_for_update(no_key=True))
    return list(kind._default_manager.values_list("username" if kind is User else "name", "pk"))
