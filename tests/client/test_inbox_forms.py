"""`elicit inbox`: conditions, tuples and secrets."""

import pytest

from tests.client.test_inbox import inbox  # noqa: F401
from tests.client.test_terminal import ENTER, terminal  # noqa: F401
from tests.support.conditional import BACKUP, NARROWED, TEXT, VIA, ZONE
from tests.support.server import eventually
from tests.support.world import form

pytestmark = pytest.mark.runs_once

# ruff: noqa: F811


def test_only_what_applies_is_asked(inbox, world):
    pair = form(["at"], at={"prefixItems": [{"type": "integer"}, TEXT], "minItems": 2})
    cases = [
        (VIA, ["none"], {"via": "none"}),
        (VIA, ["mail", "ada", "confirm"], {"via": "mail", "to": "ada"}),
        (ZONE, ["gcp", "a1", "2", "confirm"], {"cloud": "gcp", "zone": "g2"}),
        (BACKUP, ["2"], {"backup": False}),
        (form(["job"], job=BACKUP), ["y", "", "confirm"], {"job": {"backup": True, "keep_days": 30}}),
        (NARROWED, ["Large", "y", "Small", "confirm"], {"size": "s", "air": True}),
        (pair, ["4", "east", "confirm"], {"at": [4, "east"]}),
    ]
    questions = [world.ask(schema=schema) for schema, _, _ in cases]
    shown = inbox(*(line for _, lines, _ in cases for line in lines))
    assert [world.get(question)["content"] for question in questions] == [answer for _, _, answer in cases]
    assert "Keep days (only with some answers" in shown


def test_a_secret_is_never_echoed(terminal, world):
    secret = {**TEXT, "format": "password", "default": "old-s3cret"}
    question = world.ask(schema=form(["pin"], pin=secret, why=TEXT))
    screen = terminal("inbox")
    seen = []
    for title, keys in (("Pin", "-new"), ("Why", "rotated"), ("Your answer", "")):
        seen.append(screen.see(title, "/help"))
        screen.press(keys + ENTER)
    content = eventually(lambda: world.get(question)["content"], timeout=40)
    assert content == {"pin": "old-s3cret-new", "why": "rotated"}
    assert "••••••••" in "".join(seen) and "s3cret" not in "".join(seen)
