from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import InvalidStatus

from elicit_app.core import events, payloads, presence
from tests.support.sockets import frames_until, open_socket
from tests.support.world import CONFIRMATION


def test_a_question_and_its_outcome_are_pushed(world):
    with open_socket(world, key=world.user_key) as socket:
        question = world.ask("Ship?", schema=CONFIRMATION)
        [asked] = frames_until(socket, "elicitation.created")
        assert (asked["elicitation"]["id"], asked["message"]["text"]) == (question["id"], "Ship?")
        world.respond(question)
        [closed] = frames_until(socket, "elicitation.closed")
        assert (closed["seq"], closed["elicitation"]["status"]) == (asked["seq"] + 1, "ACCEPTED")


def test_a_receipts_frame_is_the_question_as_stored(world):
    question = world.ask(schema=CONFIRMATION)
    world.respond(question)
    with open_socket(world, key=world.user_key) as socket:
        world.wait(question)
        collected = frames_until(socket, "elicitation.collected")[-1]["elicitation"]
    assert collected["collected_at"] and collected == world.get(question)


def test_a_receipt_does_not_push_words_that_have_since_changed(
    team, monkeypatch, django_capture_on_commit_callbacks
):
    question = team.respond(team.ask("Go?", CONFIRMATION))
    presence.collect(question.id, question.chat_id, team.asker, payloads.elicitation(question))
    team.write(question, "Done")
    pushed = []
    monkeypatch.setattr(events, "listeners", [pushed.append])
    with django_capture_on_commit_callbacks(execute=True):
        presence.flush()
    ours = [(one.type, one.subject) for one in pushed if one.elicitation_id == question.id]
    assert ours == [("elicitation.collected", None)]


def test_expiry_is_pushed_with_nobody_reading(world):
    with open_socket(world, key=world.user_key) as socket:
        world.ask(expires_in=0.3)
        assert frames_until(socket, "elicitation.closed")[-1]["elicitation"]["status"] == "EXPIRED"


def test_replay_joins_the_live_stream_with_no_gap_or_repeat(world):
    first = world.say("before")
    with ThreadPoolExecutor(4) as pool:
        for n in range(120):
            pool.submit(world.say, str(n))
        with open_socket(
            world, f"/ws/chats/{world.chat_id}?after={first['seq']}", key=world.agent_key
        ) as socket:
            pool.shutdown()
            world.ask()
            frames = frames_until(socket, "elicitation.created")
    assert [frame["seq"] for frame in frames] == list(range(first["seq"] + 1, first["seq"] + 122))


def test_a_bad_cursor_is_refused(world):
    with pytest.raises(InvalidStatus):
        open_socket(world, f"/ws/chats/{world.chat_id}?after=soon", key=world.user_key)


def test_the_inbox_counts_across_chats(world):
    with open_socket(world, "/ws/inbox", key=world.user_key) as socket:
        assert frames_until(socket, "inbox")[0]["total"] == 0
        other = world.agent.post("/chats", json={"title": "Second"}).json()
        question = world.ask(chat_id=other["id"])
        while (snapshot := frames_until(socket, "inbox")[0])["total"] == 0:
            pass
    assert snapshot["waiting"] == [question["id"]]
    assert [chat["pending"] for chat in snapshot["chats"]] == [0, 1]


def test_a_client_gets_a_pong_only_if_it_pings(world):
    with open_socket(world, f"/ws/chats/{world.chat_id}?after=999999", key=world.agent_key) as socket:
        socket.send("anything else")
        socket.send('{"type":"ping"}')
        assert frames_until(socket, "pong") == [{"type": "pong"}]
        world.say("Hello")
        [frame] = frames_until(socket, "message.created")
    assert "cursor" not in frame


@pytest.mark.parametrize("route", ["/ws/inbox", "/ws/chats/{}"])
def test_a_socket_of_another_persons_page_is_refused(world, route):
    person = world.server.django(f"result = User.objects.get(username={world.user!r}).pk")
    path, proof = route.format(world.chat_id), {"cookie": world.session, "origin": world.server.url}
    with open_socket(world, f"{path}?person={person}", **proof) as socket:
        frames_until(socket, "ready")
    with pytest.raises(InvalidStatus):
        open_socket(world, f"{path}?person={person + 1}", **proof)
