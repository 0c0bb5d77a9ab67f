"""Where files are kept. See docs/files.md."""

from pathlib import Path
from typing import Any


def for_files(data_dir: Path) -> dict[str, Any]:
    return {"BACKEND": "elicit_app.storage.folder.FolderStorage", "OPTIONS": {"location": data_dir / "files"}}
