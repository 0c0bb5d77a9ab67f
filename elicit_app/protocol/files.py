"""How the clients, the bridge and the MCP tools name files to each other."""

import re

# In the `_meta` of a tool's error: the chat in which the call's paths would have to be uploaded.
UPLOAD_TO = "elicit/upload_to"

_FILE_ID = re.compile(r"file_[0-9a-z]{20,}")
_CARRIED_ID = re.compile(r"(elicit_\w+):([1-9][0-9]{0,5})")


def is_file_id(text: str) -> bool:
    """Strict enough that no likely path passes for one."""
    return bool(_FILE_ID.fullmatch(text.strip()))


def carried_id(question_id: str, place: int) -> str:
    """Stands for one of the data URLs in a question's answer."""
    return f"{question_id}:{place + 1}"


def read_carried_id(text: str) -> tuple[str, int] | None:
    found = _CARRIED_ID.fullmatch(text.strip())
    return (found[1], int(found[2]) - 1) if found else None
