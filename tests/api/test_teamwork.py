"""Presence, receipts, asking back, revising, assignees, quorum and snoozing."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.support.server import eventually
from tests.support.world import CONFIRMATION, World


def trail(world, question):
    events = f"Event.objects.filter(elicitation={question['id']!r}).order_by('id')"
    return world.server.django(f"result = list({events}.values_list('type', flat=True))")


def ask_back(world, question, text):
    body = {"text": text, "about": question["id"]}
    return world.person.post(f"/chats/{world.chat_id}/messages", json=body).raise_for_status().json()


def test_presence_follows_a_wait_and_a_hang_up(world):
    question = world.ask()
    assert not world.get(question)["agent_waiting"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(world.agent.get, f"/elicitations/{question['id']}/wait?timeout=60", timeout=3)
        eventually(lambda: world.get(question)["agent_waiting"])
        with pytest.raises(httpx.ReadTimeout):
            waiting.result()
    eventually(lambda: "agent.left" in trail(world, question))
    assert not world.get(question)["agent_waiting"]
    assert world.get(question)["agent_seen_at"]


def test_a_polling_agent_is_present_without_a_write_per_poll(world):
    def poll(question):
        return world.agent.get(f"/elicitations/{question['id']}").json()["agent_waiting"]

    def lease(question):
        stored = f"Claim.objects.filter(elicitation={question['id']!r})"
        return world.server.django(f"result = list({stored}.values_list())")

    question, later = world.ask(), world.ask()
    poll(question)
    first = eventually(lambda: lease(question))
    assert all(poll(question) for _ in range(10))
    # Presence is stored in batches, so a later one that is stored has taken any earlier write along.
    poll(later)
    eventually(lambda: lease(later))
    assert lease(question) == first


def test_only_the_askers_read_is_a_receipt(world):
    question = world.ask(schema=CONFIRMATION)
    world.respond(question)
    World(world.server, chat_id=world.chat_id).wait(question)
    world.person.get(f"/elicitations/{question['id']}/wait")
    assert world.get(question)["collected_at"] is None
    collected_at = world.wait(question)["collected_at"]
    assert collected_at
    eventually(lambda: "elicitation.collected" in trail(world, question))
    assert world.get(question)["collected_at"] == world.wait(question)["collected_at"] == collected_at


def test_asking_back_wakes_only_a_waiter_that_opted_in(world):
    question = world.ask()
    with ThreadPoolExecutor() as pool:
        plain = pool.submit(world.wait, question, 30)
        opted_in = pool.submit(world.wait, question, 30, wake_on_message="true")
        asked = ask_back(world, question, "Which cluster?")
        woken = opted_in.result(timeout=10)
        assert (woken["status"], [one["text"] for one in woken["thread"]]) == ("PENDING", ["Which cluster?"])
        heard = pool.submit(world.wait, question, 30, wake_on_message="true", after=asked["id"])
        world.say("Staging.", about=question["id"])
        world.catch_up()
        assert not plain.done()
        assert not heard.done()
        world.respond(question, "decline")
        assert plain.result()["status"] == heard.result()["status"] == "DECLINED"


def test_a_revision_cancels_and_links_the_old_question(world):
    old = world.ask("Delete 3 files?", schema=CONFIRMATION)
    new = world.ask("Delete 4 files?", schema=CONFIRMATION, replaces=old["id"])
    assert (new["replaces"], world.get(old)["replaced_by"], world.get(old)["status"]) == (
        old["id"],
        new["id"],
        "CANCELLED",
    )
    assert world.respond(old).status_code == 409
    world.respond(new)
    late = world.agent.post(
        "/elicitations", json={"chat_id": world.chat_id, "message": "5?", "replaces": new["id"]}
    )
    assert (late.status_code, world.pending()) == (409, [])


def test_only_assignees_answer(world):
    colleague = world.colleague()
    question = world.ask(schema=CONFIRMATION, assignees=[colleague.user])
    assert [world.respond(question, action).status_code for action in ("accept", "decline", "cancel")] == [
        403
    ] * 3
    assert [len(one.person.get("/inbox").json()["results"]) for one in (world, colleague)] == [0, 1]
    assert colleague.respond(question).json()["status"] == "ACCEPTED"


def test_a_quorum_needs_different_people(world):
    colleague = world.colleague()
    question = world.ask(schema=CONFIRMATION, quorum=2)
    for _ in range(2):
        voted = world.respond(question, comment="fine").json()
        assert (voted["status"], [(v["user"], v["comment"]) for v in voted["votes"]]) == (
            "PENDING",
            [(world.user, "fine")],
        )
    assert world.person.get("/inbox").json()["results"] == []
    assert colleague.respond(question).json()["status"] == "ACCEPTED"
    assert world.respond(question).status_code == 200
    assert trail(world, question).count("elicitation.voted") == 2


def test_simultaneous_votes_close_a_quorum_once(world):
    voters = [world, *(world.colleague() for _ in range(3))]
    question = world.ask(schema=CONFIRMATION, quorum=3)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda voter: voter.respond(question), voters))
    outcomes = sorted(reply.json().get("status", "refused") for reply in replies)
    assert outcomes == ["ACCEPTED", "PENDING", "PENDING", "refused"]


def test_one_decline_ends_a_quorum(world):
    colleague = world.colleague()
    question = world.ask(schema=CONFIRMATION, quorum=2)
    world.respond(question)
    outcome = colleague.respond(question, "decline").json()
    assert (outcome["status"], [vote["action"] for vote in outcome["votes"]]) == (
        "DECLINED",
        ["accept", "decline"],
    )


def test_the_vote_of_a_removed_member_does_not_count(world):
    leaver, _ = world.colleague(), world.colleague()
    question = world.ask(schema=CONFIRMATION, quorum=2)
    leaver.respond(question)
    world.server.django(f"chats.remove_member(Member.objects.get(user__username={leaver.user!r}), by=SERVER)")
    assert world.respond(question).json()["status"] == "PENDING"


def test_snoozing_hides_it_from_one_inbox_for_a_while(world):
    colleague = world.colleague()
    question = world.ask()
    until = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
    assert (
        world.person.post(f"/elicitations/{question['id']}/snooze", json={"until": until}).json()["status"]
        == "PENDING"
    )
    assert [len(one.person.get("/inbox").json()["results"]) for one in (world, colleague)] == [0, 1]
    eventually(lambda: world.person.get("/inbox").json()["results"])
    assert "inbox.snoozed" in trail(world, question)


def test_presence_and_asking_back_cross_processes(start_server):
    here, there = start_server(), start_server()
    world = World(here)
    elsewhere = World(there, user=world.user, agent=world.agent_name, chat_id=world.chat_id)
    question = world.ask(schema=CONFIRMATION)

    def card_there():
        session = {"Cookie": f"elicit_session={elsewhere.session}"}
        return elsewhere.person.get(f"{there.url}/questions/{question['id']}/card", headers=session).text

    world.wait(question, 0, wake_on_message="true")
    eventually(lambda: "The agent is listening" in card_there())
    elsewhere.wait(question, 0)
    eventually(lambda: "is not listening for messages" in card_there())
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(world.wait, question, 30, wake_on_message="true")
        eventually(lambda: "The agent is listening" in card_there())
        eventually(lambda: elsewhere.get(question)["agent_waiting"])
        ask_back(elsewhere, question, "Why?")
        assert waiting.result(timeout=10)["thread"][0]["text"] == "Why?"
    elsewhere.respond(question)
    world.wait(question)
    eventually(lambda: elsewhere.get(question)["collected_at"])
