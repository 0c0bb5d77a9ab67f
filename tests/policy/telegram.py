"""The route of a linked Telegram account, through the stand-in for the Bot API."""

from copy import deepcopy

from tests.integrations.outbox import link
from tests.policy.route import ANSWERING, Route, all_but
from tests.support.server import eventually


class Telegram(Route):
    cannot = {
        "The bot only takes people's answers.": all_but(*ANSWERING),
        "An account is linked to a person, and carries no key.": ("accept_with_agent_key",),
    }

    def __init__(self, request):
        super().__init__(request)
        self.bot = self.fixture("telegram")
        self.accounts = {}

    def account(self, person):
        if person.user not in self.accounts:
            self.accounts[person.user] = link(person, self.bot)
        return self.accounts[person.user]

    def look(self, person, question):
        """A copy, since the bot takes the buttons off the message itself when they stop applying."""
        return {**deepcopy(self.account(person).find(question["id"])), "question_id": question["id"]}

    def accept(self, person, seen):
        [approving] = [data for label, data in seen["buttons"].items() if label.endswith(("Confirm", "Run"))]
        self.account(person).tap(seen, data=approving)

    def accept_in_two_steps(self, person, seen):
        account = self.account(person)
        account.tap(seen, data=seen["buttons"]["I understand"])
        armed = account.find(seen["question_id"])
        eventually(lambda: "Back" in armed["buttons"], timeout=40)
        self.accept(person, armed)

    def decline(self, person, seen):
        self.account(person).tap(seen, data=seen["buttons"]["Decline"])
