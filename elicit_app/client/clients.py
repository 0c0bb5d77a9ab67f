from elicit_app.client.agents import Agents
from elicit_app.client.answers import Answers
from elicit_app.client.chats import Chats
from elicit_app.client.rules import Rules
from elicit_app.client.steps import Awaiting, Blocking
from elicit_app.client.templates import Templates


class Client(Blocking, Agents, Answers, Chats, Rules, Templates):
    """Holds no connection, so it needs no closing, and threads may share it."""


class AsyncClient(Awaiting, Agents, Answers, Chats, Rules, Templates):
    """The methods of `Client`, awaited. Cancelling a wait leaves its question pending."""
