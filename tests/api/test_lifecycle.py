import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from tests.support.timing import eventually
from tests.support.world import CONFIRMATION, fields_of, form

SEATS = form(["seats"], seats={"type": "integer", "minimum": 0})


def test_an_answer_reaches_the_waiting_agent(world):
    question = world.ask(schema=SEATS)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(world.wait, question, 30)
        eventually(lambda: world.get(question)["agent_waiting"])
        assert not waiting.done()
        world.respond(question, content={"seats": 0}, comment="none today").raise_for_status()
        outcome = waiting.result(timeout=5)
    assert (outcome["status"], outcome["content"], outcome["comment"]) == (
        "ACCEPTED",
        {"seats": 0},
        "none today",
    )
    assert (outcome["responded_by"], outcome["channel"]) == (world.user, "api")


def test_a_question_has_a_placeholder_and_no_deadline(world):
    question = world.ask("Which quarter?")
    assert question["expires_at"] is None
    assert question["schema"]["required"] == ["answer"]
    assert [(m["role"], m["text"], m["elicitation_id"]) for m in world.messages()] == [
        ("assistant", "Which quarter?", question["id"])
    ]


def test_a_wait_that_runs_out_is_still_pending(world):
    assert world.wait(world.ask(), timeout=0.2)["status"] == "PENDING"


def test_silence_never_becomes_the_default(world):
    question = world.ask(schema=form(how={"enum": ["drop", "keep"], "default": "drop"}), expires_in=0.5)
    outcome = world.wait(question, timeout=60)
    assert (outcome["status"], outcome["content"], outcome["responded_by"]) == ("EXPIRED", None, None)
    assert world.respond(question, content={"how": "drop"}).status_code == 409


def test_every_read_at_the_deadline_says_expired(world):
    question = world.ask(expires_in=0.05)
    time.sleep(max(0, (datetime.fromisoformat(question["expires_at"]) - datetime.now(UTC)).total_seconds()))
    assert world.pending() == []
    assert world.get(question)["status"] == "EXPIRED"


@pytest.mark.parametrize(
    ("action", "status"), [("ACCEPT", "ACCEPTED"), ("decline", "DECLINED"), ("cancel", "CANCELLED")]
)
def test_the_first_resolution_stands_and_may_be_repeated(world, action, status):
    question = world.ask(schema=CONFIRMATION)
    first = world.respond(question, action).json()
    assert (first["status"], first["content"]) == (status, {} if status == "ACCEPTED" else None)
    assert world.respond(question, action).json() == first
    assert world.respond(question, "decline" if action != "decline" else "accept").status_code == 409
    assert world.colleague().respond(question, action).status_code == 409
    assert world.agent.post(f"/elicitations/{question['id']}/cancel").status_code == 409


def test_a_repeat_with_true_for_one_is_another_answer(world):
    question = world.ask(schema=form(value={}))
    world.respond(question, content={"value": 1}).raise_for_status()
    assert world.respond(question, content={"value": True}).status_code == 409


def test_the_asker_withdraws_with_a_reason(world):
    question = world.ask()
    for _ in range(2):
        outcome = world.agent.post(
            f"/elicitations/{question['id']}/cancel", json={"reason": "Found it."}
        ).json()
        assert (outcome["status"], outcome["comment"], outcome["responded_by"]) == (
            "CANCELLED",
            "Found it.",
            None,
        )


def test_a_bad_answer_names_every_field_and_changes_nothing(world):
    question = world.ask(schema=form(["seats", "name"], seats={"type": "integer"}, name={"type": "string"}))
    refused = world.respond(question, content={"seats": "many", "admin": True})
    assert refused.status_code == 400
    assert sorted(fields_of(refused)) == ["admin", "name", "seats"]
    assert world.get(question)["status"] == "PENDING"


def test_extra_keys_pass_only_where_the_schema_invites_them(world):
    question = world.ask(schema={**SEATS, "additionalProperties": True})
    assert world.respond(question, content={"seats": 1, "note": "x"}).json()["content"] == {
        "seats": 1,
        "note": "x",
    }


def test_values_and_field_order_are_kept_exactly(world):
    schema = form(zebra={"type": "integer"}, a={"type": "number"}, mid={"type": "string"})
    content = {"zebra": 2**80 + 1, "a": 1.0e-7, "mid": "é\u2028😀"}
    question = world.ask(schema=schema)
    world.respond(question, content=content).raise_for_status()
    stored = world.get(question)
    assert list(stored["schema"]["properties"]) == ["zebra", "a", "mid"]
    assert list(stored["content"].items()) == list(content.items())


def test_changes_from_the_defaults_are_reported(world):
    schema = form(tag={"type": "string", "default": "v1"}, count={"type": "integer", "default": 2})
    outcome = world.respond(world.ask(schema=schema), content={"tag": "v2", "count": 2}).json()
    assert outcome["changes"] == [{"field": "tag", "default": "v1", "value": "v2"}]


def test_url_mode_takes_no_content(world):
    question = world.ask(url="https://example.com/authorize?state=1")
    assert (question["mode"], question["schema"]) == ("URL", None)
    assert fields_of(world.respond(question, content={"token": "x"})) == ["content"]
    assert world.respond(question).json()["status"] == "ACCEPTED"


def test_one_idempotency_key_makes_one_question(world):
    def post(message):
        body = {"chat_id": world.chat_id, "message": message}
        return world.agent.post("/elicitations", json=body, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(post, ["Once?"] * 8))
    assert sorted(reply.status_code for reply in replies) == [200] * 7 + [201]
    assert len({reply.json()["id"] for reply in replies}) == len(world.messages()) == 1
    assert post("Twice?").status_code == 409


def test_without_a_key_an_old_approval_is_never_reused(world):
    world.respond(world.ask(schema=CONFIRMATION)).raise_for_status()
    assert world.ask(schema=CONFIRMATION)["status"] == "PENDING"


def test_of_answers_withdrawals_and_expiry_exactly_one_wins(world):
    def race(delay):
        question = world.ask(schema=CONFIRMATION, expires_in=delay)
        with ThreadPoolExecutor(3) as pool:
            replies = [
                pool.submit(world.respond, question, "accept"),
                pool.submit(world.respond, question, "decline"),
                pool.submit(world.agent.post, f"/elicitations/{question['id']}/cancel"),
            ]
        won = [reply.result().json()["status"] for reply in replies if reply.result().status_code != 409]
        assert [world.get(question)["status"]] == (won or ["EXPIRED"])
        return question["id"]

    ids = [race(0.002 * step) for step in range(1, 16)]
    closed = f"Event.objects.filter(type='elicitation.closed', elicitation__in={ids})"
    assert world.server.django(f"result = {closed}.count()") == len(ids)
