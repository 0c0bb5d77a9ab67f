"""The folder that holds an installation's database, secret and saved client settings."""

import os
from contextlib import suppress
from pathlib import Path


def data_dir() -> Path:
    if chosen := os.environ.get("ELICIT_DATA_DIR"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("elicit", appauthor=False)


def client_file() -> Path:
    """JSON with the `url`, `api_key` and `chat_id` that the first run made."""
    return data_dir() / "client.json"


def write_private(path: Path, text: str, *, replace: bool) -> None:
    """Write a file that only its owner can read. Others see all of it or none of it."""
    # Imported late: the client reads this folder on every command, and never writes to it.
    import tempfile

    # Not named after the process: containers that share a volume are all PID 1.
    handle, draft = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        with open(handle, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        with suppress(FileExistsError):
            (os.replace if replace else os.link)(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
