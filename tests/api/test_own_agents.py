"""A person connects an agent of their own."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User

from elicit_app.calls.scopes import Scope
from elicit_app.client import Client
from elicit_app.core import asking, keys, own_agents, people, provisioning, rules
from elicit_app.core.caller import SERVER
from elicit_app.core.question import Question
from elicit_app.errors import Conflict, Forbidden, Invalid, Unauthenticated
from elicit_app.models import Agent, SiteSettings
from tests.support.team import Team, signed_in
from tests.support.world import World, api, fields_of


def test_it_asks_its_owner_and_nobody_else(world):
    made = Client(world.server.url, world.user_key).create_agent(f"{world.user}-bot")
    assert made.key not in repr(made)
    with api(world.server, made.key) as agent:
        question = agent.post("/elicitations", json={"chat_id": made.chat_id, "message": "Name?"}).json()
        world.respond(question, content={"answer": "Ada"}).raise_for_status()
        assert agent.get(f"/elicitations/{question['id']}/wait").json()["content"] == {"answer": "Ada"}
        assert [(chat["people"], chat["agents"]) for chat in agent.get("/chats").json()["results"]] == [
            ([world.user], [made.name])
        ]
        assert agent.post("/chats", json={"people": [world.colleague().user]}).status_code == 403


def test_a_repeat_gets_the_same_key(world):
    def post(name, key="first"):
        return world.person.post("/agents", json={"name": name}, headers={"Idempotency-Key": key})

    name = f"{world.user}-bot"
    first, again = post(name), post(name)
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert sorted(first.json()) == ["chat_id", "key", "name"]
    assert post(f"{name}2").json()["error"]["code"] == "idempotency_conflict"
    assert fields_of(post(name, "second")) == ["name"]


def test_one_of_several_people_gets_a_name(server):
    rivals = [World(server) for _ in range(4)]
    name = f"bot-{rivals[0].user}"
    spellings = [name, name.upper(), name.title(), name]
    with ThreadPoolExecutor() as pool:
        replies = pool.map(
            lambda one, name: one.person.post("/agents", json={"name": name}), rivals, spellings
        )
    assert sorted(reply.status_code for reply in replies) == [201, 409, 409, 409]


@pytest.mark.parametrize(
    "name", ["deployer", "DEPLOYER", "\uff44eployer", "Ada", "émile", "disconnected", "Connected"]
)
def test_a_taken_name_gives_nothing(team, name):
    other = Team("Émile", "scout").answerer
    own_agents.connect("connected", by=other)
    own_agents.disconnect(own_agents.connect("disconnected", by=other).agent, by=other)
    with pytest.raises(Conflict, match="taken"):
        own_agents.connect(name, by=team.answerer)
    assert list(team.person.agents.all()) == [team.agent]


@pytest.mark.parametrize(
    "name", ["", " ", "@ops", "a  b", "a\nb", "deployer\u200b", "x\u3164", "a\0", "x" * 61]
)
def test_a_name_is_plain(team, name):
    with pytest.raises(Invalid, match="letters and digits"):
        own_agents.connect(name, by=team.answerer)


def test_nothing_passes_to_the_next_connection_of_a_name(team):
    first = own_agents.connect("laptop", by=team.answerer)
    question = asking.ask(first.chat.id, Question("Go?"), by=keys.identify(first.key)).elicitation
    rules.make(Scope(tool="read"), by=team.answerer, agent="laptop", expires_in=60)
    own_agents.disconnect(first.agent, by=team.answerer)

    second = own_agents.connect("Laptop", by=team.answerer)
    assert (second.agent, second.chat) == (first.agent, first.chat)
    question.refresh_from_db()
    assert (question.status, rules.live().count()) == ("CANCELLED", 0)
    with pytest.raises(Unauthenticated):
        keys.identify(first.key)


def test_staff_decide_whether_and_how_many(team):
    SiteSettings.objects.create(pk=1, most_own_agents=1)
    first = own_agents.connect("one", by=team.answerer)
    with pytest.raises(Invalid, match="limit of 1"):
        own_agents.connect("two", by=team.answerer)
    own_agents.disconnect(first.agent, by=team.answerer)
    Agent.objects.filter(name="one").update(is_active=False)
    with pytest.raises(Conflict, match="Staff have deactivated"):
        own_agents.connect("one", by=team.answerer)
    second = own_agents.connect("two", by=team.answerer)

    SiteSettings.objects.update(own_agents=False, most_own_agents=5)
    with pytest.raises(Forbidden, match="turned off"):
        own_agents.connect("three", by=team.answerer)
    page = signed_in(team.person).post("/settings/agents", {"name": "three"}).text
    assert "Connect an agent</button>" not in page and "Disconnect two" in page
    assert keys.identify(second.key).name == "two"


def test_names_cannot_be_hoarded(team, monkeypatch):
    monkeypatch.setattr(own_agents, "MOST_EVER", 1)
    own_agents.disconnect(own_agents.connect("one", by=team.answerer).agent, by=team.answerer)
    with pytest.raises(Invalid, match="Connect one of those again"):
        own_agents.connect("two", by=team.answerer)


def test_deactivating_a_person_disconnects_their_agents_for_good(team):
    made = own_agents.connect("laptop", by=team.answerer)
    for team.person.is_active in (False, True):
        people.update(team.person, ["is_active"], by=SERVER)
        with pytest.raises(Unauthenticated):
            keys.identify(made.key)
    assert keys.identify(team.secret).name == "deployer"


def test_only_its_owner_disconnects_it_and_not_from_an_older_tab(team):
    made = own_agents.connect("laptop", by=team.answerer)
    path = f"/settings/agents/{keys.find(made.key).pk}/disconnect"
    assert signed_in(User.objects.create_superuser("root")).post(path).status_code == 404
    browser = signed_in(team.person)
    assert "is disconnected" in browser.post(path, follow=True).text
    again = own_agents.connect("laptop", by=team.answerer)
    assert "out of date" in browser.post(path, follow=True).text
    assert keys.identify(again.key).name == "laptop"


@pytest.mark.parametrize(
    ("user", "agent", "complaint"),
    [
        ("bob", "laptop", "ada's own agent"),
        ("ADA", "deployer", "already exists"),
        ("bob", "Deployer", "already exists"),
        ("@ops", "deployer", "marks a group"),
    ],
)
def test_provision_takes_no_name_that_could_be_mistaken(team, user, agent, complaint):
    own_agents.connect("laptop", by=team.answerer)
    with pytest.raises(Invalid, match=complaint):
        provisioning.provision(user, agent)
    assert User.objects.count() == 1
