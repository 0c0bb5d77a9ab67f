"""Options as HTML. There can be thousands, and a template takes ten times as long over each."""

from collections.abc import Iterable

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from elicit_app.cards.parts import Choice, Note, Part
from elicit_app.rendering.controls import OptionControl
from elicit_app.rendering.literal import prose
from elicit_app.rendering.parts import draw

_SEND_NOW = (
    '<button type="button" class="send-now" tabindex="-1" aria-hidden="true" '
    'title="Pick this and send"></button>'
)


def option_label(option: OptionControl, field_id: str) -> SafeString:
    """Its box and its words. Ids and names are our own, and so need no escaping."""
    choice = option.choice
    box = f'type="{option.type}" name="{option.name}" value="{choice.index}"{" checked" * choice.is_default}'
    if about := _badges(choice) + _drawn(option.notes):
        id = f"{field_id}-{choice.index}"
        box += f' aria-labelledby="{id}-name" aria-describedby="{id}-about"'
        name = f'<span class="option-name" id="{id}-name">{prose(choice.label)}</span>'
        words = f'{name} <span class="option-about" id="{id}-about">{about}</span>'
    else:
        words = f'<span class="option-name">{prose(choice.label)}</span>'
    key = f'<kbd aria-hidden="true" data-digit="{option.digit}"></kbd>' if option.digit else ""
    label = f'<label dir="auto"><input {box}><span class="option-body">{words}</span>{key}</label>'
    return mark_safe(label + _SEND_NOW * option.sends_at_once + _drawn(option.blocks))


def offered(choices: Iterable[Choice]) -> SafeString:
    """The items of a list that is only there to read."""
    return mark_safe("\n".join(map(_offer, choices)))


def _offer(choice: Choice) -> str:
    pieces = (
        prose(choice.label),
        '<span class="unseen-text">(chosen)</span>' * choice.is_chosen,
        '<span class="chip">Default</span>' * choice.is_default,
        _badges(choice),
        _drawn((*choice.parts, *choice.opens)),
    )
    look = ' class="picked"' * choice.is_chosen
    return f'<li dir="auto"{look}>{" ".join(filter(None, pieces))}</li>'


def _badges(choice: Choice) -> str:
    return render_to_string("elicit/parts/badges.html", {"badges": choice.badges}) if choice.badges else ""


def _drawn(parts: Iterable[Part]) -> str:
    return "".join(
        f'<span class="help" dir="auto">{prose(part.text)}</span>'
        if isinstance(part, Note) and not part.label
        else draw(part)
        for part in parts
    )
