"""One question after another: show it, take a reply, send it."""

from collections.abc import Iterable
from typing import NoReturn

from elicit_app.cli import output
from elicit_app.cli.inbox import cards
from elicit_app.cli.inbox.approving import Approval
from elicit_app.cli.inbox.exchange import Exchange, Over, card_of
from elicit_app.cli.inbox.filling import Filler, ShortReply, fits_a_terminal
from elicit_app.cli.inbox.picking import Picker
from elicit_app.cli.inbox.prompts import Lines
from elicit_app.client import Client, Elicitation
from elicit_app.protocol import Action, JSONObject, builders
from elicit_app.protocol.errors import AlreadyClosed, CardChanged, Forbidden, Invalid, NotFound, TooLarge
from elicit_app.schema import answers, summary

_LAUNCHES = {"Compact & run": "compact", "Run directly": "direct", "Cancel": None}


def answer_all(client: Client, prompter: Lines, questions: Iterable[Elicitation]) -> bool:
    """False if the person left before the end."""
    for question in questions:
        try:
            _interview(Exchange(client, prompter, question))
        except Over:
            continue
        except (AlreadyClosed, Forbidden, NotFound, Invalid, TooLarge) as error:
            output.out(f"! Your reply was not taken. {error.message}")
        except EOFError:
            output.out("Stopped. That question is still waiting.")
            return False
    return True


def _interview(exchange: Exchange) -> None:
    """If the card changes meanwhile it is shown again, and what was entered is offered again."""
    reply = Approval(exchange) if exchange.question.call else _Form(exchange)
    while _show(exchange):
        try:
            reply.take()
        except CardChanged as error:
            exchange.refuse(error.message)
            exchange.card = card_of(exchange.client.get(exchange.question))


def _show(exchange: Exchange) -> bool:
    """Whether it can be answered here."""
    card = exchange.card
    exchange.prompter.begin()
    is_askable = card.is_pending and fits_a_terminal(card.form)
    # The first reply can be the whole answer, so only what the first prompt shows may wait for it.
    inputs = card.inputs
    is_one_prompt = (
        len(inputs) == 1 and not inputs[0].inputs and not any(one.opens for one in inputs[0].choices)
    )
    output.out(cards.card(card, with_inputs=not (is_askable and is_one_prompt)))
    if not card.is_pending:
        output.out(f"It is already {card.status}.")
    elif not is_askable:
        output.out(f"This form needs the browser: {card.link}")
    elif card.files:
        output.out(f"/save puts its files in this folder. Or see them at {card.link}")
    return is_askable


class _Form:
    def __init__(self, exchange: Exchange) -> None:
        question = exchange.question
        self.exchange = exchange
        self.form = exchange.card.form
        self.filler = Filler(
            builders.confirmation() if question.schema is None else question.schema,
            exchange.card,
            exchange.ask,
            Picker(exchange),
            message=question.message,
            is_script=exchange.prompter.is_script,
        )

    def take(self) -> NoReturn:
        while True:
            try:
                content = self.filler.content()
            except ShortReply as short:
                self.exchange.send(short.reply.action, content=short.reply.content)
            launch = self._launch(content)
            if launch and self._is_confirmed(content, len(self.filler.asked)):
                self.exchange.send(Action.ACCEPT, content=content, launch=launch)

    def _launch(self, content: JSONObject) -> str | None:
        for option in answers.picked_options(self.form, content):
            if option.hints.get("action") == "new_session":
                return _LAUNCHES[self.exchange.choose("Start the new session?", list(_LAUNCHES))]
        return "direct"

    def _is_confirmed(self, content: JSONObject, field_count: int) -> bool:
        """One pick or one text is its own confirmation. False sends the person back to the form."""
        is_blank = all(value in ([], None) for value in content.values())
        if field_count == 1 and not (self.exchange.card.two_step or is_blank):
            return True
        known = [*self.filler.picker.uploaded, *self.exchange.question.attachments]
        lines = summary.with_files_named(summary.summarize(self.form, content), known)
        if lines:
            output.out(
                "\n".join(["Your answer:", *(f"  {one.label}: {output.one_line(one.text)}" for one in lines)])
            )
        if self.exchange.card.two_step:
            return self.exchange.take_two_steps()
        choices = ["Confirm", "Decline", *(["Change it"] if field_count else [])]
        picked = self.exchange.choose("", choices)
        if picked == "Decline":
            self.exchange.send(Action.DECLINE)
        return picked == "Confirm"
