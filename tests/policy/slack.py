"""The route of a linked Slack account, through the stand-in for a workspace."""

from copy import deepcopy

from tests.integrations.slack.block_kit import buttons
from tests.integrations.slack.member import link, says
from tests.policy.route import ANSWERING, Route, all_but


class Slack(Route):
    cannot = {
        "The app only takes people's answers.": all_but(*ANSWERING),
        "An account is linked to a person, and carries no key.": ("accept_with_agent_key",),
    }

    def __init__(self, request):
        super().__init__(request)
        self.workspace = self.fixture("slack")
        self.workspace.allowances.clear()
        self.members = {}

    def member(self, person):
        if person.user not in self.members:
            self.members[person.user] = link(person, self.workspace)
        return self.members[person.user]

    def look(self, person, question):
        """A copy, since the app takes the buttons off the message itself when they stop applying."""
        return {**deepcopy(self.member(person).card(question)), "question": question}

    def accept(self, person, seen):
        [approving] = [label for label in buttons(seen["blocks"]) if label.endswith(("Confirm", "Run"))]
        self.member(person).press(seen, approving)

    def accept_in_two_steps(self, person, seen):
        member = self.member(person)
        member.press(seen, "I understand")
        armed = member.card(seen["question"])
        says(armed, "Last step")
        self.accept(person, armed)

    def decline(self, person, seen):
        self.member(person).press(seen, "Decline")
