"""What the server takes from a page that is filling in a form."""

import pytest

from tests.support.conditional import BACKUP, TEXT
from tests.support.team import Team, signed_in
from tests.support.world import form


def accept(team, question, **posted):
    return signed_in(team.person).post(f"/questions/{question.id}/respond", {"action": "accept", **posted})


@pytest.mark.parametrize(
    ("schema", "posted"),
    [
        (form(price={"anyOf": [{"type": "number"}, TEXT]}), {"f-0": "0", "f-0-o0": "19.9"}),
        (form(pair={"type": "array", "prefixItems": [TEXT]}), {"f-0": '["a"]'}),
        (form(rows={"type": "array", "items": form(a=TEXT)}), {"f-0": '[{"f-0-0": "a"}]'}),
        (BACKUP, {"f-0": "on", "f-1": "7"}),
    ],
)
def test_a_page_from_before_an_upgrade_is_told_to_reload(team, schema, posted):
    question = team.ask(schema=schema)
    reply = accept(team, question, **posted)
    assert reply.status_code == 400 and "Reload" in reply.json()["error"]["message"]
    question.refresh_from_db()
    assert question.is_pending


def test_such_a_page_can_still_answer_a_form_that_is_drawn_as_before(team):
    question = team.ask(schema=form(name=TEXT, loud={"type": "boolean", "default": True}))
    assert accept(team, question, **{"f-0": "Oak"}).status_code == 200
    question.refresh_from_db()
    assert question.content == {"name": "Oak", "loud": False}


def test_only_someone_who_may_answer_is_told_the_fields(team):
    colleague = team.colleague("grace")
    question = team.ask(schema=BACKUP, assignees=["ada"])
    replies = [
        signed_in(one.person).post(f"/questions/{question.id}/fields")
        for one in (team, colleague, Team("eve"))
    ]
    assert [reply.status_code for reply in replies] == [200, 403, 404]
