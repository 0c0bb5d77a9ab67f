import asyncio
import dataclasses
import inspect
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest
from pydantic import BaseModel

from elicit_app import errors
from elicit_app.client import AsyncClient, Client, Elicitation, NotAccepted, Status, connection, forms
from tests.client.commands import answer_next
from tests.support.server import eventually
from tests.support.world import World, form


class Owner(BaseModel):
    name: str


class Plan(BaseModel, strict=True):
    day: date
    owner: Owner
    seats: int | None = None


def test_a_model_comes_back_as_an_instance(client, world, meanwhile):
    meanwhile(answer_next, world, content={"day": "2027-01-04", "owner": {"name": "Ops"}, "seats": 0})
    answer = client.ask("Plan?", Plan)
    assert answer and answer.responded_by == world.user and answer.responded_at.tzinfo
    assert answer.value == answer.parse(Plan) == Plan(day=date(2027, 1, 4), owner=Owner(name="Ops"), seats=0)


@pytest.mark.parametrize(
    ("details", "value"),
    [
        ({}, "free text"),
        ({"options": ["eu", "us"]}, "us"),
        ({"options": '["eu", "us"]'}, "us"),
        ({"options": [0, forms.option(False, "Never")]}, False),
        ({"options": ("Paris, TX", "Paris"), "multiple": True}, ["Paris, TX", "Paris"]),
        ({"options": ["eu"], "other": True}, "mars"),
    ],
)
def test_a_lone_answer_is_the_value(client, world, details, value):
    question = client.create("Which?", **details)
    world.respond(question.raw, content={"answer": value}).raise_for_status()
    assert repr(client.wait(question).value) == repr(value)


@pytest.mark.parametrize("ending", ["DECLINED", "CANCELLED", "EXPIRED", "PENDING"])
def test_only_an_accepted_result_passes_for_consent(client, world, ending):
    schema = form(action={"type": "string", "default": "drop"})
    question = client.create("Drop it?", schema, expires_in=0.2 if ending == "EXPIRED" else None)
    if action := {"DECLINED": "decline", "CANCELLED": "cancel"}.get(ending):
        world.respond(question.raw, action)
    result = client.wait(question, max_wait=0.1 if ending == "PENDING" else None)
    assert (result.status, bool(result), result.accepted, result.content) == (ending, False, False, None)
    for read in (lambda: result.value, lambda: result.parse(Owner)):
        with pytest.raises(NotAccepted, match=ending):
            read()


def test_a_confirmation_is_true_though_its_content_is_empty(client, world, meanwhile):
    meanwhile(answer_next, world)
    result = client.confirm("Go?", danger=True, metadata={"run": 7}, text_format="plain")
    assert result and (result.value, result.danger, result.metadata) == ({}, True, {"run": 7})


@pytest.mark.parametrize(
    ("details", "field"),
    [
        ({"options": '["eu", '}, "options"),
        ({"options": []}, "options"),
        ({"options": [{"label": "EU"}]}, "options"),
        ({"options": ["a"], "schema": form()}, "options"),
        ({"multiple": True}, "options"),
        ({"options": ["Main", "Main"]}, "schema"),
        ({"schema": dict}, "schema"),
        ({"metadata": {"n": float("nan")}}, "metadata.n"),
        ({"metadata": {"text": "\ud800"}}, "metadata.text"),
        ({"metadata": {"day": date.min}}, "body"),
        ({"expire_in": 5}, "expire_in"),
        ({"max_wait": -1}, "max_wait"),
    ],
)
def test_bad_input_names_its_field_and_asks_nothing(client, world, details, field):
    with pytest.raises(errors.Invalid) as raised:
        client.ask("Which?", **{"max_wait": 0, **details})
    assert {problem.field for problem in raised.value.problems} == {field}
    assert world.pending() == []


def test_errors_have_the_servers_classes(client, person):
    question = client.create("Name?", idempotency_key="run ✓")
    assert client.create("Name?", idempotency_key="run ✓").id == question.id
    with pytest.raises(errors.IdempotencyConflict):
        client.create("Other?", idempotency_key="run ✓")
    with pytest.raises(errors.Forbidden):
        client.respond(question, "accept", {"answer": "me"})
    with pytest.raises(errors.NotFound):
        client.get("no such?id#")
    with pytest.raises(errors.Unauthenticated):
        Client(client.url, "wrong").chats()
    person.respond(question, "decline")
    with pytest.raises(errors.AlreadyClosed):
        client.cancel(question)


def test_ask_back_wakes_once_for_each_message_and_loses_none(client, person):
    question = client.create("Drop it?", forms.confirmation())
    person.say("Which one?", about=question.id)
    woken = client.wait(question, wake_on_message=True)
    assert woken.pending and [one.text for one in woken.asked_back] == ["Which one?"]
    person.say("And why?", about=question)
    client.say("Staging.", about=woken)
    woken = client.wait(woken, wake_on_message=True)
    assert [one.text for one in woken.asked_back] == ["And why?"]
    assert client.wait(woken, wake_on_message=True, max_wait=0.1).asked_back == []
    revised = client.create("Drop staging?", replaces=woken)
    assert client.get(question).replaced_by == revised.id


def test_quorum_assignees_inbox_and_snooze(client, person, world):
    other = world.colleague()
    question = client.confirm("Ship?", assignees=[world.user, other.user], quorum=2, max_wait=0)
    assert person.snooze(question, datetime.now(UTC) + timedelta(hours=1)).pending and person.inbox() == []
    person.snooze(question, None)
    assert [one.id for one in person.inbox()] == [question.id]
    assert not person.respond(question, "accept")
    other.respond(question.raw)
    assert [vote["user"] for vote in client.wait(question).votes] == [world.user, other.user]


def test_a_handoff_is_reported(client, person):
    question = client.create("Next?", options=[forms.new_session("go", prefill="Plan it")])
    assert (
        person.respond(question, "accept", {"answer": "go"}, launch="compact").handoff["launch"] == "compact"
    )
    assert client.report_handoff(question, "failed", "No host").handoff["error"] == "No host"


def test_the_webhook_secret(client, world):
    assert client.webhook_secret() == world.agent.get("/webhook").json()["secret"]


def test_chats_and_messages(client, world, monkeypatch):
    monkeypatch.setattr(connection, "_PAGE_SIZE", 2)
    said = [client.say(f"Step {number}") for number in range(5)]
    client.edit_message(said[1], "Changed")
    assert client.delete_message(said[2]).deleted
    assert [one.text for one in client.messages(after=said[0])] == ["Changed", "Step 3", "Step 4"]
    assert len(client.messages(limit=3)) == 3

    homeless = Client(client.url, world.agent_key)
    assert homeless.get_chat().id == world.chat_id
    assert client.create_chat("Second").people == [world.user]
    with pytest.raises(errors.Invalid, match="several chats"):
        homeless.say("Where?")


@pytest.mark.parametrize("earlier", [[], ["Old news"]])
def test_a_message_between_two_polls_is_not_missed(client, person, monkeypatch, earlier):
    for text in earlier:
        person.say(text)
    poll = Client._poll

    def poll_then_write(self, path, deadline, **query):
        page = yield from poll(self, path, 0, **query)
        person.say("Hello", idempotency_key="once")
        return page

    monkeypatch.setattr(Client, "_poll", poll_then_write)
    assert [one.text for one in client.wait_for_messages(max_wait=30)] == ["Hello"]


def test_templates_are_stored_listed_and_cast(server):
    staff = World(server, staff=True)
    agent, name = Client(server.url, staff.agent_key), f"deploy-{staff.user}"
    Client(server.url, staff.user_key).store_template(
        name, form(), message="Deploy {service}?", slots=["service"], example_slots={"service": "web"}
    )
    assert name in [one.name for one in agent.templates()]
    assert agent.create(template=name, slots={"service": "billing"}).message == "Deploy billing?"


def test_the_async_client_waits_on_many_at_once(world, client):
    agent = AsyncClient(client.url, world.agent_key, world.chat_id)

    def answer_all():
        eventually(lambda: len(world.pending()) == 10, timeout=60)
        for question in world.pending():
            world.respond(question, content={"answer": question["message"]})

    async def scenario():
        with pytest.raises(errors.NotFound):
            await agent.get("unknown")
        *answers, _ = await asyncio.gather(
            *(agent.ask(str(n)) for n in range(10)), asyncio.to_thread(answer_all)
        )
        left = await agent.create("Left open?")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(agent.wait(left), 0.2)
        return [one.value for one in answers], await agent.elicitations(status=Status.PENDING)

    # On a thread of its own, since a browser's event loop may be running on this one.
    with ThreadPoolExecutor() as pool:
        values, pending = pool.submit(asyncio.run, scenario()).result()
    assert values == list(map(str, range(10))) and [one.message for one in pending] == ["Left open?"]
    assert inspect.iscoroutinefunction(agent.ask) and inspect.signature(agent.ask) == inspect.signature(
        client.ask
    )


def test_another_agents_message_does_not_hide_an_ask_back(client, person, world):
    question = client.create("Go?")
    person.say("Which cluster?", about=question)
    World(world.server, user=world.user, chat_id=world.chat_id).say("Not mine", about=question.id)

    woken = client.wait(question.id, wake_on_message=True, max_wait=20)
    assert [message.text for message in woken.asked_back] == ["Which cluster?"]
    client.say("The blue one", about=question)
    assert client.get(question).asked_back == []


def test_a_record_is_the_callers_own_and_reads_as_before(client, person, world):
    world.colleague()
    question = person.respond(client.create("Go?", forms.confirmation(), quorum=2), "accept")
    assert json.loads(json.dumps(question.votes))[0]["user"] == world.user
    question.comment = "Mine"
    assert pickle.loads(pickle.dumps(question)).comment == "Mine"
    assert not dataclasses.is_dataclass(question)
    assert question != client.get(question) and len({question, question}) == 1


def test_a_server_too_old_to_say_is_taken_to_want_two_steps(client):
    raw = client.create("Go?").raw
    assert raw.pop("two_step") is False
    assert Elicitation(raw).two_step is True
