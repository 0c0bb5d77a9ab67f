"""Set up a person, an agent and a chat in one step."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from elicit_app.core import chats, keys
from elicit_app.core.caller import Caller
from elicit_app.models import Agent, Chat
from elicit_app.protocol.errors import Invalid

COMMAND = Caller("provision", "command")


@transaction.atomic
def provision(
    user_name: str,
    agent_name: str,
    *,
    chat_id: str = "",
    title: str = "",
    staff: bool = False,
    password: str = "",
) -> tuple[User, Agent, Chat]:
    """Create what is missing, grant the agent the person, and put both in the chat."""
    user = User.objects.filter(username=user_name).first() or User(username=user_name)
    agent = Agent.objects.filter(name=agent_name).first() or Agent(name=agent_name)
    if password or not user.pk:
        user.set_password(password or None)
    if staff:
        user.is_staff = user.is_superuser = True
    for flag, row in (("--user", user), ("--agent", agent)):
        try:
            row.full_clean()
        except ValidationError as error:
            raise Invalid.field(flag, " ".join(error.messages)) from None
        row.save()
    if password:
        keys.access_changed(by=COMMAND, user_id=user.pk)
    agent.people.add(user)
    if not chat_id:
        return user, agent, chats.create(title or agent.name, [user, agent], by=COMMAND)[0]
    chat = Chat.objects.filter(pk=chat_id).first()
    if chat is None:
        raise Invalid.field("--chat", f"There is no chat {chat_id!r}.")
    chats.add_member(chat, user, by=COMMAND)
    chats.add_member(chat, agent, by=COMMAND)
    return user, agent, chat
