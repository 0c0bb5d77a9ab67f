"""Besides its buttons, Telegram takes one typed field as a reply."""

from elicit_app.cards.parts import Choice
from elicit_app.integrations.messengers import offer
from elicit_app.integrations.messengers.offer import is_typed
from elicit_app.protocol import JSONObject
from elicit_app.schema.fields import Field


class Offer(offer.Offer):
    @property
    def own_words(self) -> Choice | None:
        """The option for typing something else, if a reply can fill it."""
        if self.kind != "choice" or self.card.two_step:
            return None
        assert self.field
        typed = [
            choice
            for choice, option in zip(self._choices, self.field.options, strict=True)
            if option.field and is_typed(option.field) and not option.hints
        ]
        return typed[0] if len(typed) == 1 else None

    @property
    def takes_own_words(self) -> bool:
        return self.own_words is not None

    def typed(self, text: str) -> JSONObject:
        assert self.field
        if (choice := self.own_words) and choice.detail:
            return self.read({self.field.name: [str(choice.index)], choice.detail.control.name: [text]})
        return self.read({self.field.name: [text]})

    def _lone_field(self, form: Field) -> Field | None:
        # A reply is one step.
        if len(form.inputs) == 1 and is_typed(form.inputs[0]) and not self.card.two_step:
            return form.inputs[0]
        return super()._lone_field(form)
