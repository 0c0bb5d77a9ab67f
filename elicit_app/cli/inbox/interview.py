"""One question after another: show it, take a reply, send it."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NoReturn

from elicit_app.cards import describing
from elicit_app.cards.card import Card
from elicit_app.cli import output
from elicit_app.cli.inbox import cards
from elicit_app.cli.inbox.filling import Filler, ShortReply, fits_a_terminal
from elicit_app.cli.inbox.prompts import Entry, Lines, Picks, Prompt
from elicit_app.client import Client, Elicitation, Unreachable
from elicit_app.protocol import Action, JSONObject, builders
from elicit_app.protocol.errors import (
    AlreadyClosed,
    CardChanged,
    ElicitError,
    Forbidden,
    Invalid,
    NotFound,
    Unavailable,
)
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.schema import answers, short_replies, summary
from elicit_app.schema.compile import compile_form

_HELP = """\
At any prompt:
  /decline [comment]  say no                /skip          leave it for later
  /cancel [comment]   close it undecided    /snooze [min]  hide it for a while (60)
  /comment text       add to your answer    /ask text      ask the agent back
  /blank              clear this field      /quit          leave the inbox"""
_LAUNCHES = {"Compact & run": "compact", "Run directly": "direct", "Cancel": None}


class _Over(Exception):
    """The person is done with this question."""


def answer_all(client: Client, prompter: Lines, questions: Iterable[Elicitation]) -> bool:
    """False if the person left before the end."""
    for question in questions:
        try:
            _Interview(client, prompter, question).run()
        except _Over:
            continue
        except (AlreadyClosed, Forbidden, NotFound, Invalid) as error:
            output.out(f"! Your reply was not taken. {error.message}")
        except EOFError:
            output.out("Stopped. That question is still waiting.")
            return False
    return True


class _Interview:
    def __init__(self, client: Client, prompter: Lines, question: Elicitation) -> None:
        self.client = client
        self.prompter = prompter
        self.question = question
        self.schema = builders.confirmation() if question.schema is None else question.schema
        self.card = _card(question)
        self.form = self.card.form
        self.comment: str | None = None

    def run(self) -> None:
        """If the card changes meanwhile it is shown again, and what was entered is offered again."""
        filler = Filler(
            self.schema,
            self.card,
            self._ask,
            message=self.question.message,
            is_script=self.prompter.is_script,
        )
        while self._show():
            try:
                self._answer(filler)
            except CardChanged as error:
                self._refuse(error.message)
                self.card = _card(self.client.get(self.question))

    def _show(self) -> bool:
        """Whether it can be answered here."""
        self.prompter.begin()
        is_askable = self.card.is_pending and fits_a_terminal(self.form)
        # The first reply can be the whole answer, so only what the first prompt shows may wait for it.
        inputs = self.card.inputs
        is_one_prompt = (
            len(inputs) == 1 and not inputs[0].inputs and not any(one.opens for one in inputs[0].choices)
        )
        output.out(cards.card(self.card, with_inputs=not (is_askable and is_one_prompt)))
        if not self.card.is_pending:
            output.out(f"It is already {self.card.status}.")
        elif not is_askable:
            output.out(f"This form needs the browser: {self.card.link}")
        return is_askable

    def _answer(self, filler: Filler) -> NoReturn:
        while True:
            try:
                content = filler.content()
            except ShortReply as short:
                self._send(short.reply.action, short.reply.content)
            launch = self._launch(content)
            if launch and self._is_confirmed(content, len(filler.asked)):
                self._send(Action.ACCEPT, content, launch)

    def _launch(self, content: JSONObject) -> str | None:
        for option in answers.picked_options(self.form, content):
            if option.hints.get("action") == "new_session":
                return _LAUNCHES[self._choose("Start the new session?", list(_LAUNCHES))]
        return "direct"

    def _is_confirmed(self, content: JSONObject, field_count: int) -> bool:
        """One pick or one text is its own confirmation. False sends the person back to the form."""
        is_blank = all(value in ([], None) for value in content.values())
        if field_count == 1 and not (self.card.two_step or is_blank):
            return True
        lines = summary.summarize(self.form, content)
        if lines:
            output.out(
                "\n".join(["Your answer:", *(f"  {one.label}: {output.one_line(one.text)}" for one in lines)])
            )
        if self.card.two_step:
            self._demand("I understand")
            self._demand(self.card.accept_label)
            return True
        choices = ["Confirm", "Decline", *(["Change it"] if field_count else [])]
        picked = self._choose("", choices)
        if picked == "Decline":
            self._send(Action.DECLINE)
        return picked == "Confirm"

    def _demand(self, words: str) -> None:
        """Only the words themselves pass, so neither Enter nor a short reply can."""
        prompt = Prompt(f'Type "{words}" to go on, or n to decline.')
        while (reply := " ".join(self._ask(prompt).lower().split())) != words.lower():
            if _short_action(reply) is Action.DECLINE:
                self._send(Action.DECLINE)
            output.out(f'! Nothing was sent. Only the words "{words}" go on.')

    def _choose(self, title: str, labels: list[str]) -> str:
        names = {name: label for n, label in enumerate(labels, 1) for name in (str(n), label.lower())}
        by_action = {Action.ACCEPT: "confirm", Action.DECLINE: "decline", None: ""}
        while True:
            reply = self._ask(Prompt(title, list(map(Entry, labels)))).strip().lower()
            if label := names.get(reply) or names.get(by_action[_short_action(reply)]):
                return label
            output.out(f"! Reply with a number from 1 to {len(labels)}.")

    def _ask(self, prompt: Prompt) -> str:
        """Run slash commands until a reply comes. A path is a reply, though it starts with a slash."""
        while True:
            reply = self.prompter.ask(prompt)
            if reply == prompt.default or isinstance(reply, Picks):
                # The agent wrote that, so it is never a command.
                return reply
            word, _, rest = reply.strip().partition(" ")
            match word.lower():
                case "/decline" | "/cancel":
                    self.comment = rest.strip() or self.comment
                    self._send(Action(word[1:].lower()))
                case "/comment":
                    self.comment = rest.strip() or None
                    output.out(f"{self.card.comment_fate}.")
                case "/ask":
                    self._ask_back(rest.strip())
                case "/snooze":
                    self._snooze(rest.strip() or "60")
                case "/skip":
                    raise _Over
                case "/quit":
                    raise EOFError
                case "/help":
                    output.out(_HELP)
                case "/blank":
                    return ""
                case _:
                    return reply

    def _refuse(self, reason: str) -> None:
        """A person is asked again. A script stops, since its next line is meant for something else."""
        if self.prompter.is_script:
            raise ElicitError(f"{reason} That question is still waiting.")
        output.out(f"! {reason}")

    def _ask_back(self, text: str) -> None:
        if not text:
            return self._refuse("Write your question after /ask.")
        self.client.say(text, about=self.question, text_format="plain")
        output.out("Asked. An agent that is not listening for messages may never reply.")
        output.out(f"Any reply will be on the card: elicit inbox {self.question.id}")
        raise _Over

    def _snooze(self, minutes: str) -> None:
        if not (minutes.isdecimal() and len(minutes) < 7 and int(minutes)):
            return self._refuse("Give a number of minutes, as in /snooze 30.")
        until = datetime.now(UTC) + timedelta(minutes=int(minutes))
        try:
            self.client.snooze(self.question, until)
        except Invalid as error:
            if not self.prompter.is_script:
                return self._refuse(error.problems[0].message)
            # The script's next line is for the next question, as it is after a snooze.
            output.warn(f"{error.problems[0].message} {self.question.id} stays in the inbox.")
            raise _Over from None
        output.out(f"Snoozed until {output.local_time(until)}.")
        raise _Over

    def _send(self, action: Action, content: JSONObject | None = None, launch: str | None = None) -> NoReturn:
        while True:
            try:
                done = self.client.respond(
                    self.question,
                    action,
                    content,
                    comment=self.comment,
                    launch=launch,
                    revision=self.card.revision,
                )
            except (Unreachable, Unavailable) as error:
                if self.prompter.is_script:
                    raise
                again = Prompt(f"! {error.message} Enter sends your reply again; Ctrl-C gives up.")
                # An "n" here must not send the yes that failed.
                while self._ask(again).strip():
                    output.out("! Nothing was sent. Only Enter on its own sends your reply again.")
                continue
            output.out(
                f"Counted: {done.approvals} of {done.quorum}." if done.pending else f"{done.status.title()}."
            )
            raise _Over


def _card(question: Elicitation) -> Card:
    """Passes over a question that cannot be described or drawn, before anything is asked about it."""
    try:
        card = describing.card(ElicitationRecord.from_json(question.raw))
        cards.card(card, with_inputs=True)
    except Exception as error:
        output.out(f"\n! {question.id} cannot be shown here ({type(error).__name__}): {question.link}")
        raise _Over from error
    return card


def _short_action(reply: str) -> Action | None:
    schema = builders.confirmation()
    short = short_replies.read(schema, compile_form(schema), reply, two_step=False)
    return short.action if short else None
