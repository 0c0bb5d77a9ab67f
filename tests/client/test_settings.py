import json

import pytest

from elicit_app import datadir
from elicit_app.client.settings import Settings, resolve
from elicit_app.errors import Invalid, Unauthenticated

pytestmark = pytest.mark.runs_once

HOME = "http://127.0.0.1:8123"


@pytest.fixture(autouse=True)
def first_run(no_outside_settings):
    datadir.client_file().write_text(json.dumps({"url": HOME, "api_key": "saved", "chat_id": "general"}))


@pytest.mark.parametrize(
    ("environment", "found"),
    [
        ({}, (HOME, "saved", "general")),
        ({"ELICIT_URL": f" {HOME}/api/v1/\n"}, (HOME, "saved", "general")),
        ({"ELICIT_CHAT_ID": "other"}, (HOME, "saved", "other")),
        ({"ELICIT_API_KEY": "mine\r\n"}, (HOME, "mine", "")),
        ({"ELICIT_USER_KEY": "personal"}, (HOME, "saved", "general")),
    ],
)
def test_the_saved_chat_goes_only_with_the_saved_key(monkeypatch, environment, found):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert resolve() == Settings(*found)
    assert found[1] not in repr(resolve())


@pytest.mark.parametrize("url", ["http://127.0.0.1:8124", "https://127.0.0.1:8123", f"{HOME}/other"])
def test_the_saved_key_goes_to_no_other_server(monkeypatch, url):
    monkeypatch.setenv("ELICIT_URL", url)
    with pytest.raises(Unauthenticated, match="Set ELICIT_API_KEY"):
        resolve()


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://host", "http://", "http://host:x", "http://a b"])
def test_a_bad_address_is_named(url):
    with pytest.raises(Invalid, match="ELICIT_URL"):
        resolve(url, "key")


def test_a_broken_or_missing_file_is_explained():
    datadir.client_file().write_text("[")
    with pytest.raises(Invalid, match=r"client\.json"):
        resolve()
    datadir.client_file().unlink()
    with pytest.raises(Unauthenticated, match="elicit serve"):
        resolve()
