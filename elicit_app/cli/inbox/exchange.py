"""Talking with a person about one question: prompts that obey the slash commands, and sending the reply."""

import os
from datetime import UTC, datetime, timedelta
from typing import Any, NoReturn

from elicit_app.cards import describing
from elicit_app.cards.card import Card
from elicit_app.cli import output
from elicit_app.cli.inbox import cards, paths
from elicit_app.cli.inbox.prompts import Entry, Lines, Picks, Prompt
from elicit_app.client import Client, Elicitation, Unreachable
from elicit_app.protocol import Action, builders
from elicit_app.protocol.errors import AlreadyClosed, Conflict, ElicitError, Invalid, Unavailable
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.schema import short_replies
from elicit_app.schema.compile import compile_form

_HELP = """\
At any prompt:
  /decline [comment]  say no                /skip          leave it for later
  /cancel [comment]   close it undecided    /snooze [min]  hide it for a while (60)
  /comment text       add to your answer    /ask text      ask the agent back
  /blank              clear this field      /quit          leave the inbox
  /reassign USER [comment]  hand it to another person
  /save [folder]            save its files"""

_SAVE, _LATER = "Save the files first", "Leave it for later"
_SEND, _SEND_UNSEEN = "Send my answer", "Send my answer unseen"


class Over(Exception):
    """The person is done with this question."""


class Exchange:
    def __init__(self, client: Client, prompter: Lines, question: Elicitation) -> None:
        self.client = client
        self.prompter = prompter
        self.question = question
        self.card = card_of(question)
        self.comment: str | None = None
        # The ids of the files that the person has saved.
        self._saved: set[str] = set()

    def take_two_steps(self, *, may_edit: bool = False) -> bool:
        """False if the person would rather edit it."""
        return all(self._demand(words, may_edit) for words in ("I understand", self.card.accept_label))

    def _demand(self, words: str, may_edit: bool) -> bool:
        """Only the words themselves pass, so neither Enter nor a short reply can."""
        prompt = Prompt(f'Type "{words}" to go on, {"e to edit, " * may_edit}or n to decline.')
        while (reply := " ".join(self.ask(prompt).lower().split())) != words.lower():
            if may_edit and reply in ("e", "edit"):
                return False
            if _short_action(reply) is Action.DECLINE:
                self.send(Action.DECLINE)
            self._pass_over(f'Nothing was sent. Only the words "{words}" go on.')
        return True

    def choose(
        self, title: str, labels: list[str], *, yes: str = "Confirm", no: str = "Decline", **manner: Any
    ) -> str:
        """A short reply picks the label `yes` or `no`, if it is there. `manner` is more of the `Prompt`."""
        names = {label.lower(): label for label in labels} | {label: label for label in labels}
        names |= {str(n): label for n, label in enumerate(labels, 1)}
        by_action = {Action.ACCEPT: yes.lower(), Action.DECLINE: no.lower(), None: ""}
        while True:
            reply = self.ask(Prompt(title, list(map(Entry, labels)), **manner)).strip()
            if (
                label := names.get(reply)
                or names.get(reply.lower())
                or names.get(by_action[_short_action(reply)])
            ):
                return label
            self._pass_over(f"Reply with a number from 1 to {len(labels)}.")

    def _pass_over(self, reason: str) -> None:
        """At a call a script stops: with its edit lost, its yes would approve the original."""
        if self.question.call:
            self.refuse(reason)
        else:
            output.out(f"! {reason}")

    def ask(self, prompt: Prompt) -> str:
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
                    self.send(Action(word[1:].lower()))
                case "/comment":
                    self.comment = rest.strip() or None
                    output.out(f"{self.card.comment_fate}.")
                case "/ask":
                    self._ask_back(rest.strip())
                case "/snooze":
                    self._snooze(rest.strip() or "60")
                case "/reassign":
                    self._reassign(*rest.split(maxsplit=1))
                case "/save":
                    self._save(rest)
                case "/skip":
                    raise Over
                case "/quit":
                    raise EOFError
                case "/help":
                    output.out(_HELP)
                case "/blank":
                    return ""
                case _:
                    return reply

    def refuse(self, reason: str) -> None:
        """A person is asked again. A script stops, since its next line is meant for something else."""
        if self.prompter.is_script:
            raise ElicitError(f"{reason} That question is still waiting.")
        output.out(f"! {reason}")

    def _ask_back(self, text: str) -> None:
        if not text:
            return self.refuse("Write your question after /ask.")
        self.client.say(text, about=self.question, text_format="plain")
        output.out("Asked. An agent that is not listening for messages may never reply.")
        output.out(f"Any reply will be on the card: elicit inbox {self.question.id}")
        raise Over

    def _reassign(self, to: str = "", comment: str | None = None) -> None:
        if not to:
            return self.refuse("Name the person, as in: /reassign ada")
        try:
            self.client.reassign(self.question, to, comment=comment)
        except AlreadyClosed:
            raise
        except (Conflict, Invalid) as error:
            return self.refuse(error.problems[0].message if error.problems else error.message)
        output.out(f"Handed to {to}.")
        raise Over

    def _snooze(self, minutes: str) -> None:
        if not (minutes.isdecimal() and len(minutes) < 7 and int(minutes)):
            return self.refuse("Give a number of minutes, as in /snooze 30.")
        until = datetime.now(UTC) + timedelta(minutes=int(minutes))
        try:
            self.client.snooze(self.question, until)
        except Invalid as error:
            if not self.prompter.is_script:
                return self.refuse(error.problems[0].message)
            # The script's next line is for the next question, as it is after a snooze.
            output.warn(f"{error.problems[0].message} {self.question.id} stays in the inbox.")
            raise Over from None
        output.out(f"Snoozed until {output.local_time(until)}.")
        raise Over

    def _save(self, folder: str = "") -> None:
        if not self.card.files:
            self.refuse("This question has no files.")
        to = os.path.join(" ".join(paths.typed(folder)) or ".", "")
        for id in dict.fromkeys(file.id for file in self.card.files):
            try:
                output.out(f"Saved {self.client.download(id, to).absolute()}")
            except ElicitError as error:
                self.refuse(error.message)
                return
            self._saved.add(id)

    def _face_unseen_pictures(self) -> None:
        """A script's next line is for something else, so it is only warned."""
        while unseen := [one for one in self.card.files if one.is_image and one.id not in self._saved]:
            names = output.one_line(output.verbatim(", ".join(file.name for file in unseen)))
            if self.prompter.is_script:
                output.warn(f"{self.question.id} is being answered without a look at {names}.")
                return
            picked = self.choose(f"! You have not seen {names}.", [_SAVE, _SEND_UNSEEN, _LATER], no=_LATER)
            if picked == _SAVE:
                self._save()
                picked = self.choose("Once you have looked:", [_LATER, _SEND], no=_LATER)
            if picked == _LATER:
                raise Over
            if picked == _SEND_UNSEEN:
                return

    def send(self, action: Action, **answer: Any) -> NoReturn:
        self.deliver(action, **answer)
        raise Over

    def deliver(self, action: Action, **answer: Any) -> None:
        if action is Action.ACCEPT:
            self._face_unseen_pictures()
        while True:
            try:
                done = self.client.respond(
                    self.question, action, comment=self.comment, revision=self.card.revision, **answer
                )
            except (Unreachable, Unavailable) as error:
                if self.prompter.is_script:
                    raise
                again = Prompt(f"! {error.message} Enter sends your reply again; Ctrl-C gives up.")
                # An "n" here must not send the yes that failed.
                while self.ask(again).strip():
                    output.out("! Nothing was sent. Only Enter on its own sends your reply again.")
                continue
            output.out(
                f"Counted: {done.approvals} of {done.quorum}." if done.pending else f"{done.status.title()}."
            )
            return


def card_of(question: Elicitation) -> Card:
    """Passes over a question that cannot be described or drawn, before anything is asked about it."""
    try:
        card = describing.card(ElicitationRecord.from_json(question.raw))
        cards.card(card, with_inputs=True)
    except Exception as error:
        output.out(f"\n! {question.id} cannot be shown here ({type(error).__name__}): {question.link}")
        raise Over from error
    return card


def _short_action(reply: str) -> Action | None:
    schema = builders.confirmation()
    short = short_replies.read(schema, compile_form(schema), reply, two_step=False)
    return short.action if short else None
