"""A question's message and buttons, drawn from what is stored."""

import html
import re
from collections.abc import Iterable

from django.conf import settings

from elicit_app.cards.outcomes import via
from elicit_app.integrations import wording
from elicit_app.integrations.telegram import api, markup
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import MAX_LABEL, Offer, fits
from elicit_app.models import Elicitation, Message
from elicit_app.protocol import Action, JSONObject, Status
from elicit_app.schema import summary
from elicit_app.schema.controls import text_of

# A button's label, and what it does: a verb, and perhaps a number.
Button = tuple[str, str]

_ASKS, _WARNS, PROMPTS = "❓", "🚨", "✍"
_OWN_MESSAGE = re.compile(rf"[{_ASKS}{_WARNS}{PROMPTS}].*/questions/(\w+)", re.DOTALL)
_DECLINE, _CANCEL = ("Decline", "decline"), ("Cancel", "cancel")


def card(offer: Offer, shown: TelegramMessage) -> JSONObject:
    question = offer.question
    mark = _WARNS if question.danger else _ASKS
    heading = f"{mark} <b>{markup.line(question.agent.name, 60)}</b> asks"
    if question.chat.title != question.agent.name:
        heading += f" in {markup.line(question.chat.title, 60)}"
    for origin in filter(None, (question.tool_name, offer.form.hints.get("source"))):
        heading += f" · {markup.line(origin, 40)}"
    if question.danger:
        heading += "\n<b>DANGER: this may not be reversible.</b>"
    footer, rows = _open(offer, shown) if question.is_pending else (_outcome(offer), [])
    buttons = [
        [{"text": label, "callback_data": f"{question.id} {action}"} for label, action in row] for row in rows
    ]
    text = "\n\n".join([heading, offer.body, f"{footer}\n{_link(question)}".strip()])
    return message(text, reply_markup={"inline_keyboard": buttons})


def prompt(offer: Offer) -> JSONObject:
    """A message of its own, since Telegram cannot edit one that forces a reply."""
    assert offer.field
    text = f"{PROMPTS} Your answer to: {markup.line(offer.question.message, 100)}\n{_link(offer.question)}"
    placeholder = wording.line(offer.field.label, 64) or "Answer"
    reply_markup = {"force_reply": True, "input_field_placeholder": placeholder}
    return message(text, reply_markup=reply_markup, disable_notification=True)


def remark(question: Elicitation, said: Message, card: TelegramMessage) -> JSONObject:
    """What the agent wrote on a card. It is no card itself, so a reply to it answers nothing."""
    body = markup.rich(said.text, said.text_format) if len(said.text) <= 4 * api.MAX_TEXT else ""
    if not (body and fits(body)):
        body = f"{markup.line(said.text, 300)}\n<i>Open the question to read all of it.</i>"
    text = f"💬 <b>{markup.line(said.author, 60)}</b> wrote:\n\n{body}\n\n{_link(question)}"
    quoted = {"message_id": card.message_id, "allow_sending_without_reply": True}
    return message(text, reply_parameters=quoted)


def message(text: str, **extra: object) -> JSONObject:
    # A preview would have Telegram fetch links that an agent wrote.
    return {"text": text, "parse_mode": "HTML", "link_preview_options": {"is_disabled": True}, **extra}


def question_in(text: str) -> str | None:
    """The question that a card or a prompt is about. Each ends with its link."""
    found = _OWN_MESSAGE.fullmatch(text)
    return found[1] if found else None


def mask(places: Iterable[int]) -> int:
    return sum(1 << place for place in places)


def _link(question: Elicitation) -> str:
    # Not a button: Telegram refuses one that leads to a local address.
    return html.escape(settings.ELICIT_PUBLIC_URL + question.get_absolute_url())


def _open(offer: Offer, shown: TelegramMessage) -> tuple[str, list[list[Button]]]:
    question = offer.question
    notes = [f"Expires {question.expires_at:%d %b, %H:%M:%S} UTC."] if question.expires_at else []
    if question.quorum > 1:
        notes.append(f"It needs {question.quorum} approvals.")
        if question.participants.filter(user=shown.user_id, vote=Action.ACCEPT).exists():
            return " ".join([*notes, "<b>Yours is counted.</b>"]), [[_DECLINE]]
    hint, rows = _controls(offer, shown)
    if offer.two_step and rows:
        # Both steps have the same grid, and the approving button has a row of its own, which is locked
        # in the first. So a doubled or late tap on any other button cannot land on it.
        hint, last = _last_step(offer, shown) if shown.is_armed else (hint, (f"🔒 {_verb(offer)}", "locked"))
        rows.append([last])
    return " ".join([*notes, hint]).strip(), rows


def _controls(offer: Offer, shown: TelegramMessage) -> tuple[str, list[list[Button]]]:
    refusals = [_DECLINE, _CANCEL]
    go = (
        "I understand" if offer.two_step else "Confirm",
        f"{'arm' if offer.two_step else 'go'} {mask(shown.picks)}",
    )
    if shown.is_armed:
        go = ("Back", "back")
    match offer.kind:
        case "link":
            return "<i>This one cannot be shown whole here. Open it to answer:</i>", []
        case "confirm":
            return "", [[go], refusals]
        case "typed":
            default = [[("Use the default", "go 0")]] if offer.field and text_of(offer.field) else []
            return "<i>Reply with your answer.</i>", [*default, refusals]
        case "multi":
            toggles = [
                (f"✅ {_label(offer, place)}", f"off {place}")
                if place in shown.picks
                else (f"⬜ {_label(offer, place)}", f"on {place}")
                for place in offer.labels
            ]
            return "<i>Tick all that apply.</i>", [*_rows(toggles), [go], refusals]
    picks = [(_label(offer, place), f"pick {place}") for place in offer.labels]
    hint = "<i>Or reply to this message with your own answer.</i>" if offer.own_words else ""
    return hint, [*_rows(picks), refusals]


def _last_step(offer: Offer, shown: TelegramMessage) -> tuple[str, Button]:
    hint = "<b>Last step. This is your approval.</b>"
    if offer.labels:
        chosen = ", ".join(f"{offer.marker(place)} {offer.labels[place]}" for place in shown.picks)
        hint += f"\nYou chose {markup.line(chosen or 'nothing', 300)}"
    return hint, (("🚨 " if offer.question.danger else "") + _verb(offer), f"go {mask(shown.picks)}")


def _verb(offer: Offer) -> str:
    return "Run" if offer.is_command else "Confirm"


def _label(offer: Offer, place: int) -> str:
    label = offer.labels[place]
    short = wording.line(label, MAX_LABEL)
    # Labels that are cut short could look alike.
    return short if short == label else f"{offer.marker(place)} {short}"


def _rows(buttons: list[Button]) -> list[list[Button]]:
    width = 2 if all(len(label) <= 16 for label, _ in buttons) else 1
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]


def _outcome(offer: Offer) -> str:
    question = offer.question
    by = f"by {markup.line(question.closed_by, 60)}"
    if question.status == Status.EXPIRED:
        return "⌛ <b>Expired.</b> Nothing was decided."
    if question.replaced_by:
        return "🔁 <b>Replaced</b> by a revised question."
    if question.responded_by_id:
        accepted = "✅ <b>Answered</b>" if question.content else "✅ <b>Confirmed</b>"
        verbs: dict[str, str] = {Status.ACCEPTED: accepted, Status.DECLINED: "⛔ <b>Declined</b>"}
        lines = [f"{verbs.get(question.status, '✖ <b>Cancelled</b>')} {by} {via(question.channel)}".strip()]
    else:
        lines = [f"✖ <b>Withdrawn</b> {by}"]
    if question.content:
        answers = summary.summarize(offer.form, question.content)
        said = [one.text if len(answers) == 1 else f"{one.label}: {one.text}" for one in answers]
        lines.append(markup.line("; ".join(said), 220))
    if question.comment:
        lines.append(f"<i>{markup.line(question.comment, 120)}</i>")
    return "\n".join(lines)
