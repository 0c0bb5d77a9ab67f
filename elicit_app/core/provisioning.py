"""Set up a person, an agent and a chat in one step."""

from collections.abc import Callable, Sequence

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import transaction

from elicit_app.core import agents, chats, keys, names, people, sign_in
from elicit_app.core.caller import Caller
from elicit_app.models import Agent, Chat
from elicit_app.protocol.errors import Invalid

COMMAND = Caller("provision", "command")
OWNER = "owner"


@transaction.atomic
def provision(
    user_name: str,
    agent_name: str,
    *,
    chat_id: str = "",
    title: str = "",
    staff: bool = False,
    password: str = "",
    groups: Sequence[str] = (),
) -> tuple[User, Agent, Chat]:
    """Create what is missing, grant the agent the person, and put both in the chat."""
    user = User.objects.filter(username=user_name).first() or User(username=user_name)
    agent = Agent.objects.filter(name=agent_name).first() or Agent(name=agent_name)
    if password:
        sign_in.require_passwords()
    if password or not user.pk:
        user.set_password(password or None)
    if staff:
        user.is_staff = user.is_superuser = True
    if agent.owner_id not in (None, user.pk):
        raise Invalid.field("--agent", f"That is {agent.owner}'s own agent, and they hold its key.")
    for flag, row in (("--user", user), ("--agent", agent)):
        if row.pk is None and (fault := names.fault(type(row), str(row))):
            raise Invalid.field(flag, fault)
        try:
            row.full_clean()
        except ValidationError as error:
            raise Invalid.field(flag, " ".join(error.messages)) from None
        row.save()
    if password:
        keys.access_changed(by=COMMAND, user_id=user.pk)
    agents.grant_person(user, to=[agent])
    if groups:
        people.join(user, [_group(name) for name in groups], by=COMMAND)
    if not chat_id:
        return user, agent, chats.create(title or agent.name, [user, agent], by=COMMAND)[0]
    chat = Chat.objects.filter(pk=chat_id).first()
    if chat is None:
        raise Invalid.field("--chat", f"There is no chat {chat_id!r}.")
    chats.add_member(chat, user, by=COMMAND)
    chats.add_member(chat, agent, by=COMMAND)
    return user, agent, chat


def _group(name: str) -> Group:
    name = name.strip().removeprefix("@")
    try:
        Group(name=name).clean_fields()
    except ValidationError as error:
        raise Invalid.field("--group", " ".join(error.messages)) from None
    if known := names.taken(Group).get(names.folded(name)):
        return Group.objects.get(pk=known)
    if fault := names.fault(Group, name):
        raise Invalid.field("--group", fault)
    return people.add_group(name)


@transaction.atomic
def provision_with_keys(
    user_name: str, agent_name: str, *, chat_id: str, staff: bool, password: str, groups: Sequence[str] = ()
) -> dict[str, str]:
    """Provision, and give the person and the agent a new key each: all of that, or none of it."""
    user, agent, chat = provision(
        user_name, agent_name, chat_id=chat_id, staff=staff, password=password, groups=groups
    )
    return {
        "user": user.username,
        "user_key": keys.issue(user, "provision"),
        "agent_key": keys.issue(agent, "provision"),
        "chat_id": chat.id,
    }


@transaction.atomic
def first_run(keep: Callable[[dict[str, str]], None]) -> None:
    """Give an empty installation an owner, an agent and a chat.

    `keep` gets the agent's `api_key` and `chat_id`. If it fails nothing is stored, so the next start retries.
    """
    if not User.objects.exists():
        _, agent, chat = provision(OWNER, "assistant", title="General", staff=True)
        keep({"api_key": keys.issue(agent, "first run"), "chat_id": chat.id})
