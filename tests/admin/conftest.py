import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client

from elicit_app.core import answering, asking, keys, provisioning
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.protocol import Action


class Team:
    """A person, an agent and their chat, in this process."""

    def __init__(self, person="ada", agent="deployer"):
        self.person, self.agent, self.chat = self.parties = provisioning.provision(person, agent)
        self.secret = keys.issue(self.agent)
        self.asker = keys.identify(self.secret)

    def ask(self, message="Go ahead?", schema=None, **fields):
        return asking.ask(self.chat.id, Question(message, schema, **fields), by=self.asker).elicitation

    def respond(self, question, action="accept", **fields):
        answering.respond(question, Action(action), by=Caller.person(self.person), understood=True, **fields)
        return question


@pytest.fixture
def make_team(db):
    return Team


@pytest.fixture
def team(make_team):
    return make_team()


def _signed_in(user):
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    client.user = user
    return client


@pytest.fixture
def root(db):
    """A superuser's browser."""
    return _signed_in(User.objects.create_superuser("root"))


@pytest.fixture
def clerk(db):
    """Gives the browser of a member of staff who has just these permissions."""

    def make(*permissions):
        user = User.objects.create_user(f"clerk-{User.objects.count()}", is_staff=True)
        user.user_permissions.set([Permission.objects.get(codename=name) for name in permissions])
        return _signed_in(user)

    return make
