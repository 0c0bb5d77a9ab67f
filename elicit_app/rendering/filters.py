"""The template filters. Load with `{% load elicit %}`."""

from collections.abc import Callable
from typing import Any

from django import template

from elicit_app.cards.outcomes import via
from elicit_app.core.payloads import gist
from elicit_app.protocol import jsontext
from elicit_app.rendering import controls, literal, marks, options, parts, pickers, rows, text
from elicit_app.schema.controls import text_of
from elicit_app.schema.files import size_in_words


def pretty_json(value: Any) -> str:
    return jsontext.pretty(value)


_FILTERS: list[Callable[..., Any]] = [
    *(text.rich, literal.prose, literal.verbatim, literal.with_code, pretty_json, via, gist, text_of),
    literal.highlighted,
    *(parts.draw, parts.template_of, parts.diff_lines, parts.tone),
    *(marks.marked, marks.folded, marks.compared),
    *(controls.frame_template, controls.controls_template, controls.fieldset_classes),
    *(controls.field_attributes, controls.group_attributes, controls.is_included, controls.is_textarea),
    *(controls.box_attributes, controls.entry_attributes),
    *(controls.option_controls, controls.has_many_choices, controls.options_classes),
    *(options.option_label, options.offered),
    *(parts.text_preview, size_in_words, pickers.picker_attributes, pickers.message_picker_attributes),
    *(pickers.accepted, pickers.picked_at_first, pickers.what_fits),
    *(rows.rows_attributes, rows.table_attributes, rows.table_data),
]
register = template.Library()
for _filter in _FILTERS:
    register.filter(_filter.__name__, _filter)
