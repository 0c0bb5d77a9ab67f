"""What a page may send. An answer's own fields are read by its schema, in `chat.filling`."""

from datetime import UTC, datetime
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest

from elicit_app.chat import card_rules
from elicit_app.core.offers import Taken
from elicit_app.http import zones
from elicit_app.protocol import Action, jsontext
from elicit_app.protocol.errors import Invalid, Problem
from elicit_app.schema.scalars import Habits

# A person reads the errors of these beside the one box that they typed in, so its name would only puzzle.
_UNNAMED = (NON_FIELD_ERRORS, "text", "until", "to")
_CHOOSE_A_TIME = "Choose a date and a time."


def read(form_class: type[forms.Form], request: HttpRequest) -> dict[str, Any]:
    """The cleaned data. Raises `Invalid` with every problem at once, which the page's scripts show."""
    form = form_class(request.POST)
    if form.is_valid():
        return form.cleaned_data
    raise Invalid(
        Problem("" if name in _UNNAMED else name, str(message))
        for name, messages in form.errors.items()
        for message in messages
    )


class Text(forms.CharField):
    def __init__(self, *, required: bool = False, **options: Any) -> None:
        super().__init__(required=required, **options)

    def to_python(self, value: Any) -> str:
        # A browser sends every line end as CRLF.
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            jsontext.check(value)
        except Invalid as error:
            raise forms.ValidationError([problem.message for problem in error.problems]) from None


class Flag(forms.BooleanField):
    # A checkbox's widget would read "0" as ticked.
    widget = forms.HiddenInput

    def __init__(self) -> None:
        super().__init__(required=False)


class Word(forms.ChoiceField):
    def __init__(self, *words: str, required: bool = True) -> None:
        refusal = f"Must be one of: {', '.join(words)}."
        messages = {"required": refusal, "invalid_choice": refusal}
        super().__init__(choices=[(word, word) for word in words], required=required, error_messages=messages)


class _OnACard(forms.Form):
    # That of the card on screen. One that cannot be read is refused: to drop it would skip its check.
    revision = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)


class HabitsForm(forms.Form):
    """How the person's browser writes times and numbers."""

    zone = Text(empty_value="UTC")
    decimal_mark = Word(".", ",", required=False)

    def clean(self) -> dict[str, Any]:
        zone, mark = self.cleaned_data.get("zone", "UTC"), self.cleaned_data.get("decimal_mark")
        return {"habits": Habits(zones.named(zone), mark or ".")}


class ResponseForm(_OnACard):
    action = Word(*(action.value for action in Action))
    comment = Text()
    launch = Word("direct", "compact", required=False)
    understood = Flag()

    def clean_action(self) -> Action:
        return Action(self.cleaned_data["action"])

    def clean_launch(self) -> str:
        return self.cleaned_data["launch"] or "direct"


class RuleForm(forms.Form):
    """Which of the rules that a card offers to make, and for how long."""

    lasts = Word(*card_rules.TERMS)
    # Their places, with commas between.
    rules = forms.RegexField(r"^[0-9]{1,4}(,[0-9]{1,4})*\Z", required=False)

    def clean(self) -> dict[str, Any]:
        lasts, places = self.cleaned_data.get("lasts", ""), self.cleaned_data.get("rules", "")
        chosen = [int(place) for place in places.split(",") if place]
        return {"taken": Taken(chosen, int(lasts) if lasts.isdigit() else None)}


class BulkResponseForm(forms.Form):
    action = Word(Action.ACCEPT.value, Action.DECLINE.value)
    comment = Text()
    # `ID:REVISION` for each card as it was on screen, with spaces between.
    cards = forms.RegexField(r"\A\w+:\d{1,18}( \w+:\d{1,18})*\Z")

    def clean_action(self) -> Action:
        return Action(self.cleaned_data["action"])

    def clean_cards(self) -> dict[str, int]:
        pairs = (card.split(":") for card in self.cleaned_data["cards"].split())
        return {key: int(revision) for key, revision in pairs}


class MessageForm(forms.Form):
    text = Text()
    # Files' ids, with spaces between.
    attachments = Text()
    # Made by the page, so that a message which it sends again is posted once.
    key = Text()

    def clean_attachments(self) -> list[str]:
        return str(self.cleaned_data["attachments"]).split()

    def clean(self) -> None:
        if not (self.errors or self.cleaned_data["text"] or self.cleaned_data["attachments"]):
            self.add_error("text", "Write something first.")


class ComposerForm(MessageForm, _OnACard):
    # The question that the composer showed, and whether something was entered on its card.
    target = Text()
    edited = Flag()
    # A question was waiting, so a short reply that answers none is no message either.
    doubtful = Flag()
    plain = Flag()


class DraftForm(forms.Form):
    draft = Text(required=True)


class SnoozeForm(forms.Form):
    until = forms.DateTimeField(required=False, error_messages={"invalid": _CHOOSE_A_TIME})

    def clean_until(self) -> datetime | None:
        until: datetime | None = self.cleaned_data["until"]
        try:
            return until and until.astimezone(UTC)
        except OverflowError:
            raise forms.ValidationError(_CHOOSE_A_TIME) from None


class ReassignForm(forms.Form):
    to = Text(required=True, error_messages={"required": "Choose a person."})
    comment = Text()


class NewChatForm(forms.Form):
    title = Text(max_length=200, error_messages={"max_length": "Use 200 or fewer characters."})
    agent = Text()
