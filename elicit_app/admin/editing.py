"""The form under every screen that edits a row. It refuses to save from a page that is out of date.

A page carries the values that it was drawn from. If the stored ones differ by the time it is posted, it comes
back as the row now stands, with the edits that were made on it, and a list of what had changed.
"""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.contrib.admin.models import LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.core import signing
from django.http import HttpRequest, QueryDict
from django.utils.html import format_html

from elicit_app.admin.cautions import CautiousForm
from elicit_app.admin.picker import Picks
from elicit_app.core import names

VERSION = "_version"
_SALT = "elicit.admin.version"
_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Staleness:
    headline: str
    items: list[str]


class ScreenForm(CautiousForm, forms.ModelForm):
    """A subclass sets `initial` for each field that is no column, in its `__init__`."""

    # `Screen.get_form` sets it, on a class that it makes for the one request.
    request: HttpRequest
    staleness: Staleness | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.row_id = None if kwargs.get("instance") is None else self.instance.pk
        # Django keeps a declared field even where the screen leaves it out.
        self.fields = {
            name: field for name, field in self.fields.items() if name in (self._meta.fields or ())
        }

    def picks(self, name: str) -> Picks:
        field = self.fields[name]
        assert isinstance(field, Picks)
        return field

    def free_name(self, field: str) -> str:
        """A name that stays as it was is never refused: older rows may differ only in case."""
        name: str = self.cleaned_data[field]
        if field in self.changed_data and (fault := names.fault(self._meta.model, name, own_id=self.row_id)):
            raise forms.ValidationError(fault)
        return name

    @property
    def deactivates(self) -> bool:
        return "is_active" in self.changed_data and not self.cleaned_data["is_active"]

    @property
    def version(self) -> str:
        drawn_from = {"id": self.row_id, "at": time.time(), "values": self._stored()}
        return signing.dumps(drawn_from, salt=_SALT, compress=True)

    def full_clean(self) -> None:
        if self.is_bound and (VERSION in self.data or self._changes_a_choice()):
            self.staleness = self._catch_up()
        super().full_clean()

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        if self.staleness:
            self.add_error(None, self.staleness.headline)

    def merged(self, name: str, seen: Any, typed: Any, stored: Any) -> Any:
        """One value with both sides' changes to a field, or `None` if only one can stand."""
        if not isinstance(self.fields[name], Picks):
            return None
        return sorted((set(stored) | (set(typed) - set(seen))) - (set(seen) - set(typed)))

    def _stored(self) -> dict[str, Any]:
        return {name: _as_posted(field, self[name].initial) for name, field in self.fields.items()}

    def _catch_up(self) -> Staleness | None:
        try:
            page = signing.loads(self.data.get(VERSION, "").strip(), salt=_SALT)
        except signing.BadSignature:
            return self._reset_choices()
        if self.row_id is None:
            gone = "This was deleted after you opened the page. Saving again adds it anew."
            return None if page["id"] is None else Staleness(gone, [])
        seen, stored = page["values"], self._stored()
        changed = [name for name in stored if name not in seen or seen[name] != stored[name]]
        if not changed:
            return None
        items: list[str] = []
        for name in changed:
            value, note = self._settled(name, seen, stored[name])
            self._show_as(name, value)
            news = _news(self.fields[name], seen.get(name), stored[name])
            items.append(format_html("<b>{}</b>: {}{}", self[name].label, news, note))
        return Staleness(f"This was changed{self._by_whom(page['at'])} after you opened the page.", items)

    def _changes_a_choice(self) -> bool:
        """A post with no version may come from a page that had no pickers, and would empty them."""
        choices = [one for one in self if _is_a_choice(one.field)] if self.row_id else []
        return any(one.field.has_changed(one.initial, one.data) for one in choices)

    def _reset_choices(self) -> Staleness:
        for name, stored in self._stored().items():
            if _is_a_choice(self.fields[name]):
                self._show_as(name, stored)
        return Staleness("That page was too old, so its lists now show what is saved. Check it again.", [])

    def _show_as(self, name: str, value: Any) -> None:
        data = QueryDict(mutable=True)
        data.update(self.data)
        data.setlist(name, value if isinstance(value, list) else [value])
        self.data = data

    def _settled(self, name: str, seen: dict[str, Any], stored: Any) -> tuple[Any, str]:
        """What a field that changed meanwhile is now to hold, and a warning if that undoes the change."""
        field, typed = self.fields[name], self[name].data
        if name not in seen or not field.has_changed(seen[name], typed):
            return stored, ""
        if (both := self.merged(name, seen[name], typed, stored)) is not None:
            return both, ""
        return typed, " Saving would replace that with yours." if field.has_changed(stored, typed) else ""

    def _by_whom(self, since: float) -> str:
        entries = LogEntry.objects.filter(
            content_type=get_content_type_for_model(self.instance),
            object_id=str(self.row_id),
            action_time__gt=datetime.fromtimestamp(since, UTC),
        )
        editors = {entry.user for entry in entries.select_related("user")}
        named = sorted("you" if editor == self.request.user else str(editor) for editor in editors)
        return f" by {' and '.join(named)}" if named else ""


def _is_a_choice(field: forms.Field) -> bool:
    """A picker, a menu or a template's rows."""
    return not isinstance(field.widget, forms.widgets.Input | forms.Textarea)


def _as_posted(field: forms.Field, initial: Any) -> str | list[str]:
    if isinstance(field, Picks):
        return sorted(map(str, field.prepare_value(initial or [])))
    value = field.prepare_value(initial)
    return "" if value is None else str(value)


def _news(field: forms.Field, seen: Any, stored: Any) -> str:
    if isinstance(field, Picks):
        moves = {"added": set(stored) - set(seen or ()), "removed": set(seen or ()) - set(stored)}
        return "; ".join(f"{field.names(ids)} {verb}" for verb, ids in moves.items() if ids) + "."
    if isinstance(field, forms.BooleanField):
        return "now ticked." if field.to_python(stored) else "now unticked."
    if not stored:
        return "now empty."
    is_quotable = isinstance(field.widget, forms.widgets.Input) and len(stored) <= _LONGEST_QUOTE
    return f"now “{stored}”." if is_quotable else "changed."
