"""Acts on each payload from Slack exactly once, in whichever process it reaches."""

import hashlib
import json
import logging
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from elicit_app.core import linking, queries
from elicit_app.core.caller import Caller
from elicit_app.integrations.messengers import acting, buttons, pressing, queueing
from elicit_app.integrations.slack import NAME, accounts, dialogs, drawing, submitting
from elicit_app.integrations.slack.models import SlackBot, SlackMessage, SlackPayload
from elicit_app.integrations.slack.offer import Offer
from elicit_app.models import Elicitation
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Conflict, ElicitError, Forbidden
from elicit_app.runtime import pool

logger = logging.getLogger(__name__)

# Edits and deletions are reported as messages too.
_WRITTEN = (None, "file_share", "thread_broadcast")


class Reply(NamedTuple):
    # What to tell the person.
    said: str = ""
    # A view to open for them.
    dialog: JSONObject | None = None
    # What to acknowledge a submitted dialog with, so that it stays open.
    response: JSONObject | None = None


def consume(bot: SlackBot, payload: JSONObject, received_at: datetime) -> Reply:
    event = payload.get("event", {})
    if event.get("user") == bot.member_id:
        _adopt(event)
        return Reply()
    if not (identity := _identity(payload)):
        return Reply()
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    with transaction.atomic():
        seen, is_new = SlackPayload.objects.get_or_create(pk=digest, defaults={"received_at": received_at})
        if not is_new:
            # Merely to acknowledge it would close the dialog, as if it had counted.
            return Reply(response=submitting.repeated(payload["view"]) if seen.was_refused else None)
        reply = _guarded(bot, payload, received_at)
        if reply.response:
            seen.was_refused = True
            seen.save(update_fields=["was_refused"])
    return reply


def _identity(payload: JSONObject) -> list[object] | None:
    """What stays the same when Slack sends it again. `None` for one that asks nothing of us."""
    match payload:
        case {"type": "block_actions", "actions": [action]}:
            return [payload["user"]["id"], action["action_ts"], action.get("value")]
        case {"type": "view_submission", "view": view}:
            return [view["id"], payload.get("trigger_id"), view["private_metadata"], view["state"]]
        case {"event": {"type": "message", "channel_type": "im", "user": _} as event}:
            is_from_a_person = event.get("subtype") in _WRITTEN and "bot_id" not in event
            return [payload["event_id"]] if is_from_a_person else None
    return None


def _guarded(bot: SlackBot, payload: JSONObject, received_at: datetime) -> Reply:
    try:
        with transaction.atomic():
            return _act(bot, payload, received_at)
    except ElicitError as error:
        said = acting.in_words(error)
    except pool.DATABASE_FAULTS:
        raise
    except Exception:
        logger.exception("A payload from Slack could not be handled.")
        said = "Something went wrong, and nothing was changed. Answer this one in the browser."
    if payload["type"] == "view_submission":
        return Reply(response=submitting.showing(dialogs.alert(said)))
    return Reply(said)


def _act(bot: SlackBot, payload: JSONObject, received_at: datetime) -> Reply:
    account = accounts.behind(bot, payload)
    if event := payload.get("event"):
        return Reply(accounts.hear(bot, account, event.get("text", "")))
    if not (person := linking.person(NAME, account)):
        raise Forbidden(accounts.NOT_LINKED)
    if payload["type"] == "view_submission":
        return Reply(response=submitting.handle(person, payload["view"], received_at))
    return _press(person, account, payload, received_at)


def _press(person: Caller, account: str, payload: JSONObject, pressed_at: datetime) -> Reply:
    if not (press := buttons.read(payload["actions"][0].get("value", ""))):
        raise Conflict(pressing.STALE)
    container = payload["container"]
    place = {"conversation": container["channel_id"], "ts": container["message_ts"]}
    # A forwarded copy is an attachment to a message.
    is_direct = container["type"] == "message" and place["conversation"].startswith("D")
    if not is_direct or SlackMessage.objects.filter(**place).exclude(account=account).exists():
        raise Forbidden("Only the person that this was sent to can answer it, in their own messages.")
    offer = Offer(queries.elicitation(person, press.question_id))
    dialog = None

    def act(shown: SlackMessage) -> str:
        nonlocal dialog
        if press.verb == "comment":
            dialog = dialogs.decline(offer, min(press.revision, shown.revision_read_by(pressed_at)))
        elif press.verb == "form" and offer.has_form:
            dialog = dialogs.form(offer)
        else:
            return pressing.act(person, press, pressed_at, offer, shown)
        return ""

    said = acting.on_message(person, offer, SlackMessage, {**place, "account": account}, act)
    return Reply(said, dialog)


def _adopt(message: JSONObject) -> None:
    """Slack reports the bot's own messages, and so any that a killed server posted and never recorded."""
    stamp = drawing.stamp_on(message)
    place = {"conversation": message.get("channel"), "ts": message.get("ts")}
    if not stamp or SlackMessage.objects.filter(**place).exists():
        return
    question = Elicitation.objects.filter(pk=stamp.question_id).first()
    if question and accounts.of(stamp.user_id) == stamp.account:
        theirs = {"user_id": stamp.user_id, "account": stamp.account, "revision": stamp.revision}
        queueing.record_sent(SlackMessage(elicitation=question, **theirs, **place), stamp.revision)
