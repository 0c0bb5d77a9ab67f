"""Staff learn of a question that nobody can answer, and mend it."""

import csv
import io

import pytest

from elicit_app.core import chats, queries
from elicit_app.core.caller import SERVER
from tests.admin.pages import QUESTIONS, address, listed, text
from tests.support.html import parse, words
from tests.support.oncall import group_of, let_pass, record_of


@pytest.fixture
def stranded(team):
    bob = team.colleague("bob")
    group_of("leads", team)
    question = team.ask(
        "Fail over?", assignees=["bob"], priority="urgent", escalate=[{"after": 60, "to": ["bob"]}]
    )
    bob.leave()
    return question


def test_the_overview_and_the_filters_find_it(team, root, make_team, stranded):
    healthy, elsewhere = team.ask(), make_team("cy", "retired")
    orphan = elsewhere.ask("Still there?")
    chats.remove_member(elsewhere.chat.members.get(agent=elsewhere.agent), by=SERVER)

    shown = words(root.get("/admin/").text, "#stuck")
    assert "2 questions are stuck" in shown and "Nobody can answer" in shown and "Agent removed" in shown
    assert listed(root, stuck="yes") == [orphan.id, stranded.id]
    assert listed(root, stuck="stranded") == listed(root, priority="urgent") == [stranded.id]
    assert listed(root, priority="normal") == [orphan.id, healthy.id]
    elsewhere.respond(orphan, "cancel")
    assert listed(root, stuck="agent") == []


def test_staff_assign_it_on_the_record(team, root, clerk, stranded):
    let_pass(60)
    offered = parse(root.get(address(stranded)).text).select("#stuck option")
    assert [option["value"] for option in offered] == ["", "ada", "@leads"]
    viewer = clerk("view_elicitation")
    assert not parse(viewer.get(address(stranded)).text).select("#stuck :is(form, a)")
    assert viewer.post(address(stranded, "assign"), {"to": "ada"}).status_code == 403

    def assign(name):
        return text(root.post(address(stranded, "assign"), {"to": name}, follow=True))

    assert "not a person in this chat" in assign("root") and "Choose a person" in assign("")
    page = assign("@leads")
    assert "root (staff) assigned it to @leads" in page and "It told nobody." in page
    assert "needs no more assignees" in assign("ada")
    assert (record_of(stranded).stranded_at, list(queries.inbox(team.answerer))) == (None, [stranded])
    assert "stuck" not in text(root.get("/admin/"))

    exported = b"".join(root.get(f"{QUESTIONS}export.csv").streaming_content).decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(exported))
    assert (row["priority"], row["assignees"], row["stranded_at"]) == ("urgent", '["bob", "@leads"]', "")
    assert '"by": "root"' in row["reassignments"]
