"""A retry finds its question, whichever release stored it."""

from dataclasses import dataclass, field

import pytest

from elicit_app.core import asking
from elicit_app.core.question import Question
from elicit_app.protocol.errors import IdempotencyConflict


@dataclass
class Later(Question):
    priority: str = "normal"
    escalate: list = field(default_factory=list)


def test_a_fingerprint_is_the_one_that_the_first_release_stored():
    assert (
        Question("Go?", danger=True).fingerprint("chat_1")
        == "2fdeeaaaec78c675532a157da7483c43f42a8abb6a1721a31606e95688e68fc2"
    )


def test_a_new_field_at_its_default_changes_no_fingerprint(team):
    def ask(question):
        return asking.ask(team.chat.id, question, by=team.asker, key="once")

    first = ask(Question("Go?")).elicitation
    assert ask(Later("Go?")).elicitation == first
    with pytest.raises(IdempotencyConflict):
        ask(Later("Go?", priority="urgent"))
