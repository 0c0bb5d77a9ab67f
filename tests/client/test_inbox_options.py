"""`elicit inbox`: options that are numbers, going back, and what the card shows."""

import pytest

from elicit_app.protocol import builders
from tests.client.test_inbox import inbox  # noqa: F401
from tests.client.test_terminal import DOWN, ENTER, ESC, UP, terminal  # noqa: F401
from tests.support.server import eventually
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.runs_once

# ruff: noqa: F811

SIZES = ["1", "2", "4", "8", "0.5"]


@pytest.mark.parametrize(
    ("field", "lines", "answer"),
    [
        (builders.choice(SIZES), ["3", "4"], "4"),
        (builders.choice(SIZES), ["0.5"], "0.5"),
        (builders.choice(["4", "1", "2"], default="1"), [""], "1"),
        (builders.choice(SIZES, other="Other"), ["other", "16", "confirm"], "16"),
        (builders.multi(SIZES), ["4, 0.5"], ["4", "0.5"]),
        (builders.ranking(["3", "1", "2"]), ["1,2"], ["1", "2", "3"]),
    ],
)
def test_options_that_are_numbers_go_by_their_label(inbox, world, field, lines, answer):
    question = world.ask(schema=builders.form({"size": field}))
    shown = inbox(*lines)
    assert world.get(question)["content"] == {"size": answer}
    assert "  - 2\n" in shown and ". 2\n" not in shown


def test_arrows_pick_among_numbers_and_esc_leaves_own_words(terminal, world):
    question = world.ask(schema=builders.form({"size": builders.choice(["4", "1", "2"], "Size", other=True)}))
    screen = terminal("inbox")
    screen.reply("Size", UP + ENTER)
    screen.see("Esc goes back")
    screen.press("half a thought" + ESC)
    screen.reply("Size", DOWN + ENTER)
    assert eventually(lambda: world.get(question)["content"], timeout=40) == {"size": "4"}


def test_the_description_of_the_form_is_shown(inbox, world):
    world.ask(schema={**CONFIRMATION, "description": "This also deletes the backups."})
    assert "│ This also deletes the backups." in inbox("/skip")
