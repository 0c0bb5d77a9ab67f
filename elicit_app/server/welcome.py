"""The first run: an owner, an agent and a chat, and what to do next."""

import json
import logging
import os
import shlex
import shutil
import sys
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from elicit_app import datadir, logs
from elicit_app.core import provisioning, sign_in
from elicit_app.core.provisioning import OWNER


def set_up(url: str) -> None:
    """Provision an empty installation, and point the saved client settings at this server."""

    def save(client: dict[str, str]) -> None:
        datadir.write_private(datadir.client_file(), json.dumps({**client, "url": url}), replace=True)

    if saved := saved_client():
        save(saved)
    provisioning.first_run(keep=save)


def saved_client() -> dict[str, str]:
    try:
        return dict(json.loads(datadir.client_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def banner() -> str:
    lines = [f"Elicit is running at {settings.ELICIT_PUBLIC_URL}", f"Its data is in {settings.DATA_DIR}", ""]
    command = _command()
    if owner := User.objects.filter(username=OWNER, last_login=None, is_active=True).first():
        lines += ["Sign in with this one-time link:", "", f"  {sign_in.link(owner)}", ""]
    elif User.objects.filter(username=OWNER).exists():
        lines += ["For a new sign-in link, run:", "", f"  {command} manage signin_link {OWNER}", ""]
    if saved_client():
        question = '"Which region should I deploy to?" --option EU --option US'
        lines += [
            "Then ask yourself a question from a second terminal:",
            "",
            f"  {command} ask {question}",
            "",
        ]
    return "\n".join([*lines, "Ctrl-C stops the server."])


def log_line() -> str:
    """In place of the banner where output is collected: a sign-in link must not be."""
    message = f"Elicit is running at {settings.ELICIT_PUBLIC_URL}. `manage signin_link` prints a way in."
    record = logging.LogRecord("elicit_app.server", logging.INFO, "", 0, message, None, None)
    return logs.Formatter(as_json=True, exception_text=False).format(record)


def _command() -> str:
    """How to run this installation's `elicit` from a fresh shell."""
    variables = {"ELICIT_DATA_DIR": str(settings.DATA_DIR)} if os.environ.get("ELICIT_DATA_DIR") else {}
    if script := shutil.which("elicit", path=Path(sys.executable).parent):
        words = [script]
    else:
        variables["PYTHONPATH"] = str(Path(__file__).resolve().parents[2])
        words = [sys.executable, "-m", "elicit_app"]
    return " ".join(
        [*(f"{name}={shlex.quote(value)}" for name, value in variables.items()), shlex.join(words)]
    )
