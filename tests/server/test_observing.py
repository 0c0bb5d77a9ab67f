"""Metrics and logs."""

import json
import logging

import pytest

from elicit_app.logs import Formatter
from tests.support.metrics import TOKEN, WITH_METRICS, metric
from tests.support.server import Server, eventually, migrated
from tests.support.world import World, api

pytestmark = pytest.mark.runs_once


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    logs = {"ELICIT_LOG_FORMAT": "json", "ELICIT_LOG_LEVEL": "INFO", "ELICIT_LOG_EXCEPTION_TEXT": ""}
    server = Server(migrated(tmp_path_factory.mktemp("watched")), **logs, **WITH_METRICS).start()
    yield server
    server.close()


def test_metrics_are_off_without_a_token(world):
    assert api(world.server, TOKEN).get(f"{world.server.url}/metrics").status_code == 404


def test_only_the_token_opens_the_metrics(watched):
    staff = World(watched, staff=True)
    for key in (None, TOKEN[:-1], staff.user_key, staff.agent_key):
        assert api(watched, key).get(f"{watched.url}/metrics").status_code == 401


def test_metrics_count_by_route_and_outcome(watched):
    def read():
        return (
            metric(watched, "elicit_requests_total", route="/api/v1/elicitations/<id>/respond", status="200"),
            metric(watched, "elicit_request_seconds_count", route="/api/v1/elicitations"),
            metric(watched, "elicit_requests_total", route="other", method="other"),
            metric(watched, "elicit_events_total", type="elicitation.created"),
            metric(watched, "elicit_questions_closed_total", status="DECLINED"),
            metric(watched, "elicit_questions_pending"),
        )

    world = World(watched)
    before = read()
    questions = [world.ask() for _ in range(3)]
    world.respond(questions[0], "decline").raise_for_status()
    world.agent.request("BREW", "/made-up")
    assert [now - then for now, then in zip(read(), before, strict=True)] == [1, 3, 1, 3, 1, 2]


def test_the_log_tells_what_happened_and_nothing_that_was_said(watched):
    world = World(watched)
    question = world.ask("private question")
    world.respond(question, content={"answer": "private answer"}, comment="private").raise_for_status()
    link = watched.manage("signin_link", world.user).stdout.split("/", 3)[3].strip()
    world.agent.get(f"{watched.url}/{link}?private").raise_for_status()
    # A row that cannot be read, to cause a real traceback.
    damage = f"UPDATE elicit_elicitation SET content = 'private' WHERE id = '{question['id']}'"
    watched.django(f"from django.db import connection; connection.cursor().execute({damage!r})")
    assert world.agent.get(f"/elicitations/{question['id']}").status_code == 500
    world.agent.get(f"{watched.url}/{link}", headers={"Host": "unknown.test"})
    eventually(lambda: '"status": 400' in watched.log)

    lines = [json.loads(line) for line in watched.log.splitlines()]
    closed = {"message": "elicitation.closed", "elicitation_id": question["id"], "actor": world.user}
    assert any(closed.items() <= line.items() for line in lines)
    assert any(line.get("route") == "/accounts/link/<int:user_id>/<token>" for line in lines)
    assert any(line.get("exception", "").endswith("JSONDecodeError") for line in lines)
    for secret in ("private", world.agent_key, world.user_key, link.rpartition("/")[2], "link/1/"):
        assert secret not in watched.log


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "Service Unavailable: /accounts/link/1/c3-SECRET",
        f"key eka_{'0' * 20}SECRET refused",
        "sent 'Bearer SECRET'",
        "POST https://api.telegram.org/bot12:SECRET/sendMessage",
        "cannot reach postgresql://elicit:SECRET@db/elicit",
        "signed with whsec_SECRET",
    ],
)
def test_secrets_are_struck_from_any_line(text, as_json):
    error = OSError(text)
    record = logging.LogRecord("any", logging.ERROR, "", 0, "%s", (text,), (OSError, error, None))
    line = Formatter(as_json=as_json, exception_text=True).format(record)
    assert ("SECRET" in line, line.count("[hidden]")) == (False, 2)


@pytest.mark.parametrize("exception_text", [False, True])
def test_an_exceptions_text_is_shown_only_on_request(exception_text):
    error = RuntimeError("my answer")
    error.__cause__ = KeyError("my answer")
    record = logging.LogRecord(
        "any", logging.ERROR, "", 0, "Failed: %s", (error,), (RuntimeError, error, None)
    )
    line = Formatter(as_json=False, exception_text=exception_text).format(record)
    assert ("KeyError" in line, line.count("my answer")) == (True, 3 if exception_text else 0)
