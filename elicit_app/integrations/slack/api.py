"""Calls to Slack's Web API, with its errors sorted by what can be done about them."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING, Any

from django.conf import settings

from elicit_app.delivery.outcomes import ChannelDown, ContactRefused, Failed
from elicit_app.protocol import JSONObject

if TYPE_CHECKING:
    from elicit_app.integrations.slack.sdk import Receive, Socket

_BAD_TOKEN = {"not_authed", "invalid_auth", "account_inactive", "token_revoked", "token_expired"}
_WRONG_TOKEN = {"not_allowed_token_type", "missing_scope"}
_BARRED_APP = {
    *("messages_tab_disabled", "no_permission", "access_denied", "accesslimited"),
    *("ekm_access_denied", "team_access_not_granted", "org_login_required"),
}
_BAD_CONTACT = {
    *("channel_not_found", "user_not_found", "user_disabled", "cannot_dm_bot"),
    *("is_archived", "not_in_channel", "restricted_action"),
}
_BAD_BLOCKS = {"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long"}
_NO_MESSAGE = {"message_not_found", "cant_update_message", "edit_window_closed"}


class BlocksRefused(Failed):
    """Slack will not show this. Not all of its limits are documented."""


class NothingToEdit(Failed):
    """The message was deleted, or can no longer be changed."""


async def call(method: str, **parameters: Any) -> JSONObject:
    return await _call(method, "ELICIT_SLACK_BOT_TOKEN", parameters)


async def new_socket(receive: "Receive") -> "Socket":
    """It has yet to be opened."""
    url = (await _call("apps.connections.open", "ELICIT_SLACK_APP_TOKEN", {}))["url"]
    socket: Socket = (await _sdk()).Socket(url, receive)
    return socket


async def _call(method: str, token_name: str, parameters: JSONObject) -> JSONObject:
    reply: JSONObject = await (await _sdk()).post(method, getattr(settings, token_name), parameters)
    if not reply["ok"]:
        raise _failure(method, str(reply.get("error")), token_name)
    return reply


async def _sdk() -> Any:
    # On a thread, since the first import would stall the event loop.
    return await asyncio.to_thread(import_module, "elicit_app.integrations.slack.sdk")


def _failure(method: str, code: str, token_name: str) -> Failed:
    reason = f"Slack refused {method}: {code}."
    if code in _BAD_TOKEN:
        return ChannelDown(reason, advice=f"Put a current token in {token_name}, and restart.")
    if code in _WRONG_TOKEN:
        scopes = "A bot token needs chat:write and im:history, and an app-level token connections:write."
        return ChannelDown(reason, advice=f"Check {token_name}. {scopes}")
    if code in _BARRED_APP:
        return ChannelDown(reason, advice="Check that the app has its manifest, and the workspace allows it.")
    if code in _BAD_CONTACT:
        advice = "If your Slack account or workspace has changed, unlink Slack and link it again."
        return ContactRefused(f"Slack cannot message your account: {code}.", advice=advice)
    if code in _BAD_BLOCKS:
        return BlocksRefused(reason, final=True)
    if code in _NO_MESSAGE:
        return NothingToEdit(reason, final=True)
    return Failed(reason)
