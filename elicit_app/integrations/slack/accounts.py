"""A person's Slack account. Its address is the workspace's id and their own, such as `T012:U345`."""

import re

from elicit_app.core import linking, outbox
from elicit_app.integrations import wording
from elicit_app.integrations.messengers import queueing
from elicit_app.integrations.slack import NAME
from elicit_app.integrations.slack.models import SlackBot
from elicit_app.models import Contact
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Conflict, Forbidden

NOT_LINKED = (
    "This account is not linked. Choose Link Slack in Elicit’s Settings, and send its code by itself."
)
_HELP = (
    "Nothing was sent: Slack rewrites what is typed here, so it is never taken as an answer. "
    "Use the buttons under a question, or open it in Elicit. Send “unlink” to get no more of them."
)
# Only the formatting that a paste can bring may surround it, so that nobody sends one unawares.
_CODE = re.compile(r"[\W_]*(?:link[\W_]+)?([0-9a-f]{24})[\W_]*", re.IGNORECASE)


def behind(bot: SlackBot, payload: JSONObject) -> str:
    """The account that wrote a message, pressed a button or submitted a dialog."""
    # `home` is their own workspace, which differs for a visitor.
    if event := payload.get("event"):
        member, home = event["user"], event.get("team")
        workspace, enterprise = payload.get("team_id"), payload.get("enterprise_id")
    else:
        member, home = payload["user"]["id"], payload["user"].get("team_id")
        workspace, enterprise = ((payload.get(name) or {}).get("id") for name in ("team", "enterprise"))
    # On Enterprise Grid a member has one id, and each payload may name another of their workspaces.
    if enterprise and enterprise == bot.enterprise_id:
        return f"{bot.workspace_id}:{member}"
    if workspace != bot.workspace_id:
        raise Forbidden("This server’s Slack app belongs to another workspace.")
    return f"{home or workspace}:{member}"


def member_id(account: str) -> str:
    return account.partition(":")[2]


def of(user_id: int | None) -> str | None:
    contact = Contact.objects.filter(user=user_id or 0, user__is_active=True, channel=NAME).first()
    return contact.address if contact else None


def hear(bot: SlackBot, account: str, text: str) -> str:
    """Act on what someone wrote to the bot, inside a transaction. Gives the reply, if one is due at once."""
    if code := _CODE.fullmatch(text):
        _link(bot, account, code[1])
        return ""
    if not linking.person(NAME, account):
        return NOT_LINKED
    if text.strip(' `“”".').lower() != "unlink":
        return _HELP
    linking.unlink(NAME, account)
    return "Unlinked. No more questions will come here."


def _link(bot: SlackBot, account: str, code: str) -> None:
    """Tells the person, and sends them the newest of what already waits."""
    # Their name would take a scope that reads the whole directory.
    label = f"member {member_id(account)} of {wording.line(bot.workspace, 100)}"
    try:
        contact = linking.link(NAME, code, address=account, label=label)
    except linking.AlreadyLinked as error:
        raise Conflict(f"{error.message} To change that, send “unlink” first.") from None
    greeting = (
        f"Linked. Questions for {contact.user} will come here, and you will answer as {contact.user}. "
        "If that is not you, send “unlink”."
    )
    outbox.add([queueing.note(NAME, contact.user_id, greeting)])
    linking.catch_up(contact)
