"""Questions in the order of their ids, from several queries at once."""

from collections.abc import Sequence

from django.db.models import QuerySet

from elicit_app.models import Elicitation

# Together they are what the filters match. Joined by OR, they could not each use an index.
Branches = Sequence[QuerySet[Elicitation]]


def nearest_ids(branches: Branches, count: int, *, before: str = "", after: str = "") -> list[str]:
    """The newest, or those next to an id, nearest first."""
    bound = {"id__gt": after} if after else {"id__lt": before} if before else {}
    found: set[str] = set()
    for branch in branches:
        ordered = branch.filter(**bound).order_by("id" if after else "-id")
        found.update(ordered.values_list("id", flat=True)[:count])
    return sorted(found, reverse=not after)[:count]
