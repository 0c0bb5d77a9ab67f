"""Asking and waiting."""

import os
import time
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict, Unpack

from elicit_app.client import settings
from elicit_app.client.connection import breather, deadline_after, given, id_of, segment
from elicit_app.client.files import Attachment, Files
from elicit_app.client.records import ANSWER, Elicitation, Model
from elicit_app.client.steps import Steps, operation
from elicit_app.client.transport import Unreachable
from elicit_app.protocol import JSONObject, Priority, Status, builders, jsontext
from elicit_app.protocol.errors import Invalid, Unavailable
from elicit_app.protocol.records import why_stranded

Schema = JSONObject | str | type[Model]


class RunDetails(TypedDict, total=False):
    """The fields of `POST /elicitations` that all the questions of a run can share."""

    chat_id: str | None
    expires_in: float | None
    danger: bool | None
    metadata: JSONObject | None
    callback_url: str | None
    assignees: list[str] | None
    quorum: int | None
    priority: Priority | None
    # Each step is `{"after": seconds, "to": names}`.
    escalate: list[JSONObject] | None
    # Its id, or `{"id", "label"}`.
    session: JSONObject | str | None


class CommonDetails(RunDetails, total=False):
    """The optional parts of any question."""

    idempotency_key: str | None
    text_format: Literal["markdown", "plain"] | None
    replaces: Elicitation | str | None
    attachments: Iterable[Attachment] | None


class Details(CommonDetails, total=False):
    """With the parts that a call has no use for. The first three make a form."""

    options: Iterable[Any] | None
    multiple: bool
    other: bool | str
    url: str | None
    template: str | None
    slots: dict[str, str] | None
    tool_name: str | None


class Questions(Files):
    @operation
    def ask(
        self,
        message: str | None = None,
        schema: Schema | None = None,
        *,
        max_wait: float | None = None,
        wake_on_message: bool = False,
        wake_on_stranded: bool = False,
        **details: Unpack[Details],
    ) -> Steps[Elicitation]:
        """`create`, then `wait`."""
        deadline_after(max_wait)
        question = yield from Questions.create(self, message, schema, **details)
        return (
            yield from Questions.wait(
                self,
                question,
                max_wait=max_wait,
                wake_on_message=wake_on_message,
                wake_on_stranded=wake_on_stranded,
            )
        )

    @operation
    def confirm(
        self, message: str, *, max_wait: float | None = None, **details: Unpack[Details]
    ) -> Steps[Elicitation]:
        """Ask with no fields. The result is true only if the person confirmed."""
        return (
            yield from Questions.ask(self, message, builders.confirmation(), max_wait=max_wait, **details)
        )

    @operation
    def approve(
        self,
        name: str,
        arguments: JSONObject,
        *,
        message: str | None = None,
        schema: JSONObject | type[Model] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        shell: str | None = None,
        editable: bool | None = None,
        comment_on_approval: bool | None = None,
        max_wait: float | None = None,
        **details: Unpack[CommonDetails],
    ) -> Steps[Elicitation]:
        """Ask whether a tool may run, and wait. Run the result's `arguments`, which a person may have edited.

        `shell` names the argument that holds a shell command, and an edit must fit `schema`.
        """
        deadline_after(max_wait)
        model = _model_in(schema)
        call = {"name": name, "arguments": arguments} | given(
            schema=model.model_json_schema() if model else schema,
            cwd=cwd and os.fspath(cwd),
            shell=shell,
            editable=editable,
            comment_on_approval=comment_on_approval,
        )
        question = yield from Questions.create(self, message, call=call, **details)
        question._model = model
        return (yield from Questions.wait(self, question, max_wait=max_wait))

    @operation
    def create(
        self,
        message: str | None = None,
        schema: Schema | None = None,
        *,
        call: JSONObject | None = None,
        **details: Unpack[Details],
    ) -> Steps[Elicitation]:
        """Show a question and return at once. `schema` is JSON Schema or a pydantic model."""
        body = given(message=message, call=call, **details)
        key = body.pop("idempotency_key", None)
        model = _model_in(schema)
        if picker := _picker(
            body.pop("options", None), body.pop("multiple", False), body.pop("other", False)
        ):
            if schema is not None:
                raise Invalid.field("options", "Give options or a schema, not both.")
            schema = picker
        body |= given(schema=model.model_json_schema() if model else schema)
        if "replaces" in body:
            body["replaces"] = id_of(body["replaces"])
        if isinstance(body.get("session"), str):
            body["session"] = {"id": body["session"]}
        body["chat_id"] = yield from self._chat(body.get("chat_id"))
        attachments = yield from Files._attach(self, body.pop("attachments", None), body["chat_id"])
        body |= given(attachments=attachments)
        return self._created((yield from self._create("/elicitations", body, key)), model)

    @operation
    def ask_dialect(
        self,
        dialect: str,
        parameters: JSONObject,
        *,
        max_wait: float | None = None,
        chat_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> Steps[Elicitation]:
        """Ask with another tool's parameters, and wait. Once it closes, `result` is that tool's result."""
        deadline_after(max_wait)
        question = yield from Questions.create_dialect(
            self, dialect, parameters, chat_id=chat_id, idempotency_key=idempotency_key
        )
        return (yield from Questions.wait(self, question, max_wait=max_wait))

    @operation
    def create_dialect(
        self,
        dialect: str,
        parameters: JSONObject,
        *,
        chat_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> Steps[Elicitation]:
        if dialect == "attune" and settings.attune_keyboard_mode() and isinstance(parameters, dict):
            parameters = {"keyboard_mode": True, **parameters}
        path, chat_id = f"/ask/{segment(dialect)}", chat_id or self.chat_id or None
        return self._created(
            (yield from self._create(path, parameters, idempotency_key, chat_id=chat_id)), None
        )

    @operation
    def wait(
        self,
        question: Elicitation | str,
        *,
        max_wait: float | None = None,
        wake_on_message: bool = False,
        after: str | None = None,
        wake_on_stranded: bool = False,
    ) -> Steps[Elicitation]:
        """Wait until it closes, through restarts of the server. After `max_wait` it is still PENDING.

        With `wake_on_message`, it also returns PENDING when a person writes on the card after the message
        `after`, which by default is the last one that `question` holds.

        If too few are left who can answer, it warns and waits on, or with `wake_on_stranded` returns PENDING.
        """
        deadline = deadline_after(max_wait)
        path = f"/elicitations/{segment(question)}/wait"
        known = question if isinstance(question, Elicitation) else None
        if known is not None and known.thread and not after:
            after = known.thread[-1].id
        waking = {"wake_on_message": "true", "after": after} if wake_on_message else {}
        if wake_on_stranded:
            waking["wake_on_stranded"] = "true"
        while True:
            # Given only an id, it looks first: a wait does not end for a question that is stranded already.
            glance = {"timeout": 0} if known is None and not wake_on_stranded else {}
            try:
                raw = yield from self._poll(path, deadline, **waking, **glance)
            except (Unreachable, Unavailable) as error:
                if known is None:
                    raise
                self._warn(f"{error.message} The question was {known.status} when last seen.")
                return known
            known_mark = None if known is None else known.stranded_at
            known = Elicitation(raw, _model_of(question), after)
            if isinstance(question, Elicitation):
                known.warnings = question.warnings
            if known.stranded and wake_on_stranded:
                return known
            if known.stranded and known.stranded_at != known_mark:
                self._warn(f"{why_stranded(known)} {known.id} stays pending until someone can.")
            if not known.pending or (wake_on_message and known.asked_back) or time.monotonic() >= deadline:
                return known
            if not glance:
                yield breather(deadline)

    @operation
    def get(self, question: Elicitation | str) -> Steps[Elicitation]:
        raw = yield from self._call("GET", f"/elicitations/{segment(question)}")
        return Elicitation(raw, _model_of(question))

    @operation
    def elicitations(
        self, *, status: Status | str | None = None, chat_id: str | None = None, limit: int | None = None
    ) -> Steps[list[Elicitation]]:
        """The questions in all of your chats, or in one, newest first."""
        found = yield from self._pages("/elicitations", status=status, chat_id=chat_id, limit=limit)
        return list(map(Elicitation, found))

    @operation
    def cancel(self, question: Elicitation | str, reason: str | None = None) -> Steps[Elicitation]:
        """Withdraw a question that you asked. Raises `AlreadyClosed` if an answer came first."""
        return (yield from self._act(question, "cancel", reason=reason))

    @operation
    def report_handoff(
        self, question: Elicitation | str, status: Literal["started", "failed"], error: str | None = None
    ) -> Steps[Elicitation]:
        """Say how the new session that the person picked went."""
        return (yield from self._act(question, "handoff", status=status, error=error))

    @operation
    def webhook_secret(self) -> Steps[str]:
        """What the calls to your `callback_url` are signed with."""
        return str((yield from self._call("GET", "/webhook"))["secret"])

    def _created(self, raw: JSONObject, model: type[Model] | None) -> Elicitation:
        question = Elicitation(raw, model)
        for warning in question.warnings:
            self._warn(warning)
        return question

    def _act(self, question: Elicitation | str, verb: str, **fields: Any) -> Steps[Elicitation]:
        raw = yield from self._call("POST", f"/elicitations/{segment(question)}/{verb}", given(**fields))
        return Elicitation(raw, _model_of(question))


def _model_in(schema: Schema | None) -> type[Model] | None:
    model = schema if isinstance(schema, type) else None
    if model and not hasattr(model, "model_json_schema"):
        raise Invalid.field("schema", f"{model.__name__} is not a pydantic model.")
    return model


def _model_of(question: Elicitation | str) -> type[Model] | None:
    return question._model if isinstance(question, Elicitation) else None


def _picker(options: Any, multiple: bool, other: bool | str) -> JSONObject | None:
    if options is None:
        if multiple or other:
            raise Invalid.field("options", "`multiple` and `other` need options.")
        return None
    if isinstance(options, str):
        # Models often send JSON as text.
        options = jsontext.loads(options, field="options")
    if (
        isinstance(options, str | Mapping)
        or not isinstance(options, Iterable)
        or not (listed := list(options))
    ):
        raise Invalid.field("options", "Give a list of one option or more.")
    if any(isinstance(one, dict) and not {"const", "type"} & one.keys() for one in listed):
        raise Invalid.field("options", "Give each option as a plain value, or build it with `forms.option`.")
    if multiple:
        field = builders.multi(listed, "Answer", other=other, minItems=1)
    elif other or not all(isinstance(one, str) for one in listed):
        field = builders.choice(listed, "Answer", other=other)
    else:
        field = builders.text("Answer", enum=listed)
    return builders.form({ANSWER: field})
