"""Which server, key and chat to use: arguments, then the environment, then what the first run saved."""

import json
import os
from typing import NamedTuple

from elicit_app import datadir
from elicit_app.client.transport import is_web
from elicit_app.protocol.errors import Invalid, Unauthenticated

DEFAULT_URL = "http://127.0.0.1:8000"


class Settings(NamedTuple):
    url: str
    api_key: str
    chat_id: str

    def __repr__(self) -> str:
        return f"Settings(url={self.url!r}, chat_id={self.chat_id!r})"


def resolve(url: str | None = None, api_key: str | None = None, chat_id: str | None = None) -> Settings:
    url = (url or variable("ELICIT_URL")).strip()
    api_key = (api_key or variable("ELICIT_API_KEY")).strip()
    chat_id = (chat_id or variable("ELICIT_CHAT_ID")).strip()
    saved = {} if url and api_key and chat_id else _saved()
    url = _base_url(url or saved.get("url") or DEFAULT_URL)
    # The saved key goes only to the server that issued it, and the saved chat only with that key.
    if not api_key and url == saved.get("url", "").rstrip("/"):
        api_key = saved.get("api_key", "")
    if not api_key:
        raise Unauthenticated(
            f"There is no key for {url}. Set ELICIT_API_KEY: the key saved here is only for {saved['url']}."
            if "url" in saved
            else "There is no key. Set ELICIT_URL and ELICIT_API_KEY, or start a server with `elicit serve`."
        )
    if not (api_key.isascii() and api_key.isprintable()):
        raise Unauthenticated("The key holds characters that no key has. Copy it again.")
    if not chat_id and api_key == saved.get("api_key"):
        chat_id = saved.get("chat_id", "")
    return Settings(url, api_key, chat_id)


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def attune_keyboard_mode() -> bool:
    chosen = variable("ATTUNE_FORMS_KEYBOARD_MODE") or variable("ATTUNE_KEYBOARD_MODE")
    return chosen.lower() in ("1", "true", "yes", "on")


def _saved() -> dict[str, str]:
    path = datadir.client_file()
    try:
        return {
            name: value for name, value in json.loads(path.read_bytes()).items() if isinstance(value, str)
        }
    except OSError:
        return {}
    except (ValueError, AttributeError):
        raise Invalid.field(str(path), "This is not a JSON object. Mend it or delete it.") from None


def _base_url(url: str) -> str:
    if is_web(url) and url.isascii() and url.isprintable() and not set(url) & set(" ?#@"):
        return url.rstrip("/").removesuffix("/api/v1")
    raise Invalid.field("ELICIT_URL", f"Must be the server's http or https address, such as {DEFAULT_URL}.")
