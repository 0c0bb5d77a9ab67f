"""Bad input gets a 4xx that names the field, and changes nothing."""

import json

import pytest

from tests.support.world import CONFIRMATION, World, fields_of, form


@pytest.fixture(scope="module")
def idle(shared_server):
    return World(shared_server)


@pytest.mark.parametrize(
    ("change", "fields"),
    [
        ({"message": None}, ["message"]),
        ({"message": " "}, ["message"]),
        ({"message": 5}, ["message"]),
        ({"message": "a\x00"}, ["message"]),
        ({"message": "\ud800"}, ["message"]),
        ({"chat_id": None}, ["chat_id"]),
        ({"expires_in": 0}, ["expires_in"]),
        ({"expires_in": True}, ["expires_in"]),
        ({"expires_in": 1e30}, ["expires_in"]),
        ({"expires_in": 10**400}, ["expires_in"]),
        ({"expires_in": float("nan")}, ["expires_in"]),
        ({"danger": "no"}, ["danger"]),
        ({"metadata": [1]}, ["metadata"]),
        ({"metadata": {"k": float("inf")}}, ["metadata.k"]),
        ({"url": "javascript:alert(1)"}, ["url"]),
        ({"url": "https://example.com@127.0.0.1/"}, ["url"]),
        ({"url": "https://example.com", "schema": form(a={})}, ["schema"]),
        ({"schema": "{oops"}, ["schema"]),
        ({"schema": False}, ["schema"]),
        ({"assignees": ["nobody"]}, ["assignees"]),
        ({"quorum": 0}, ["quorum"]),
        ({"quorum": 2}, ["quorum"]),
        ({"quorum": 2, "schema": CONFIRMATION}, ["quorum"]),
        ({"template": "missing"}, ["template"]),
        ({"slots": {}}, ["slots"]),
        ({"status": "ACCEPTED"}, ["status"]),
        (
            {"colour": 1, "danger": 1, "message": "", "schema": {"type": "x"}},
            ["colour", "danger", "message", "schema"],
        ),
    ],
)
def test_a_bad_question(idle, change, fields):
    body = json.dumps({"chat_id": idle.chat_id, "message": "Go?", **change})
    refused = idle.agent.post("/elicitations", content=body)
    assert (refused.status_code, sorted(fields_of(refused))) == (400, fields)
    assert idle.messages() == []


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"null", b"\xff\xfe\xfd", b'{"text": "a", "text": "b"}', b"[" * 100_000]
)
def test_a_bad_body(idle, body):
    refused = idle.agent.post(f"/chats/{idle.chat_id}/messages", content=body)
    assert (refused.status_code, fields_of(refused)) == (400, ["body"])


@pytest.mark.parametrize(
    ("route", "field"),
    [
        ("/elicitations?status=DONE", "status"),
        ("/elicitations?chatId=x", "chatId"),
        ("/elicitations?limit=0", "limit"),
        ("/elicitations/x/wait?timeout=601", "timeout"),
        ("/elicitations/x/wait?timeout=nan", "timeout"),
        ("/elicitations/x/wait?timeout=-1", "timeout"),
        ("/elicitations/a%00b", "url"),
    ],
)
def test_a_bad_query(idle, route, field):
    refused = idle.agent.get(route)
    assert (refused.status_code, fields_of(refused)) == (400, [field])


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "action"),
        ({"action": "approve"}, "action"),
        ({"action": "accept", "content": []}, "content"),
        ({"action": "decline", "content": {"answer": "x"}}, "content"),
        ({"action": "accept", "content": {"answer": "x"}, "responded_by": "staff"}, "responded_by"),
    ],
)
def test_a_bad_response(world, body, field):
    question = world.ask()
    refused = world.person.post(f"/elicitations/{question['id']}/respond", json=body)
    assert (refused.status_code, fields_of(refused)) == (400, [field])
    assert world.get(question)["status"] == "PENDING"


def test_an_unknown_route_has_the_error_shape(idle):
    assert idle.agent.get("/nothing").json()["error"]["code"] == "not_found"


def test_generous_readings(world):
    body = json.dumps(
        {"chat_id": world.chat_id, "message": "Gö?", "schema": json.dumps(CONFIRMATION), "url": None}
    )
    for content in (
        body.encode("utf-8-sig"),
        body.encode("utf-16"),
        iter([body[:9].encode(), body[9:].encode()]),
    ):
        created = world.agent.post("/elicitations/", content=content).json()
        assert (created["message"], created["schema"]) == ("Gö?", CONFIRMATION)


@pytest.mark.parametrize("path", ["/api/v1/elicitations", "/accounts/login/"])
def test_a_content_type_in_an_unknown_encoding_is_named(world, path):
    refused = world.agent.post(world.server.url + path, headers={"Content-Type": "a/b; x*=bogus''%41"})
    assert (refused.status_code, fields_of(refused)) == (400, ["Content-Type"])
