"""A secret reaches the agent, and no page, list, notice or search."""

import pytest

from elicit_app.chat.cards import CardView, Viewer
from elicit_app.core import payloads
from elicit_app.integrations.messengers import body
from elicit_app.integrations.telegram.offer import Offer
from tests.admin.pages import QUESTIONS, listed
from tests.support.conditional import TEXT, when
from tests.support.team import signed_in
from tests.support.world import form

SECRET = {**TEXT, "writeOnly": True}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ({**TEXT, "format": "password", "default": "old-s3cret"}, "s3cret"),
        ({"anyOf": [SECRET, {"type": "null"}]}, "s3cret"),
        ({"anyOf": [SECRET, {"type": "integer"}]}, "s3cret"),
        ({"anyOf": [{**TEXT, "title": "Name"}, SECRET]}, "s3cret"),
        ({"type": "array", "items": {"anyOf": [{"const": "none"}, SECRET]}}, ["none", "s3cret"]),
        (form(pin=SECRET, next={"$ref": "#/properties/it"}), {"next": {"next": {"pin": "s3cret"}}}),
        ({"type": "array", "items": form(pin=SECRET)}, [{"pin": "s3cret"}]),
        ({"type": "object", "additionalProperties": SECRET}, {"pin": "s3cret"}),
        ({"type": "object", "writeOnly": True}, {"pin": "s3cret"}),
        ({**form(by=TEXT), "if": when(by="key"), "then": form(pin=SECRET)}, {"by": "none", "pin": "s3cret"}),
    ],
)
def test_it_is_shown_nowhere(team, root, field, value):
    question = team.ask(schema=form(["why"], it=field, why=TEXT))
    team.respond(question, content={"it": value, "why": "rotation"})
    assert payloads.elicitation(question).content["it"] == value
    pages = [
        signed_in(team.person).get(f"/chats/{team.chat.id}"),
        root.get(QUESTIONS),
        root.get(f"{QUESTIONS}{question.id}/change/"),
    ]
    for shown in (*(page.text for page in pages), body.whole(payloads.card(question).parts, {})):
        assert "••••••••" in shown and "s3cret" not in shown
    assert (listed(root, q="s3cret"), listed(root, q="rotation")) == ([], [question.id])


@pytest.mark.parametrize(
    "field", [SECRET, {**TEXT, "format": "password"}, {"type": "integer", "writeOnly": True}]
)
def test_neither_telegram_nor_the_composer_takes_one(team, field):
    question = team.ask(schema=form(["it"], it=field))
    assert Offer(question).kind == "link"
    assert CardView(question, Viewer(team.answerer)).text_answer is None
