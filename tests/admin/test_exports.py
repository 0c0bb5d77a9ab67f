import csv
import io
import json
from datetime import timedelta

import pytest
from django.utils import timezone

from elicit_app.admin import exports
from tests.admin import history
from tests.admin.pages import QUESTIONS
from tests.support.world import form


def csv_rows(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))


def test_csv_has_the_answer_in_words_and_as_json(root, team):
    message = 'Two lines,\r\nwith "quotes"; and ünïcode'
    schema = form(team={"enum": ["q7"], "enumNames": ["Billing"]})
    question = team.respond(team.ask(message, schema), content={"team": "q7"})

    response = root.get(f"{QUESTIONS}export.csv")
    assert response["Content-Disposition"].startswith('attachment; filename="elicit-questions-')
    (row,) = csv_rows(response)
    assert (row["id"], row["message"], row["responded_by"]) == (question.id, message, "ada")
    assert (row["answer"], json.loads(row["content"])) == ("Team: Billing", {"team": "q7"})


@pytest.mark.parametrize(
    "formula", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\u200b=1", "＝1"]
)
def test_no_cell_is_a_formula(root, make_team, formula):
    team = make_team(person="+ada", agent="=agent")
    team.respond(team.ask(formula, tool_name=formula), "decline", comment=formula)

    (row,) = csv_rows(root.get(f"{QUESTIONS}export.csv"))
    assert {row["message"], row["tool_name"], row["comment"]} == {f"'{formula}"}
    assert (row["responded_by"], row["agent"], row["chat"]) == ("'+ada", "'=agent", "'=agent")


def test_jsonl_is_exact_and_one_line_each(root, team):
    content = {"z": "=1\u2028\x85\n", "a": 2**60 + 1}
    team.respond(team.ask(schema=form(z={"type": "string"}, a={"type": "integer"})), content=content)

    (line,) = root.get(f"{QUESTIONS}export.jsonl").getvalue().decode().splitlines()
    assert list(json.loads(line)["content"].items()) == list(content.items())


def test_an_export_takes_the_filters_or_the_selection(root, team):
    first, second = team.ask(tool_name="a"), team.ask(tool_name="b")
    assert [row["id"] for row in csv_rows(root.get(f"{QUESTIONS}export.csv?tool=b"))] == [second.id]
    chosen = root.post(QUESTIONS, {"action": "export_jsonl", "_selected_action": first.id})
    assert json.loads(chosen.getvalue())["id"] == first.id


def test_rows_are_read_a_batch_at_a_time(root, team, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(exports, "BATCH", 10)
    now = timezone.now()
    ids = history.store([history.question(*team.parties, now - timedelta(hours=n + 1)) for n in range(25)])
    lines = iter(root.get(f"{QUESTIONS}export.jsonl").streaming_content)

    with django_assert_num_queries(2):
        first = [next(lines) for _ in range(10)]
    team.ask("Asked during the export")
    with django_assert_num_queries(5):
        assert [json.loads(line)["id"] for line in [*first, *lines]] == ids
