"""A person's Slack account. Its address is the workspace's id and their own, such as `T012:U345`."""

import re

from elicit_app.core import linking, outbox
from elicit_app.integrations import wording
from elicit_app.integrations.messengers import queueing
from elicit_app.integrations.slack import NAME
from elicit_app.integrations.slack.models import SlackBot
from elicit_app.models import Contact
from elicit_app.protocol.errors import Conflict

NOT_LINKED = "This account is not linked. Open Settings in Elicit, and choose Link Slack."
_HELP = (
    "Nothing was sent: Slack rewrites what is typed here, so it is never taken as an answer. "
    "Use the buttons under a question, or open it in Elicit. Send “unlink” to get no more of them."
)
# Anywhere in the message, since a paste can bring formatting with it.
_CODE = re.compile(r"(?<![0-9a-z])[0-9a-f]{24}(?![0-9a-z])", re.IGNORECASE)


def address(workspace_id: str, member_id: str) -> str:
    return f"{workspace_id}:{member_id}"


def member_id(account: str) -> str:
    return account.partition(":")[2]


def of(user_id: int | None) -> str | None:
    contact = Contact.objects.filter(user=user_id or 0, user__is_active=True, channel=NAME).first()
    return contact.address if contact else None


def hear(bot: SlackBot, account: str, text: str) -> str:
    """Act on what someone wrote to the bot, inside a transaction. Gives the reply, if one is due at once."""
    if code := _CODE.search(text):
        _link(bot, account, code[0])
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
    outbox.add(
        [queueing.note(NAME, contact.user_id, f"Linked. Questions for {contact.user} will come here.")]
    )
    linking.catch_up(contact)
