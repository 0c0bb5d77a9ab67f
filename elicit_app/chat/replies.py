"""What a person sends from a page. Each gives JSON for the page's scripts."""

from datetime import UTC, datetime

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

from elicit_app.chat.access import signed_in
from elicit_app.chat.cards import CardView, Viewer, back_key
from elicit_app.chat.pages import card_response
from elicit_app.core import answering, closing, messages, policy, queries
from elicit_app.core.caller import Caller
from elicit_app.http import zones
from elicit_app.protocol import Action, Status, jsontext
from elicit_app.protocol.errors import Conflict, Invalid
from elicit_app.schema import short_replies
from elicit_app.schema.compile import compile_form
from elicit_app.schema.decode import read_answer


@signed_in("POST")
def respond(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    question = queries.elicitation(person, id)
    policy.require_answerer(question, person)
    action = Action(_one_of(request, "action", [action.value for action in Action]))
    content = None
    if action is Action.ACCEPT:
        zone = zones.named(request.POST.get("zone", "UTC"))
        schema = question.schema or {}
        try:
            content = read_answer(schema, compile_form(schema), dict(request.POST.lists()), zone)
        except Invalid:
            if question.is_pending:
                raise
            raise closing.already_closed(question) from None
    launch = _one_of(request, "launch", ["direct", "compact"]) if "launch" in request.POST else "direct"
    answering.respond(
        question,
        action,
        by=person,
        content=content,
        comment=_text(request, "comment"),
        launch=launch,
        revision=_revision(request),
        understood=bool(request.POST.get("understood")),
    )
    return card_response(request, person, question)


@signed_in("POST")
def say(request: HttpRequest, person: Caller, chat_id: str) -> HttpResponse:
    """Post a message, or answer `target`, the question that the composer showed, with a short reply."""
    queries.require_member(person, chat_id)
    text = _required_text(request)
    if target := _text(request, "target"):
        view = CardView(queries.elicitation(person, target), Viewer(person))
        if view.subject and (
            reply := short_replies.read(
                view.question.schema, view.card.form, text, two_step=view.card.two_step
            )
        ):
            if request.POST.get("edited"):
                raise Invalid.field(
                    "", "You have entered something on that card. Answer there, so that it is sent."
                )
            answering.respond(
                view.question, reply.action, by=person, content=reply.content, revision=_revision(request)
            )
            return card_response(request, person, view.question)
    text_format = "plain" if request.POST.get("plain") else "markdown"
    messages.post(chat_id, text, by=person, text_format=text_format, key=_text(request, "key"))
    return JsonResponse({})


@signed_in("POST")
def ask_back(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    question = queries.elicitation(person, id)
    messages.post(
        question.chat_id, _required_text(request), by=person, about=question, key=_text(request, "key")
    )
    return card_response(request, person, question)


@signed_in("POST")
def come_back(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    """Tell the agent, once, that the person is here again. It answers nothing."""
    question = queries.elicitation(person, id)
    if question.status != Status.EXPIRED:
        raise Conflict("This question has not expired.")
    text = "I'm back. Please ask again if you still need this."
    if draft := _text(request, "draft"):
        text += f"\n\nMy unsent draft, which is not an answer:\n{draft}"
    messages.post(
        question.chat_id, text, by=person, text_format="plain", about=question, key=back_key(question)
    )
    return card_response(request, person, question)


@signed_in("POST")
def snooze(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    question = queries.elicitation(person, id)
    until = None
    if typed := request.POST.get("until"):
        try:
            until = datetime.fromisoformat(typed)
            until = (until if until.tzinfo else timezone.make_aware(until)).astimezone(UTC)
        except (ValueError, OverflowError):
            raise Invalid.field("", "Choose a date and a time.") from None
    answering.snooze(question, until, by=person)
    return JsonResponse({})


def _text(request: HttpRequest, name: str) -> str:
    text = request.POST.get(name, "").replace("\r\n", "\n").strip()
    jsontext.check(text, field=name)
    return text


def _revision(request: HttpRequest) -> int | None:
    typed = request.POST.get("revision", "")
    return int(typed) if typed.isascii() and typed.isdigit() and len(typed) < 19 else None


def _required_text(request: HttpRequest) -> str:
    if not (text := _text(request, "text")):
        raise Invalid.field("", "Write something first.")
    return text


def _one_of(request: HttpRequest, name: str, choices: list[str]) -> str:
    if (value := request.POST.get(name, "")) not in choices:
        raise Invalid.field(name, f"Must be one of: {', '.join(choices)}.")
    return value
