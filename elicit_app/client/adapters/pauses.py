"""What every adapter does: ask about the calls that a run has paused on, and give a verdict for each."""

import asyncio
import copy
import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from elicit_app.client.clients import AsyncClient, Client
from elicit_app.client.connection import given
from elicit_app.client.questions import Questions, RunDetails
from elicit_app.client.records import Elicitation
from elicit_app.client.steps import Awaiting, Blocking, Steps
from elicit_app.protocol import JSONObject, Status, jsontext
from elicit_app.protocol.errors import AlreadyClosed, ElicitError, Invalid, TooLarge

# A later version knows its own withdrawals by these words, so they must not change.
_WITHDRAWN = "The agent stopped before it could use an answer."
_LONGEST_SESSION_ID = 200
# Someone who has pressed Ctrl-C should not have to sit out an outage.
_WITHDRAWING_SECONDS = 2


class Options(RunDetails, total=False):
    """What a user can set."""

    client: Client | AsyncClient | None


@dataclass(frozen=True, kw_only=True)
class Call:
    # What tells it from every other call of any run, and is the same when its own run is resumed.
    identity: Sequence[Any]
    name: str
    # An object, or the JSON text that the model wrote.
    arguments: Any
    editable: bool
    schema: JSONObject | None = None
    shell: str | None = None
    message: str | None = None
    comment_on_approval: bool = False


class Verdict(NamedTuple):
    """A closed card, or the reason why there could be none."""

    outcome: Elicitation | ElicitError
    # An earlier attempt had every answer of this pause, and so may have acted on them.
    is_repeat: bool = False

    @property
    def card(self) -> Elicitation:
        if isinstance(self.outcome, ElicitError):
            raise self.outcome
        return self.outcome

    @property
    def kind(self) -> Literal["approved", "edited", "refused"]:
        if isinstance(self.outcome, ElicitError) or not self.outcome.accepted:
            return "refused"
        return "edited" if self.outcome.edited else "approved"

    @property
    def refusal(self) -> str:
        """For the model."""
        if isinstance(self.outcome, ElicitError):
            return f"This call did not run: it could not be shown for approval. {self.outcome.message}"
        card = self.outcome
        why = {
            Status.DECLINED: "a rule declined it" if card.rule_id else "a person declined it",
            Status.CANCELLED: "the request for approval was cancelled",
            Status.EXPIRED: "the request for approval expired unanswered",
        }[card.status]
        return f"This call did not run: {why}." + (f" Comment: {card.comment}" if card.comment else "")


def check_names(options: Options) -> None:
    """An `idempotency_key` or a misspelt `quorum` must not pass unnoticed."""
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f"{unknown[0]!r} is not an option. They are: {', '.join(Options.__annotations__)}.")


class Pause:
    """The calls that one run is waiting on. They are all asked before any is waited for."""

    def __init__(self, calls: Sequence[Call], options: Options, *, run: str | None, resumable: bool) -> None:
        """`run` is the default session. A `resumable` run keeps its cards when its wait is interrupted."""
        check_names(options)
        self._calls = calls
        self._resumable = resumable
        self._client = options.get("client") or Client()
        if run and len(run) > _LONGEST_SESSION_ID:
            run = _digest(run)
        self._details = given(session=run) | given(**{**options, "client": None})
        self._cards: list[Elicitation] = []
        # A create that has had no reply, and so may have made a card.
        self._unanswered: JSONObject | None = None

    def decide(self) -> list[Verdict]:
        try:
            return Blocking()._bind(self._decide)()
        except BaseException as error:
            self._abandon(error)
            raise

    async def decide_async(self) -> list[Verdict]:
        try:
            return await Awaiting()._bind(self._decide)()
        except (Exception, asyncio.CancelledError) as error:
            # In a thread, which finishes even if this task is cancelled again, as anyio's scopes do.
            await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, self._abandon, error))
            raise

    def _decide(self) -> Steps[list[Verdict]]:
        asked = []
        for call in self._calls:
            asked.append((yield from self._ask(call)))
        is_repeat = self._were_collected(asked)
        verdicts = []
        for outcome in asked:
            if isinstance(outcome, Elicitation):
                # Also when it is closed already, so that its card says that the agent has the answer.
                outcome = yield from Questions.wait(self._client, outcome)
            verdicts.append(Verdict(outcome, is_repeat))
        return verdicts

    def _were_collected(self, asked: list[Elicitation | ElicitError]) -> bool:
        """A rule's answer at once, or a webhook, also counts as collected, and so says nothing."""
        cards = [card for card in asked if isinstance(card, Elicitation) and not card.rule_id]
        return bool(cards) and "callback_url" not in self._details and all(one.collected_at for one in cards)

    def _ask(self, call: Call) -> Steps[Elicitation | ElicitError]:
        try:
            arguments = _showable(call.arguments)
        except Invalid as error:
            return error
        plain = {"name": call.name, "arguments": arguments, "editable": call.editable}
        plain |= given(comment_on_approval=call.comment_on_approval, shell=call.shell)
        if call.editable and call.schema:
            with suppress(Invalid, TooLarge):
                return (yield from self._create(call, plain | {"schema": call.schema}))
            # If it was the schema that the server refused, no edit could be checked.
            plain["editable"] = False
        try:
            return (yield from self._create(call, plain))
        except TooLarge as error:
            return error
        except Invalid as error:
            # The model can mend a call. A fault elsewhere is for the programmer.
            if all(problem.field.partition(".")[0] == "call" for problem in error.problems):
                return error
            raise

    def _create(self, call: Call, shown: JSONObject) -> Steps[Elicitation]:
        body = {"call": shown, **self._details}
        if call.message:
            body |= {"message": call.message, "text_format": "plain"}
        key = _digest(call.identity, shown, call.message)
        while True:
            card = yield from self._send({**body, "idempotency_key": key})
            if card.status is not Status.CANCELLED or card.responded_by or card.comment != _WITHDRAWN:
                return card
            # An earlier attempt withdrew it. Nobody decided, so ask again.
            key = _digest(key, card.id)

    def _send(self, body: JSONObject) -> Steps[Elicitation]:
        self._unanswered = body
        try:
            self._cards.append((yield from Questions.create(self._client, **body)))
        except ElicitError as error:
            if error.status < 500:
                self._unanswered = None
            raise
        self._unanswered = None
        return self._cards[-1]

    def _abandon(self, error: BaseException) -> None:
        """Withdraw the open cards, so that nobody approves a call that will not run."""
        if self._resumable and not isinstance(error, Exception):
            return
        self._client = copy.copy(self._client)
        self._client.retry_for = _WITHDRAWING_SECONDS
        with suppress(ElicitError):
            Blocking()._bind(self._withdraw)()

    def _withdraw(self) -> Steps[None]:
        for card in self._cards:
            with suppress(AlreadyClosed):
                yield from Questions.cancel(self._client, card, _WITHDRAWN)
        if self._unanswered:
            card = yield from Questions.create(self._client, **self._unanswered)
            yield from Questions.cancel(self._client, card, _WITHDRAWN)


def _showable(arguments: Any) -> JSONObject:
    """A copy that a card shows faithfully. Raises `Invalid`."""
    if isinstance(arguments, str):
        shown = jsontext.loads(arguments or "{}", field="arguments")
    else:
        try:
            shown = jsontext.loads(json.dumps(arguments), field="arguments")
        except (TypeError, ValueError, RecursionError) as error:
            raise Invalid.field("arguments", f"These are not JSON: {error}.") from None
        if shown != arguments:
            raise Invalid.field("arguments", "JSON would change these.")
    if not isinstance(shown, dict):
        raise Invalid.field("arguments", "Must be a JSON object.")
    return shown


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
