"""A secret's default is on no page and in no search, wherever the schema gives it."""

import pytest

from tests.admin.pages import QUESTIONS, listed
from tests.support.team import signed_in
from tests.support.world import form

SECRET = {"type": "string", "format": "password"}
PRESET = {"type": "string", "default": "hunter2"}
SCHEMAS = {
    "beside a $ref": form(pin={"$ref": "#/$defs/pin", "default": "hunter2"}) | {"$defs": {"pin": SECRET}},
    "behind a $ref": form(pin={"$ref": "#/$defs/pin", "format": "password"}) | {"$defs": {"pin": PRESET}},
    "of a model": form(login={"$ref": "#/$defs/login", "default": {"pin": "hunter2"}})
    | {"$defs": {"login": form(pin=SECRET)}},
    "in an allOf": form(pin={"allOf": [SECRET, PRESET]}),
    "in a secret group": form(login=form(pin=PRESET) | {"writeOnly": True}),
    "in a secret list": form(pins={"type": "array", "writeOnly": True, "items": PRESET}),
    "of the whole form": form(pin=SECRET) | {"default": {"pin": "hunter2"}},
}


@pytest.mark.parametrize("where", SCHEMAS)
def test_a_secrets_default(root, team, where):
    schema = SCHEMAS[where]
    fields = {**schema["properties"], "host": {"type": "string", "default": "quokka"}}
    question, person = team.ask(schema={**schema, "properties": fields}), signed_in(team.person)
    assert (listed(root, q="hunter2"), listed(root, q="quokka")) == ([], [question.id])

    team.respond(question, "decline")
    assert "Nothing matches" in person.get("/search", {"q": "hunter2"}).text
    for page in (root.get(f"{QUESTIONS}{question.id}/change/"), person.get(f"/chats/{team.chat.id}")):
        assert page.status_code == 200 and "hunter2" not in page.text
