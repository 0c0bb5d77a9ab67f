"""τ-mux's `agent.ask_user`, which `ht ask` calls."""

from typing import Any

from elicit_app.dialects.parameters import Parameters, quoted
from elicit_app.protocol import JSONObject, Status, builders
from elicit_app.protocol.errors import Invalid
from elicit_app.protocol.records import ElicitationRecord

KINDS = ("yesno", "choice", "text", "confirm-command")

_YES_NO = [{"id": "yes", "label": "Yes"}, {"id": "no", "label": "No"}]


def question(parameters: Any) -> JSONObject:
    given = Parameters(parameters)
    request = _request(given)
    expires_in = given.timeout("timeout_ms", per_second=1000)
    given.finish()
    if expires_in:
        request["timeout_ms"] = given.number("timeout_ms")
    title, body = request["title"], request.get("body")
    if request["kind"] == "confirm-command":
        message, schema = title, builders.command(body or title)
    else:
        message = f"{title}\n\n{body}" if body else title
        schema = builders.form({"answer": _field(request)}, compact=request["kind"] == "yesno" or None)
    source = " · ".join(filter(None, [request.get("agent_id"), request["surface_id"]]))
    return {
        "message": message,
        "text_format": "plain",
        "schema": builders.hinted(schema, source=source or None),
        "danger": request.get("unsafe", False),
        "expires_in": expires_in,
        "metadata": request,
    }


def result(origin: Any, elicitation: ElicitationRecord) -> JSONObject:
    found = {"request_id": elicitation.id}
    reason = {"reason": elicitation.comment} if elicitation.comment else {}
    if elicitation.content is not None:
        is_command = elicitation.metadata["kind"] == "confirm-command"
        value = "run" if is_command else elicitation.content["answer"]
        return {**found, "action": "ok", "value": value, **reason}
    if elicitation.status == Status.EXPIRED:
        return {**found, "action": "timeout"}
    return {**found, "action": "cancel", **reason}


def content(request: JSONObject, value: str) -> JSONObject:
    """What `ht ask answer ID VALUE` sends. `request` is the question's `metadata`. Raises `Invalid`."""
    kind = request["kind"]
    if kind == "text":
        if not value.strip():
            raise Invalid.field("value", "The answer cannot be empty.")
        return {"answer": value}
    ids = ["run"] if kind == "confirm-command" else [one["id"] for one in request.get("choices", _YES_NO)]
    picked = value if kind == "choice" else value.strip().lower()
    if picked not in ids:
        refusal = " To refuse, cancel it." if kind == "confirm-command" else ""
        raise Invalid.field("value", f"{quoted([value])} does not answer this. Use: {quoted(ids)}.{refusal}")
    return {} if kind == "confirm-command" else {"answer": picked}


def _request(given: Parameters) -> JSONObject:
    kind = given.word("kind", KINDS)
    request = {
        "surface_id": given.text(given.spelling("surface_id", "surface")),
        "kind": kind,
        "title": given.text("title", needed="the question, in one line"),
    }
    optional = {
        "body": given.text("body"),
        "agent_id": given.text(given.spelling("agent_id", "agent")),
        "choices": _choices(given) if kind == "choice" else None,
        "default": given.text("default"),
        "unsafe": given.flag("unsafe"),
    }
    return request | {name: value for name, value in optional.items() if value}


def _choices(given: Parameters) -> list[JSONObject]:
    choices = []
    for choice in given.objects("choices", bare="id"):
        id = choice.text("id", needed="the value that picking this choice gives")
        choices.append({"id": id, "label": choice.text("label").strip() or id})
    if not choices and given.is_sound("choices"):
        given.report("choices", 'Give at least one, such as [{"id": "main", "label": "Main"}].')
    given.distinct("choices", [choice["id"] for choice in choices], "id")
    if given.is_sound("choices"):
        given.distinct("choices", [choice["label"] for choice in choices])
    return choices


def _field(request: JSONObject) -> JSONObject:
    if request["kind"] == "text":
        return builders.text("Answer", minLength=1, default=request.get("default"))
    options = [builders.option(choice["id"], choice["label"]) for choice in request.get("choices", _YES_NO)]
    return builders.choice(options, "Answer")
