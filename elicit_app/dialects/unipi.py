"""unipi's `ask_user`."""

from typing import Any, NamedTuple

from elicit_app.dialects.parameters import Parameters, unused_label
from elicit_app.protocol import JSONObject, Status, builders
from elicit_app.protocol.records import ElicitationRecord

ACTIONS = ("select", "input", "end_turn", "new_session")


class _Option(NamedTuple):
    label: str
    value: str
    description: str
    action: str
    prefill: str


def question(parameters: Any) -> JSONObject:
    given = Parameters(parameters)
    text, context = given.text("question", needed="the question to ask"), given.text("context")
    options = [_option(one) for one in given.objects("options", bare="label")]
    given.distinct("options", [option.label for option in options])
    if given.is_sound("options"):
        given.distinct("options", [option.value for option in options], "value")
    multiple, freeform = given.flag("allowMultiple"), given.flag("allowFreeform", True)
    if not (options or freeform) and given.is_sound("options"):
        given.report("options", "Nothing could be answered. Give options, or set allowFreeform to true.")
    expires_in = given.timeout("timeout", per_second=1000)
    given.finish()
    details = {"question": text, **({"context": context} if context else {})}
    return {
        "message": text,
        "text_format": "plain",
        "schema": builders.form(_fields(options, multiple, freeform), context=context or None),
        "expires_in": expires_in,
        "origin": {
            "details": details,
            "options": list(map(list, options)),
            "timeout": given.number("timeout"),
        },
    }


def result(origin: JSONObject, elicitation: ElicitationRecord) -> JSONObject:
    options = [_Option(*one) for one in origin["options"]]
    response: JSONObject
    if elicitation.status == Status.EXPIRED:
        text = "User did not respond (timed out)"
        response = {"kind": "timed_out", "comment": f"Timed out after {origin['timeout']}ms"}
    elif elicitation.content is None:
        text = "User cancelled the selection"
        response = {
            "kind": "cancelled",
            **({"comment": elicitation.comment} if elicitation.comment else {}),
        }
    else:
        text, response = _answered(options, elicitation.content, elicitation.handoff)
        if comment := elicitation.comment:
            text, response = f"{text}\nUser commented: {comment}", {**response, "comment": comment}
    details = {**origin["details"], "options": [option.label for option in options], "response": response}
    return {"content": [{"type": "text", "text": text}], "details": details}


def _option(given: Parameters) -> _Option:
    label = given.text("label", needed="the text to show")
    action = given.word("action", ACTIONS, "select")
    if given.flag("allowCustom") and action == "select":
        action = "input"
    prefill = given.text("prefill", needed="the message to run next" if action == "new_session" else "")
    return _Option(label, given.text("value") or label, given.text("description"), action, prefill)


def _fields(options: list[_Option], multiple: bool, freeform: bool) -> JSONObject:
    if not options:
        return {"answer": builders.text("Answer", minLength=1)}
    other = freeform and unused_label("Type something...", [option.label for option in options])
    drawn = list(map(_drawn, options))
    if multiple:
        fields = {"answer": builders.multi(drawn, "Answer", other=other, minItems=1)}
    else:
        fields = {"answer": builders.choice(drawn, "Answer", other=other)}
    for number, option in enumerate(options, 1):
        if option.action == "input":
            fields[f"note_{number}"] = builders.note("answer", option.value, f"Note on {option.label}")
    return fields


def _drawn(option: _Option) -> JSONObject:
    description = option.description or None
    if option.action == "new_session":
        return builders.new_session(
            option.value, option.label, prefill=option.prefill, description=description
        )
    build = builders.end_turn if option.action == "end_turn" else builders.option
    return build(option.value, option.label, description=description)


def _answered(options: list[_Option], content: JSONObject, handoff: Any) -> tuple[str, JSONObject]:
    is_multiple = isinstance(content["answer"], list)
    answers = content["answer"] if is_multiple else [content["answer"]]
    if handoff:
        return _handed_off(
            [o.value for o in options if o.action == handoff["action"] and o.value in answers], handoff
        )
    notes = {option.value: content.get(f"note_{number}", "") for number, option in enumerate(options, 1)}
    selections = [answer for answer in answers if answer in notes]
    lines = [f"{pick}: {notes[pick]}" if is_multiple else notes[pick] for pick in selections if notes[pick]]
    wrote = "\n".join([*lines, *(answer for answer in answers if answer not in notes)])
    if not selections:
        return f"User wrote: {wrote}", {"kind": "freeform", "text": wrote}
    selected = f"User selected: {', '.join(selections)}"
    if not wrote:
        return selected, {"kind": "selection", "selections": selections}
    return f"{selected} and wrote: {wrote}", {"kind": "combined", "selections": selections, "text": wrote}


def _handed_off(selections: list[str], handoff: JSONObject) -> tuple[str, JSONObject]:
    response = {"kind": handoff["action"], "selections": selections}
    if handoff["action"] == "end_turn":
        return "User chose to end the turn.", response
    launch, prefill = handoff["launch"], handoff["prefill"]
    reason = "compact-started" if launch == "compact" else "direct"
    response |= {"prefill": prefill, "launchedWith": launch, "launchStatus": "queued", "launchReason": reason}
    if handoff["status"] != "failed":
        return f"Queued {launch} handoff: {prefill}", response
    response |= {
        "launchStatus": "editor_prefill",
        **({"launchError": handoff["error"]} if handoff["error"] else {}),
    }
    return f"The {launch} handoff failed, so it waits in the editor: {prefill}", response
