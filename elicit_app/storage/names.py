"""A file's name, as it is shown and saved."""

import re
import unicodedata
from pathlib import PurePosixPath

# What most disks allow.
_MOST_BYTES = 255
# Controls, halves of characters, and the marks that would let "gpj.exe" read as "exe.jpg".
_UNSEEN = re.compile(
    r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]"
)


def clean(given: str) -> str:
    """Without any folders, and short enough to save. A long name keeps its extension."""
    last_part = re.split(r"[/\\]", given)[-1]
    name = unicodedata.normalize("NFC", _UNSEEN.sub("", last_part)).strip()
    if not name.strip("."):
        return "file"
    if len(name.encode()) <= _MOST_BYTES:
        return name
    ending = "…" + PurePosixPath(name).suffix[:16]
    return name.encode()[: _MOST_BYTES - len(ending.encode())].decode(errors="ignore") + ending
