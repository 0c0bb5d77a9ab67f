"""How an inbox page groups what waits, and which of it the page shows."""

from collections.abc import Callable
from typing import NamedTuple, Self

GROUPINGS = ("session", "agent", "chat", "none")


class Origin(NamedTuple):
    """Where a question comes from."""

    chat: str
    agent: str
    session: str | None
    # `None` is normal.
    priority: str | None


class View(NamedTuple):
    """The parameters of the page's address. A blank filter lets everything through."""

    group: str = GROUPINGS[0]
    session: str = ""
    agent: str = ""
    chat: str = ""

    @classmethod
    def read(cls, parameter: Callable[[str], str | None]) -> Self:
        # No name holds a NUL, and PostgreSQL refuses to look for one.
        group, *filters = ((parameter(name) or "").replace("\x00", "\ufffd") for name in cls._fields)
        return cls(group if group in GROUPINGS else GROUPINGS[0], *filters)

    @classmethod
    def asked_for(cls, parameter: Callable[[str], str | None]) -> Self | None:
        """That of a feed. Only an inbox page's own names a grouping."""
        return cls.read(parameter) if parameter("group") else None

    @property
    def lookups(self) -> dict[str, str]:
        columns = {"session_key": self.session, "agent__name": self.agent, "chat": self.chat}
        return {column: value for column, value in columns.items() if value}

    def shows(self, origin: Origin) -> bool:
        pairs = (self.session, origin.session), (self.agent, origin.agent), (self.chat, origin.chat)
        return all(wanted in ("", value) for wanted, value in pairs)

    def group_of(self, origin: Origin) -> str:
        if origin.priority and self.group != "none":
            # Or a group with one urgent question would put its others ahead of the next urgent one.
            return f"\n{origin.priority}"
        if self.group == "session":
            return session_group(origin.agent, origin.session) if origin.session else ""
        return {"agent": origin.agent, "chat": origin.chat}.get(self.group, "")


def session_group(agent: str, session_id: str) -> str:
    """An agent chooses its sessions' ids, so two agents may use the same one."""
    return f"{agent}/{session_id}"
