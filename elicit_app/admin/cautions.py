"""A form that would do something unexpected says so first, and is carried out once that is ticked."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.utils.html import format_html

from elicit_app.admin import cells
from elicit_app.core.stranding import Loss

GO_AHEAD = "_go_ahead"
_LISTED = 10


@dataclass(frozen=True)
class Caution:
    headline: str
    items: Sequence[str] = ()


class CautiousForm(forms.BaseForm):
    # Why a form with no fault in its fields was not carried out.
    caution: Caution | None = None

    def foresee(self) -> Caution | None:
        """Called once the fields are valid."""
        return None

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and not self.errors and self.data.get(GO_AHEAD) != self.seal:
            self.caution = self.foresee()
            if self.caution:
                self.add_error(None, self.caution.headline)

    @property
    def seal(self) -> str:
        """What the tick agrees to: these very entries. Not the questions, which a busy agent keeps adding."""
        entries: list[Any] = [field.data for field in self]
        ordered = [sorted(entry) if isinstance(entry, list) else entry for entry in entries]
        return hashlib.sha256(ascii(ordered).encode()).hexdigest()


def of_stranding(request: HttpRequest, losses: list[Loss]) -> Caution | None:
    if not losses:
        return None
    headline = f"This would strand {len(losses)} pending question{pluralize(losses)}."
    if not may_read_questions(request):
        return Caution(headline, sorted({loss.reason for loss in losses}))
    items = [format_html("{} {}", cells.link(loss.question), loss.reason) for loss in losses[:_LISTED]]
    return Caution(headline, [*items, f"And {len(losses) - _LISTED} more."] if losses[_LISTED:] else items)


def may_read_questions(request: HttpRequest) -> bool:
    return any(map(request.user.has_perm, ("elicit.view_elicitation", "elicit.change_elicitation")))
