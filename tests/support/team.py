"""A person, an agent and their chat in the test's own process, which needs no server."""

from django.test import Client

from elicit_app.core import answering, asking, chats, keys, messages, provisioning
from elicit_app.core.caller import SERVER, Caller
from elicit_app.core.question import Question
from elicit_app.protocol import Action


class Team:
    def __init__(self, person="ada", agent="deployer", chat_id=""):
        self.parties = provisioning.provision(person, agent, chat_id=chat_id)
        self.person, self.agent, self.chat = self.parties
        self.secret = keys.issue(self.agent)
        self.asker = keys.identify(self.secret)
        self.answerer = Caller.person(self.person)

    def colleague(self, name):
        return Team(name, self.agent.name, self.chat.id)

    def leave(self):
        chats.remove_member(self.chat.members.get(user=self.person), by=SERVER)

    def rejoin(self):
        chats.add_member(self.chat, self.person, by=SERVER)

    def ask(self, message="Go ahead?", schema=None, **fields):
        return asking.ask(self.chat.id, Question(message, schema, **fields), by=self.asker).elicitation

    def write(self, question, text):
        """As the agent, on the question's card."""
        return messages.post(self.chat.id, text, by=self.asker, about=question)[0]

    def edit(self, message, text):
        messages.edit(message, text, by=self.asker)

    def delete(self, message):
        messages.delete(message, by=self.asker)

    def respond(self, question, action="accept", **fields):
        answering.respond(question, Action(action), by=self.answerer, understood=True, **fields)
        return question


def signed_in(user):
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    client.user = user
    return client
