"""A submitted dialog: a form's answer, or a decline with its comment."""

from collections.abc import Iterator
from datetime import datetime

from elicit_app.core import answering, closing, policy, queries
from elicit_app.core.caller import Caller
from elicit_app.integrations import wording
from elicit_app.integrations.messengers.shown import READING_TIME
from elicit_app.integrations.slack import blocks, dialogs, fields
from elicit_app.integrations.slack.dialogs import Purpose
from elicit_app.integrations.slack.offer import Offer
from elicit_app.models import Elicitation
from elicit_app.protocol import Action, JSONObject, jsontext
from elicit_app.protocol.errors import CardChanged, Invalid
from elicit_app.schema.controls import held
from elicit_app.schema.decode import Unanswered

Posted = dict[str, list[str]]
# An input's name, and what is wrong with it.
Problem = tuple[str, str]

_NO_LONGER = "Nothing was sent: this question can no longer be shown whole here."


def handle(person: Caller, view: JSONObject, submitted_at: datetime) -> JSONObject | None:
    """Gives the `response_action` that keeps the dialog open, or `None` if the response stands."""
    purpose, posted = Purpose.of(view), fields.held(view["state"])
    question = queries.elicitation(person, purpose.question_id)
    policy.require_answerer(question, person)
    try:
        if purpose.action == Action.DECLINE:
            _decline(person, question, purpose, posted)
            return None
        problems = _accept(person, Offer(question), purpose, posted, submitted_at)
    except CardChanged:
        offer = Offer(queries.elicitation(person, purpose.question_id))
        if not offer.has_form:
            return showing(dialogs.alert(_NO_LONGER, offer.card.link))
        return showing(dialogs.form(offer, changed_at=submitted_at.timestamp()))
    except Invalid as error:
        problems = [("", error.message)]
    return _errors(view, problems) if problems else None


def showing(view: JSONObject) -> JSONObject:
    return {"response_action": "update", "view": view}


def repeated(view: JSONObject) -> JSONObject:
    return _errors(view, [("", "Nothing was sent. Check your answer, then try again.")])


def _decline(person: Caller, question: Elicitation, purpose: Purpose, posted: Posted) -> None:
    comment = "".join(posted.get(dialogs.COMMENT, ()))
    jsontext.check(comment)
    answering.respond(question, Action.DECLINE, by=person, comment=comment, revision=purpose.revision)


def _accept(
    person: Caller, offer: Offer, purpose: Purpose, posted: Posted, submitted_at: datetime
) -> list[Problem]:
    question = offer.question
    is_pending = closing.current(question).is_pending
    if is_pending:
        policy.require_current(question, purpose.revision)
    if not offer.has_form:
        raise CardChanged(_NO_LONGER) if is_pending else closing.already_closed(question)
    if submitted_at.timestamp() < purpose.changed_at + READING_TIME.total_seconds():
        return [("", "Nothing was sent: the words above had only just changed. Read them, then try again.")]
    problems = [*_rewritten(offer, posted), *_left_over(offer, posted)]
    try:
        content = offer.read(_as_a_browser_posts(offer, posted))
    except Unanswered as error:
        return problems + [(fault.control, fault.message) for fault in error.faults]
    if not problems:
        revision = purpose.revision
        is_ticked = bool(posted.get(dialogs.first_step(revision)))
        answering.respond(
            question, Action.ACCEPT, by=person, content=content, revision=revision, understood=is_ticked
        )
    return problems


def _as_a_browser_posts(offer: Offer, posted: Posted) -> Posted:
    """Only the inputs that were drawn, with ticked options in the order of the list."""
    found = {}
    for box in fields.boxes(offer.card):
        name, order = box.control.name, [str(choice.index) for choice in box.choices]
        if name in posted:
            found[name] = [index for index in order if index in posted[name]] if order else posted[name]
    return found


def _rewritten(offer: Offer, posted: Posted) -> Iterator[Problem]:
    for name, texts in posted.items():
        if code := blocks.emoji_code_in(" ".join(texts)):
            doubt = f"Slack may have written “{wording.line(code, 60)}” in place of an emoji."
            yield name, f"{doubt} Take it out, or answer in Elicit: {offer.card.link}"


def _left_over(offer: Offer, posted: Posted) -> Iterator[Problem]:
    """A page hides an option's boxes until it is picked. Here they always show, and must not be dropped."""
    for field in offer.card.inputs:
        unpicked = [one for one in field.choices if str(one.index) not in posted.get(field.control.name, ())]
        for inner in (inner for choice in unpicked for inner in choice.opens):
            if posted.get(inner.control.name, []) not in ([], held(inner.control)):
                yield inner.control.name, "This is sent only with its option. Pick that, or clear this."


def _errors(view: JSONObject, problems: list[Problem]) -> JSONObject:
    """Slack shows a problem only at an input, so one about the whole form goes to the first."""
    names = [block["block_id"] for block in view["blocks"] if block["type"] == "input"]
    messages: dict[str, list[str]] = {}
    for name, message in problems:
        messages.setdefault(name if name in names else names[0], []).append(message)
    errors = {name: wording.line(" ".join(said), 500) for name, said in messages.items()}
    return {"response_action": "errors", "errors": errors}
