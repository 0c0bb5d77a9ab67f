"""Who may do what, over REST, waits, sockets and pages."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from elicit_app.schema.files import address_of
from tests.support.files import as_browser, send, upload
from tests.support.sockets import frames_until, open_socket
from tests.support.world import CONFIRMATION, World, api

ROLES = ["stranger", "member", "outsider", "agent", "second agent", "other agent", "revoked", "staff"]
READERS = [401, 200, 404, 200, 200, 404, 401, 404]
REST = {
    "GET /chats/{chat}": READERS,
    "GET /chats/{chat}/messages": READERS,
    "GET /chats/{chat}/messages/wait?timeout=0": READERS,
    "GET /elicitations?chat_id={chat}": READERS,
    "GET /elicitations/{id}": READERS,
    "GET /elicitations/{id}/wait?timeout=0.01": READERS,
    "POST /chats/{chat}/messages": [401, 201, 404, 201, 201, 404, 401, 404],
    "PATCH /chats/{chat}/messages/{message}": [401, 403, 404, 200, 403, 404, 401, 404],
    "DELETE /chats/{chat}/messages/{message}": [401, 403, 404, 200, 403, 404, 401, 404],
    "POST /elicitations": [401, 403, 403, 201, 201, 404, 401, 403],
    "POST /elicitations/{id}/respond": [401, 200, 404, 403, 403, 404, 401, 404],
    "POST /elicitations/{id}/snooze": [401, 200, 404, 403, 403, 404, 401, 404],
    "POST /elicitations/{id}/reassign": [401, 200, 404, 403, 403, 404, 401, 404],
    "POST /elicitations/{id}/cancel": [401, 403, 404, 200, 403, 404, 401, 404],
    "POST /agents": [401, 201, 201, 403, 403, 403, 401, 201],
    "DELETE /elicitations/{id}": [401, 405, 405, 405, 405, 405, 401, 405],
}


def revoke(server, key):
    server.django(f"keys.revoke(ApiKey.objects.get(pk=keys.identify({key!r}).key_id), by=SERVER)")


def colleague_of(world):
    people = world.person.get(f"/chats/{world.chat_id}").json()["people"]
    return next(name for name in people if name != world.user)


@pytest.fixture(scope="module")
def cast(shared_server):
    home, elsewhere, staff = World(shared_server), World(shared_server), World(shared_server, staff=True)
    second = World(shared_server, chat_id=home.chat_id)
    revoke(shared_server, second.user_key)
    keys = [None, home.user_key, elsewhere.user_key, home.agent_key, second.agent_key, elsewhere.agent_key]
    sessions = {"stranger": "", "member": home.session, "outsider": elsewhere.session, "staff": staff.session}
    return home, dict(zip(ROLES, [*keys, second.user_key, staff.user_key], strict=True)), sessions


@pytest.mark.parametrize("call", REST)
def test_rest(cast, call):
    home, keys, _ = cast
    method, route = call.split()
    bodies = {"messages": {"text": "hi"}, "{message}": {"text": "hi"}, "respond": {"action": "accept"}}
    bodies["elicitations"] = {"chat_id": home.chat_id, "message": "?"}
    bodies["reassign"] = {"to": colleague_of(home)}
    statuses = []
    for key in keys.values():
        question = home.ask(schema=CONFIRMATION, assignees=[home.user])
        path = route.format(chat=home.chat_id, id=question["id"], message=question["message_id"])
        bodies["agents"] = {"name": f"own-{question['id']}"}
        body = bodies.get(route.rpartition("/")[2]) if method in ("POST", "PATCH") else None
        with api(home.server, key) as client:
            statuses.append(client.request(method, path, json=body).status_code)
        assert statuses[-1] < 400 or home.get(question)["status"] == "PENDING"
    assert dict(zip(ROLES, statuses, strict=True)) == dict(zip(ROLES, REST[call], strict=True))


def test_files(cast):
    home, keys, sessions = cast
    file_id = upload(home)["id"]
    sent, fetched = [], []
    for key in keys.values():
        with api(home.server, key) as client:
            sent.append(send(home, by=client).status_code)
            fetched.append(client.get(f"/files/{file_id}").status_code)
    assert sent == [401, 201, 404, 201, 201, 404, 401, 404]
    # Reviewing staff may read any file.
    assert fetched == [*READERS[:-1], 200]
    sent, fetched = [], []
    for session in sessions.values():
        headers = as_browser(SimpleNamespace(session=session))
        address = f"{home.server.url}/chats/{home.chat_id}/files"
        sent.append(home.person.post(address, files={"file": b"a"}, headers=headers).status_code)
        fetched.append(home.person.get(f"{home.server.url}/files/{file_id}", headers=headers).status_code)
    assert (sent, fetched) == ([302, 201, 404, 404], [302, 200, 404, 200])
    held = {"type": "string", "format": "data-url", "default": "data:,a"}
    question = home.ask(schema={"type": "object", "properties": {"held": held}})
    address = f"{home.server.url}/questions/{question['id']}/files/{address_of('data:,a')}"
    browsers = [as_browser(SimpleNamespace(session=session)) for session in sessions.values()]
    assert [home.person.get(address, headers=one).status_code for one in browsers] == fetched


def test_lists_hold_only_ones_own_chats(cast):
    home, keys, _ = cast
    home.ask()
    for role in ("outsider", "other agent", "staff"):
        with api(home.server, keys[role]) as client:
            assert client.get("/elicitations").json()["results"] == []
            assert home.chat_id not in client.get("/chats").text


def connects(world, **credentials):
    try:
        with open_socket(world, **credentials):
            return True
    except InvalidStatus:
        return False


def test_sockets(cast):
    home, keys, sessions = cast
    assert [role for role, key in keys.items() if connects(home, key=key)] == [
        "member",
        "agent",
        "second agent",
    ]
    assert [role for role, key in sessions.items() if connects(home, cookie=key, origin=home.server.url)] == [
        "member"
    ]
    for origin in (None, "null", "http://127.0.0.1:1", "https://example.com"):
        assert not connects(home, cookie=home.session, origin=origin)
    assert not connects(home, path="/ws/inbox", key=home.agent_key)


@pytest.mark.parametrize(
    "call",
    [
        "GET /chats/{chat}",
        "GET /chats/{chat}/before/9",
        "GET /chats/{chat}/heading",
        "GET /poll/chats/{chat}",
        "GET /questions/{id}/card",
        "POST /chats/{chat}/say",
        "POST /questions/{id}/respond",
        "POST /questions/{id}/ask-back",
        "POST /questions/{id}/snooze",
        "GET /questions/{id}/receivers",
        "POST /questions/{id}/reassign",
    ],
)
def test_pages(cast, call):
    home, _, sessions = cast
    method, route = call.split()
    question = home.ask(schema=CONFIRMATION, assignees=[home.user])
    url = home.server.url + route.format(chat=home.chat_id, id=question["id"])

    def status(session, **headers):
        headers = {
            "Cookie": f"elicit_session={session}; csrftoken={'t' * 32}",
            "X-CSRFToken": "t" * 32,
            **headers,
        }
        return home.person.request(
            method, url, headers=headers, data={"action": "accept", "text": "hi", "to": colleague_of(home)}
        ).status_code

    # Each request also carries the member's bearer key, which pages must ignore.
    assert status(sessions["stranger"]) == 302
    assert status(sessions["outsider"]) == status(sessions["staff"]) == 404
    if method == "POST":
        assert status(sessions["member"], **{"X-CSRFToken": "u" * 32}) == 403
    assert status(sessions["member"]) == 200


def test_a_search_covers_only_ones_own_chats(cast):
    home, _, sessions = cast
    home.ask("Feed the quokka?")
    home.say("The quokka is hungry")

    def search(role, **query):
        cookie = {"Cookie": f"elicit_session={sessions[role]}"}
        reply = home.person.get(f"{home.server.url}/search", params={"q": "quokka", **query}, headers=cookie)
        return reply.status_code, reply.text.count("<mark>")

    assert [search(role) for role in sessions] == [(302, 0), (200, 2), (200, 0), (200, 0)]
    assert [search(role, chat=home.chat_id)[0] for role in sessions] == [302, 200, 404, 404]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("POST /settings/agents", [302, 200, 200, 200]),
        ("POST /settings/agents/{key}/disconnect", [302, 302, 404, 404]),
        ("GET /settings/push/key", [302, 200, 200, 200]),
        ("POST /settings/push/subscribe", [302, 400, 400, 400]),
        ("POST /settings/push/report", [302, 400, 400, 400]),
        ("POST /settings/push/1/test", [302, 302, 302, 302]),
        ("POST /settings/push/1/remove", [302, 302, 302, 302]),
        ("GET /manifest.webmanifest", [200, 200, 200, 200]),
        ("GET /service-worker.js", [200, 200, 200, 200]),
        ("GET /accounts/invitation/999999/9999999999/guess", [404, 404, 404, 404]),
        ("GET /admin/auth/user/invite/", [302, 302, 302, 200]),
        ("POST /admin/auth/user/invite/", [302, 302, 302, 200]),
        ("GET /admin/auth/user/invited/guess/", [302, 302, 302, 404]),
        ("GET /admin/elicit/sitesettings/1/change/", [302, 302, 302, 200]),
    ],
)
def test_pages_for_bringing_in(cast, call, expected):
    home, _, sessions = cast
    method, route = call.split()
    own = home.person.post("/agents", json={"name": f"own-{secrets.token_hex(4)}"}).json()["key"]
    url = home.server.url + route.format(key=home.server.django(f"result = keys.find({own!r}).pk"))
    statuses = []
    for session in sessions.values():
        headers = {"Cookie": f"elicit_session={session}; csrftoken={'t' * 32}", "X-CSRFToken": "t" * 32}
        statuses.append(home.person.request(method, url, headers=headers).status_code)
    assert statuses == expected


def test_a_cookie_is_no_key(cast):
    home, _, _ = cast
    with api(home.server) as client:
        assert client.get("/chats", headers={"Cookie": f"elicit_session={home.session}"}).status_code == 401


def test_fetching_a_link_decides_nothing(world):
    question = world.ask(schema=CONFIRMATION)
    for url in (
        question["link"],
        f"{question['link']}/respond?action=accept",
        f"/elicitations/{question['id']}/respond",
    ):
        for method in ("HEAD", "GET"):
            world.person.request(method, url, headers={"Cookie": f"elicit_session={world.session}"})
    assert world.get(question)["status"] == "PENDING"


@pytest.mark.parametrize(("ending", "status"), [("revoke", 401), ("remove", 404)])
def test_losing_access_ends_open_waits_and_sockets(world, ending, status):
    question = world.ask()
    with ThreadPoolExecutor() as pool, open_socket(world, key=world.agent_key) as socket:
        routes = [f"/elicitations/{question['id']}/wait", f"/chats/{world.chat_id}/messages/wait"]
        waits = [pool.submit(world.agent.get, route, params={"timeout": 50}) for route in routes]
        frames_until(socket, "agent.waiting")
        if ending == "revoke":
            revoke(world.server, world.agent_key)
        else:
            world.server.django(
                f"chats.remove_member(Member.objects.get(agent__name={world.agent_name!r}), by=SERVER)"
            )
        assert [wait.result(timeout=15).status_code for wait in waits] == [status, status]
        with pytest.raises(ConnectionClosed) as closed:
            frames_until(socket, "never")
        assert closed.value.rcvd.code == 4000 + status


def test_an_agent_starts_chats_only_with_people_it_was_granted(world):
    other = World(world.server)
    assert world.agent.post("/chats", json={"people": [other.user]}).status_code == 403
    assert world.agent.post("/chats", json={"people": ["nobody"]}).status_code == 403
    assert world.person.post("/chats", json={"agents": [other.agent_name]}).status_code == 403
    chat = world.agent.post("/chats", json={"people": [world.user], "title": "Release"}).json()
    assert (chat["people"], chat["agents"]) == ([world.user], [world.agent_name])
    assert world.person.get(f"/chats/{chat['id']}").json()["title"] == "Release"


def test_keys_are_stored_only_as_hashes(world):
    stored = world.server.django("result = str(list(ApiKey.objects.values()))")
    assert world.agent_key[:10] in stored
    assert world.agent_key[10:] not in stored


def test_an_unknown_host_is_refused_by_name(world):
    refused = world.agent.get("/chats", headers={"Host": "rebound.example"})
    assert (refused.status_code, refused.json()["error"]["problems"][0]["field"]) == (400, "Host")
