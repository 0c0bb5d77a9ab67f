"""How what is typed is read. Staff have saved links that depend on each of these."""

import pytest

from tests.admin.pages import listed
from tests.support.calls import tool
from tests.support.world import form


@pytest.fixture
def questions(team):
    schema = form(path={"type": "string"}, seats={"type": "integer"}, paid={"type": "boolean"})
    form_question = team.ask("Ship the **billing** service_v2?", schema, metadata={"ticket": "OPS-7"})
    content = {"path": "C:\\temp\nD:", "seats": 4096, "paid": True}
    team.respond(form_question, content=content, comment='100% sure, it\'s "fine"')
    call = team.ask("Tidy up", call=tool("Sweep", {"older_than": "30d"}))
    team.respond(call, arguments={"older_than": "90d"})
    link = team.ask("Sign in, 1000 times", url="https://example.com/a?b=c", tool_name="janitor")
    return {"form": form_question.id, "call": call.id, "link": link.id}


MATCHES = {
    "illin": "form",
    "SERVICE billing": "form",
    "billing tidy": "",
    '"the **billing** service"': "form",
    "'ship the'": "form",
    '"service billing"': "",
    '"it\'s \\"fine\\""': "form",
    "it's": "form",
    "v2": "form",
    "%": "form",
    "100%": "form",
    "e_v": "form",
    "b_lling": "",
    "4096": "form",
    "C:\\\\temp\\nD": "form",
    "'\"paid\": true'": "form",
    "ticket ops-7": "form",
    "older_than 30d": "call",
    "older_than 90d": "call",
    "sweep": "call",
    "janit": "link",
    "example.com/a?b": "link",
    "ployer": "link call form",
    '""': "link call form",
    '" nowhere': "",
    "billing OR tidy": "",
    "bill*": "",
}


def test_what_each_search_matches(root, questions):
    names = {question_id: name for name, question_id in questions.items()}
    assert {typed: " ".join(names[one] for one in listed(root, q=typed)) for typed in MATCHES} == MATCHES


def test_an_id_finds_that_question_alone(root, team):
    first = team.ask()
    team.ask(f"As in {first.id}?")
    assert listed(root, q=first.id) == listed(root, q=f" {first.id} ") == [first.id]
