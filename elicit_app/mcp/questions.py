"""The tools that put a question or a message in a chat."""

from collections.abc import Callable
from typing import Any

from elicit_app.core import asking, chats, messages, payloads, queries, templates
from elicit_app.core.question import Question
from elicit_app.dialects.parameters import Parameters, is_number
from elicit_app.mcp import attaching, outcomes, waits
from elicit_app.mcp.tool import Call
from elicit_app.models import Elicitation
from elicit_app.protocol import PRIORITIES, JSONObject, builders
from elicit_app.protocol.errors import AlreadyClosed, Invalid
from elicit_app.runtime import pool


async def ask_user(call: Call) -> JSONObject:
    return await _ask_and_wait(call, _open_question)


async def confirm(call: Call) -> JSONObject:
    return await _ask_and_wait(call, _confirmation)


async def request_approval(call: Call) -> JSONObject:
    return await _ask_and_wait(call, _tool_call)


async def wait_for_answer(call: Call) -> JSONObject:
    id, after, seconds = _question_id(call.given), call.given.text("after"), waits.seconds(call.given)
    call.given.finish()
    return await waits.outcome(call, id, seconds, after)


async def cancel_question(call: Call) -> JSONObject:
    id, reason, caller = _question_id(call.given), call.given.text("reason"), call.visitor.caller
    call.given.finish()
    try:
        await pool.run(lambda: asking.withdraw(queries.elicitation(caller, id), by=caller, reason=reason))
    except AlreadyClosed:
        # The person was first, and what they decided must not be lost in an error.
        outcome = await waits.outcome(call, id, 0)
        return {**outcome, "next": f"It had already closed, so nothing was withdrawn. {outcome['next']}"}
    return await waits.outcome(call, id, 0)


async def send_message(call: Call) -> JSONObject:
    given, caller = call.given, call.visitor.caller
    attachments = await pool.run(attaching.read, given)
    text = given.text("text", needed="" if attachments else "what to say")
    chat_id, about = await pool.run(_place_of_message, call)
    ids = await attaching.store(attachments, chat_id, caller)

    def post() -> JSONObject:
        message, _ = messages.post(chat_id, text, by=caller, about=about, attachments=ids)
        return outcomes.sent(payloads.message(message, None))

    return await pool.run(post)


def _place_of_message(call: Call) -> tuple[str, Elicitation | None]:
    about_id, chat_id = call.given.text("about"), call.given.text("chat_id")
    call.given.finish()
    if not about_id:
        return _chat(call, chat_id), None
    about = queries.elicitation(call.visitor.caller, about_id)
    return chat_id or about.chat_id, about


async def _ask_and_wait(call: Call, read: Callable[[Parameters], Question]) -> JSONObject:
    seconds, caller = waits.seconds(call.given), call.visitor.caller
    chat_id, question, attachments = await pool.run(_prepare, call, read)
    if attachments:
        question = question.amended(attachments=await attaching.store(attachments, chat_id, caller))
    asked = await pool.run(asking.ask, chat_id, question, by=caller, reuse_pending=True)
    is_news = asked.is_new and asked.record.stranded_at
    outcome = await waits.outcome(call, asked.elicitation.id, 0 if is_news else seconds)
    return {**outcome, "warnings": asked.warnings} if asked.warnings else outcome


def _prepare(
    call: Call, read: Callable[[Parameters], Question]
) -> tuple[str, Question, list[attaching.Attachment]]:
    given, caller = call.given, call.visitor.caller
    question = read(given).amended(
        danger=given.flag("danger"),
        expires_in=given.timeout("expires_in"),
        assignees=given.labels("assignees"),
        priority=given.word("priority", PRIORITIES, "normal") if given.given.get("priority") else "normal",
        escalate=[_step(one) for one in given.objects("escalate")],
        replaces=given.text("replaces"),
        session=_session(given),
    )
    chat_id, attachments = given.text("chat_id"), attaching.read(given)
    given.finish()
    # A question that is refused must not leave a new chat behind.
    question.check()
    if question.replaces and not chat_id:
        chat_id = queries.elicitation(caller, question.replaces).chat_id
    return _chat(call, chat_id), question, attachments


def _step(given: Parameters) -> JSONObject:
    given.refuse_unknown(("after", "to"))
    return {"after": given.number("after") or 0, "to": given.labels("to")}


def _chat(call: Call, named: str) -> str:
    if chat_id := named or call.visitor.chat_id:
        return chat_id
    try:
        return chats.default_chat(by=call.visitor.caller).id
    except Invalid:
        known = queries.chats(call.visitor.caller).order_by("-id")[:10]
        listed = ", ".join(f"{chat.id} ({chat.title})" for chat in known) or "none yet"
        reason = f"You may ask several people, so name the chat. Your chats are: {listed}."
        raise Invalid.field("chat_id", reason) from None


def _question_id(given: Parameters) -> str:
    return given.text("id", needed="the id that you got when you asked").strip()


def _session(given: Parameters) -> JSONObject | None:
    sent = given.given.get("session")
    if not sent:
        return None
    is_bare_id = isinstance(sent, str) and not sent.lstrip().startswith("{")
    session = Parameters({"id": sent} if is_bare_id else sent, "session", given.problems)
    session.refuse_unknown(("id", "label"))
    return {"id": session.text("id", needed="your session's id"), **_texts(session, "label")}


def _texts(given: Parameters, *names: str) -> JSONObject:
    """Those that are not blank."""
    return {name: text for name in names if (text := given.text(name))}


def _tool_call(given: Parameters) -> Question:
    call: JSONObject = {"name": given.text("tool", needed="the name of the tool")}
    if "arguments" not in given:
        given.report("arguments", "Required: all that you would send to the tool, or {}.")
    call |= {"arguments": given.mapping("arguments"), **_texts(given, "shell", "cwd")}
    if schema := given.mapping("schema"):
        call["schema"] = schema
    if not given.flag("editable", True):
        call["editable"] = False
    return Question(given.text("question"), call=call, quorum=given.count("quorum") or 1)


def _open_question(given: Parameters) -> Question:
    # Some models fill in every argument, and leave blank those that they do not mean.
    given.given = {name: value for name, value in given.given.items() if value not in ("", [], {})}
    given.given["options"] = [
        {"label": str(one), "value": one} if is_number(one) else one for one in given.items("options")
    ]
    options = [_option(one) for one in given.objects("options", bare="label")]
    forms = ["options"] * bool(options) + [name for name in ("schema", "template") if name in given]
    if len(forms) > 1:
        given.report(forms[1], "Send only one of options, schema and template.")
    for name in ("multiple", "other", "recommended"):
        if given.given.get(name) not in (None, False, "false") and not options and given.is_sound("options"):
            given.report(name, "This needs options.")
    if "template" in given:
        template = templates.find(given.given["template"])
        return templates.cast(template, given.mapping("slots"), addition=given.text("question"))
    if "slots" in given:
        given.report("slots", "This needs a template.")
    message = given.text("question", needed="what to ask")
    return Question(message, _choice(given, options) if options else given.given.get("schema"))


def _option(given: Parameters) -> JSONObject:
    given.refuse_unknown(("label", "value", "description"))
    label = given.text("label", needed="the text to show")
    return builders.option(
        given.given.get("value", label), label, description=given.text("description") or None
    )


def _choice(given: Parameters, options: list[JSONObject]) -> JSONObject:
    given.distinct("options", [option["title"] for option in options])
    recommended: Any = None
    if wanted := given.text("recommended"):
        values = [one["const"] for one in options if wanted in (one["title"], one["const"])]
        if not values:
            given.report("recommended", "Must be the label of one of the options.")
        recommended = next(iter(values), None)
    other = given.flag("other")
    if given.flag("multiple"):
        field = builders.multi(options, "Answer", other=other, minItems=1)
    else:
        field = builders.choice(options, "Answer", other=other)
    return builders.form({"answer": builders.hinted(field, recommended=recommended)})


def _confirmation(given: Parameters) -> Question:
    message = given.text("question", needed="what the person is to approve")
    consequences = []
    for one in given.objects("consequences", bare="label"):
        one.refuse_unknown(("label", "severity", "detail"))
        details = {name: one.text(name) or None for name in ("severity", "detail")}
        consequences.append({"label": one.text("label", needed="what will happen"), **details})
    schema = builders.confirmation(diff=given.text("diff") or None, consequences=consequences)
    schema = builders.hinted(schema, command=given.text("command") or None)
    return Question(message, schema, quorum=given.count("quorum") or 1)
