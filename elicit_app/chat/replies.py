"""What a person sends from a page. Each gives JSON for the page's scripts."""

import re
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from elicit_app.chat import editor, filling, forms
from elicit_app.chat.access import signed_in
from elicit_app.chat.cards import CardView, Viewer
from elicit_app.chat.closed_cards import back_key
from elicit_app.chat.pages import card_response
from elicit_app.core import answering, closing, messages, offers, policy, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation
from elicit_app.protocol import Action, Status
from elicit_app.protocol.errors import Conflict, Invalid
from elicit_app.schema import short_replies


@signed_in("POST")
def respond(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    question = queries.elicitation(person, id)
    policy.require_answerer(question, person)
    sent = forms.read(forms.ResponseForm, request)
    action = sent.pop("action")
    answer = _answer(request, question) if action is Action.ACCEPT else {}
    if "lasts" not in request.POST:
        answering.respond(question, action, by=person, **answer, **sent)
    elif "arguments" in answer:
        raise Invalid.field("", "A rule is for the call as it was asked. Discard your edit first.")
    else:
        taken = forms.read(forms.RuleForm, request)["taken"]
        offers.take(question, action, taken, by=person, comment=sent["comment"], revision=sent["revision"])
    return card_response(request, person, question)


def _answer(request: HttpRequest, question: Elicitation) -> dict[str, Any]:
    """A form's content, or a call's arguments if they were edited."""
    try:
        if not question.call:
            return {"content": filling.content(request, question)}
        edit = editor.edit_in(request.POST, question)
        if request.POST.get("seal", "") != editor.seal(edit):
            raise Invalid.field("", "Not sent: this is not the edit that was shown. Look it over again.")
        return {"arguments": edit.arguments} if edit else {}
    except Invalid:
        if question.is_pending:
            raise
        raise closing.already_closed(question) from None


@signed_in("POST")
def say(request: HttpRequest, person: Caller, chat_id: str) -> HttpResponse:
    """Post a message, or answer `target`, the question that the composer showed, with a short reply."""
    queries.require_member(person, chat_id)
    sent = forms.read(forms.ComposerForm, request)
    # An answer has no place for attachments, which would be lost.
    if sent["target"] and not sent["attachments"]:
        question = queries.elicitation(person, sent["target"])
        if _answer_in_short(question, person, sent):
            return card_response(request, person, question)
    if sent["doubtful"] and short_replies.looks_short(sent["text"]):
        return JsonResponse({"is_held": True})
    text_format = "plain" if sent["plain"] else "markdown"
    _post(chat_id, sent, by=person, text_format=text_format)
    return JsonResponse({})


def _post(chat_id: str, sent: dict[str, Any], **details: Any) -> None:
    try:
        messages.post(chat_id, sent["text"], key=sent["key"], attachments=sent["attachments"], **details)
    except Invalid as error:
        # A draft can outlast its uploads.
        if error.problems and (gone := re.fullmatch(r"attachments\.(\d+)", error.problems[0].field)):
            advice = "is no longer on the server. Remove it, and attach it again."
            raise Invalid.field("", f"Not sent: file {int(gone[1]) + 1} {advice}") from None
        raise


def _answer_in_short(question: Elicitation, person: Caller, sent: dict[str, Any]) -> bool:
    """False if the text is no short reply to this question."""
    view = CardView(question, Viewer(person))
    if not view.subject:
        return False
    reply = short_replies.read(
        question.schema, view.card.form, sent["text"], two_step=view.card.two_step, message=question.message
    )
    if not reply:
        return False
    if sent["edited"]:
        raise Invalid.field("", "You have entered something on that card. Answer there, so that it is sent.")
    answering.respond(question, reply.action, by=person, content=reply.content, revision=sent["revision"])
    return True


@signed_in("POST")
def ask_back(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    question = queries.elicitation(person, id)
    sent = forms.read(forms.MessageForm, request)
    _post(question.chat_id, sent, by=person, about=question)
    return card_response(request, person, question)


@signed_in("POST")
def come_back(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    """Tell the agent, once, that the person is here again. It answers nothing."""
    question = _expired(person, id)
    text = "I'm back. Please ask again if you still need this."
    messages.post(
        question.chat_id, text, by=person, text_format="plain", about=question, key=back_key(question)
    )
    return card_response(request, person, question)


@signed_in("POST")
def send_draft(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    """Post, once, what the person had typed when the question expired. It answers nothing."""
    question = _expired(person, id)
    text = f"My draft, which is not an answer:\n{forms.read(forms.DraftForm, request)['draft']}"
    key = f"draft:{question.id}:{text}"
    messages.post(question.chat_id, text, by=person, text_format="plain", about=question, key=key)
    return card_response(request, person, question)


def _expired(person: Caller, id: str) -> Elicitation:
    question = queries.elicitation(person, id)
    if question.status != Status.EXPIRED:
        raise Conflict("This question has not expired.")
    return question


@signed_in("POST")
def snooze(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    question = queries.elicitation(person, id)
    answering.snooze(question, forms.read(forms.SnoozeForm, request)["until"], by=person)
    return card_response(request, person, question)
