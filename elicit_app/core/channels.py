"""What a channel is, and which are plugged in. The channels themselves are in `integrations/`."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.forms import Form

from elicit_app.core.caller import Caller
from elicit_app.models import Contact, Delivery, Elicitation, Message
from elicit_app.protocol.records import ElicitationRecord

# One round of some lasting work, sleep included.
Job = Callable[[], Awaitable[None]]


class Digest(NamedTuple):
    """How a channel sends all of a contact's notices as one."""

    # The least wait for the rest of a burst, whatever delay the person chose.
    gather_seconds: int
    # After one is sent, the next waits for this long.
    rest_seconds: int


class Channel(ABC):
    # Stored in contacts, deliveries and answers, so it never changes. At most 20 characters.
    name: str
    title: str
    # Whether people have contacts on it, and so are sent notices.
    reaches_people = True
    digest: Digest | None = None
    # Whether it can reach a newcomer, by `invitation`.
    sends_invitations = False
    # How many sends one process makes at a time to one receiver.
    at_once = 4
    # A template for the head of every page outside the admin.
    head_template = ""

    @abstractmethod
    def is_configured(self) -> bool:
        """Asked at every ask and answer, so it reads only settings."""

    @abstractmethod
    async def send(self, batch: list[Delivery]) -> None:
        """Send one delivery, or one digest of notices. Raises one of `delivery.outcomes`."""

    async def can_send(self) -> bool:
        """Try the service without sending anything. Asked each minute after `send` raised `ChannelDown`."""
        return False

    def on_ask(self, question: Elicitation, record: ElicitationRecord) -> Iterable[Delivery]:
        """What to queue for a new pending question, besides the notices that people get."""
        return ()

    def on_stranded(self, questions: Sequence[Elicitation]) -> Iterable[Delivery]:
        """What to queue when too few people are left to answer these."""
        return ()

    def receiver_of(self, contact: Contact) -> str:
        """The server that takes what goes to this contact, where a person has several contacts.

        Each then has a lane of its own, so that none waits for another.
        """
        return ""

    def on_change(self, question: Elicitation, posted: Message | None) -> Iterable[Delivery]:
        """What to queue when a card's placeholder, thread or votes change. `posted` is a new message."""
        return ()

    def on_changes(self, questions: Sequence[Elicitation]) -> Iterable[Delivery]:
        """The same for a batch. A change of groups can touch thousands, while it has their chats locked."""
        return [delivery for question in questions for delivery in self.on_change(question, None)]

    def on_close(self, question: Elicitation, record: ElicitationRecord) -> Iterable[Delivery]:
        """What to queue when a question closes."""
        return ()

    def retractions(self, question: Elicitation) -> Iterable[Delivery]:
        """The same, but asked only if the question has had notices. So other answers cost no query."""
        return ()

    def on_overtaken(self, question: Elicitation, record: ElicitationRecord) -> Iterable[Delivery]:
        """What to queue when a closed call turns out to have run. By default, its outcome goes out anew."""
        return self.on_close(question, record)

    def on_sign_out(self, session_key: str) -> None:
        """A person is signing this browser out."""
        return

    def jobs(self) -> Iterable[Job]:
        """What every server process repeats, such as fetching answers."""
        return ()

    def invitation(self, person: User, inviter: str, until: int) -> Delivery | None:
        """What to queue to bring a newcomer their link, if it can reach them."""
        return None

    def known_address(self, person: User) -> str:
        """Where it could reach a newcomer with no setting up. Their invitation offers to."""
        return ""

    def settings_form(self, person: Caller, data: Any) -> Form | None:
        """Its section of the settings page: a `chat.notification_settings.ChannelForm`."""
        return None


_registered: dict[str, Channel] = {}


def register(channel: Channel) -> None:
    if _registered.setdefault(channel.name, channel) is not channel:
        raise ValueError(f"Two channels are named {channel.name!r}.")


def registered() -> list[Channel]:
    return list(_registered.values())


def configured() -> list[Channel]:
    return [channel for channel in _registered.values() if channel.is_configured()]


def reaching_people() -> dict[str, Channel]:
    """Those that send notices on this server, by name."""
    return {channel.name: channel for channel in configured() if channel.reaches_people}


def named(name: str) -> Channel | None:
    return _registered.get(name)
