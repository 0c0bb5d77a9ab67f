"""The same surroundings give the same settings as in Python."""

import json
import os

import pytest

from elicit_app.client import ElicitError, settings
from tests.typescript.projects import script

pytestmark = pytest.mark.runs_once

SAVED = json.dumps({"url": "http://saved.test/", "api_key": "saved-key", "chat_id": "saved-chat"})
ALL = {
    "ELICIT_URL": " https://env.test/sub/api/v1/ ",
    "ELICIT_API_KEY": "env-key\n",
    "ELICIT_CHAT_ID": "env-chat",
}
USUAL = ".local/share/elicit"
# Its `fetch` prints the first request and sends nothing. With no chat, that request is for the list of chats.
REPORT = """
const fetch = (url, { headers, body }) => {
  const chat = body ? JSON.parse(body).chat_id : "";
  const server = url.slice(0, url.lastIndexOf("/api/v1/"));
  console.log(JSON.stringify([server, headers.Authorization.slice(7), chat]));
  process.exit();
};
const [url, apiKey, chatId] = JSON.parse(process.argv[1]);
try {
  await new Client({ url, apiKey, chatId, fetch }).create("?");
} catch (error) {
  console.log(JSON.stringify([error.code, error.message]));
}
"""


@pytest.mark.parametrize(
    ("arguments", "environment", "files"),
    [
        ([], {}, {}),
        ([], {}, {USUAL: SAVED}),
        ([], {}, {USUAL: "\ufeff" + SAVED}),
        ([], {}, {USUAL: "[]"}),
        ([], {}, {USUAL: "{"}),
        ([], {"XDG_DATA_HOME": "{home}/xdg"}, {"xdg/elicit": SAVED}),
        ([], {"ELICIT_DATA_DIR": "~/own"}, {"own": SAVED, USUAL: "{"}),
        ([], ALL, {USUAL: "{"}),
        (["http://given.test", "given-key", "given-chat"], ALL, {USUAL: SAVED}),
        (["http://other.test"], {}, {USUAL: SAVED}),
        ([], {"ELICIT_URL": "http://saved.test:81"}, {USUAL: SAVED}),
        ([], {"ELICIT_URL": "http://saved.test/api/v1"}, {USUAL: SAVED}),
        ([], {"ELICIT_API_KEY": "env-key"}, {USUAL: SAVED}),
        ([], {"ELICIT_API_KEY": "env-key"}, {}),
        ([], {"ELICIT_API_KEY": "clé"}, {}),
        *(([url, "key"], {}, {}) for url in ("a.test:80", "http://u@a.test", "http://a.test:0", "http:///a")),
    ],
)
def test_both_clients_agree(bare, tmp_path, monkeypatch, arguments, environment, files):
    for folder, text in files.items():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "client.json").write_text(text)
    environment = {
        name: value.format(home=tmp_path) for name, value in {"HOME": "{home}", **environment}.items()
    }
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", environment)
        try:
            expected = list(settings.resolve(*arguments))
        except ElicitError as error:
            expected = [error.code, error.message]
    assert json.loads(bare.node(*script(REPORT), json.dumps(arguments), settings=environment)) == expected
