"""A person's Telegram account. Its id is their contact's address, and the id of their chat with the bot."""

from elicit_app.core import linking, outbox
from elicit_app.core.caller import Caller
from elicit_app.integrations import wording
from elicit_app.integrations.messengers import queueing
from elicit_app.integrations.telegram import NAME
from elicit_app.models import Contact
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Conflict


def link(code: str, account: JSONObject) -> None:
    """Inside a transaction. Tells the person, and sends them the newest of what already waits."""
    name = f"@{account['username']}" if account.get("username") else account.get("first_name", "")
    try:
        contact = linking.link(NAME, code, address=str(account["id"]), label=wording.line(name, 100))
    except linking.AlreadyLinked as error:
        raise Conflict(f"{error.message} To change that, send /unlink first.") from None
    greeting = f"Linked. Questions for {contact.user} will come here. Send /help to see how to answer."
    outbox.add([queueing.note(NAME, contact.user_id, greeting)])
    linking.catch_up(contact)


def unlink(account_id: int) -> None:
    linking.unlink(NAME, str(account_id))


def person(account_id: int) -> Caller | None:
    return linking.person(NAME, str(account_id))


def chat_of(user_id: int | None) -> int | None:
    contact = Contact.objects.filter(user=user_id or 0, user__is_active=True, channel=NAME).first()
    return int(contact.address) if contact else None
