"""Besides its buttons, Slack takes a flat form in a dialog."""

from functools import cached_property

from elicit_app.integrations.messengers import offer
from elicit_app.integrations.slack import blocks, fields
from elicit_app.schema.fields import Field

_LONGEST_BUTTON = 30


class Offer(offer.Offer):
    has_dialogs = True

    @cached_property
    def kind(self) -> offer.Kind:
        return "form" if self.body is not None and not self._can_pick() else super().kind

    @property
    def has_form(self) -> bool:
        return self.body is not None and self._fits_a_dialog()

    @property
    def form_adds_more(self) -> bool:
        return self.has_form and len(fields.boxes(self.card)) > 1

    def shorten(self, label: str) -> str:
        return blocks.label(label, _LONGEST_BUTTON)

    def _fits_a_dialog(self) -> bool:
        return not self.question.url and fields.all_fit(self.card)

    def _can_answer(self) -> bool:
        return self._can_pick() or self._fits_a_dialog()

    def _lone_field(self, form: Field) -> Field | None:
        """Ticks are quicker in a dialog, where each needs no trip to the server."""
        field = super()._lone_field(form)
        return None if field and field.kind == "multi" else field


class LinkOnly(Offer):
    """For a card that Slack has refused to show."""

    def _can_answer(self) -> bool:
        return False
