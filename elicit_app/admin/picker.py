"""A list of ticks for choosing people, agents, groups or chats. Each tick posts its row's id."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from django import forms
from django.db.models import Model, QuerySet
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join

_FILTERED_FROM = 9


class Picks(forms.ModelMultipleChoiceField):
    """`hint` gives the quiet words after a row's name."""

    queryset: QuerySet
    widget: "_Ticks"

    def __init__(
        self, rows: QuerySet, *, hint: Callable[[Any], str] = lambda row: "", **options: Any
    ) -> None:
        super().__init__(rows, widget=_Ticks(), required=False, **options)
        self.hint = hint
        self.error_messages["invalid_choice"] = "One that you ticked can no longer be chosen. Save again."

    def offer(self, rows: QuerySet, *, locked: Iterable[Model] = ()) -> None:
        """Those in `locked` are shown ticked, and stay so."""
        self.queryset = rows
        self.widget.locked = {str(row.pk) for row in locked}

    def names(self, ids: Collection[str]) -> str:
        rows = self.queryset.model._default_manager.filter(pk__in=ids)
        found = sorted(map(self.label_from_instance, rows))
        return ", ".join(found + ["a deleted one"] * (len(ids) - len(found)))


class _Ticks(forms.CheckboxSelectMultiple):
    """Drawn without a template for each row, since a site may have thousands of people."""

    locked: Collection[str] = ()
    choices: Any

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return list(dict.fromkeys([*(super().value_from_datadict(data, files, name) or ()), *self.locked]))

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        field: Picks = self.choices.field
        ticked = set(self.format_value(value) or ())
        rows = sorted(field.queryset, key=lambda row: str(row.pk) not in ticked)
        if not rows:
            return format_html('<div class="readonly quiet">{}</div>', "There are none to choose from.")
        label, hint = field.label_from_instance, field.hint
        ticks = format_html_join(
            "\n",
            '<label><input type="checkbox" autocomplete="off"{}> <bdi>{}</bdi> <small>{}</small></label>',
            ((self._attributes(name, str(row.pk), ticked), label(row), hint(row)) for row in rows),
        )
        box = '<input type="search" placeholder="Find" aria-label="Find in {}" autocomplete="off">'
        return format_html(
            '<div class="picker" id="id_{}" role="group" aria-label="{}">{}<div class="ticks">{}</div></div>',
            name,
            field.label,
            format_html(box, field.label) if len(rows) >= _FILTERED_FROM else "",
            ticks,
        )

    def _attributes(self, name: str, id: str, ticked: Collection[str]) -> str:
        return flatatt({"name": name, "value": id, "checked": id in ticked, "disabled": id in self.locked})
