"""A person's own agents."""

from elicit_app.client.connection import Connection
from elicit_app.client.records import CreatedAgent
from elicit_app.client.steps import Steps, operation


class Agents(Connection):
    @operation
    def create_agent(self, name: str) -> Steps[CreatedAgent]:
        """Connect an agent that may ask only you. Needs a personal key. Its `key` is given this once."""
        return CreatedAgent((yield from self._create("/agents", {"name": name}, None)))
