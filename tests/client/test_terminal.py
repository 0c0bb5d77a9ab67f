"""The commands on a real pseudo-terminal."""

import os
import pty
import select
import subprocess

import pytest

from elicit_app.cli.demo import TOUR
from tests.client.commands import ELICIT, answer_next
from tests.support.server import ROOT, eventually

pytestmark = pytest.mark.runs_once

UP, DOWN, ENTER, ESC = "\x1b[A", "\x1b[B", "\r", "\x1b"


class Terminal:
    def __init__(self, world, arguments, **redirected):
        self.master, slave = pty.openpty()
        settings = {"ELICIT_USER_KEY": world.user_key, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave) | redirected
        self.process = subprocess.Popen(
            [*ELICIT, *arguments], cwd=ROOT, env=world.environment(**settings), **streams
        )
        self.slave = slave
        self.unread = b""

    def see(self, *texts):
        """Gives all that was printed up to the last of them."""
        passed = b""
        for text in map(str.encode, texts):
            while text not in self.unread:
                assert select.select([self.master], [], [], 60)[0], self.unread
                self.unread += os.read(self.master, 65536)
            before, _, self.unread = self.unread.partition(text)
            passed += before + text
        return passed.decode()

    def press(self, keys):
        os.write(self.master, keys.encode())

    def reply(self, title, keys):
        self.see(title, "/help")
        self.press(keys)


@pytest.fixture
def terminal(world):
    opened = []
    yield lambda *arguments, **streams: opened.append(Terminal(world, arguments, **streams)) or opened[-1]
    for one in opened:
        one.process.kill()
        one.process.wait()
        os.close(one.master)
        os.close(one.slave)


def test_arrows_space_enter_and_esc(terminal, world):
    kinds = ("choice", "multi-select", "ranking", "text", "diff", "deadline")
    asked = [world.ask(**dict(TOUR)[kind]) for kind in kinds]
    screen = terminal("inbox", "--watch")
    # The second Enter is a slip, and must not reach the next question.
    screen.reply("Region", DOWN + DOWN + UP + ENTER + ENTER)
    screen.reply("Checks", f" {DOWN}  {DOWN} {ENTER}")
    screen.reply("Priorities", f"{UP} {UP} {ENTER}")
    screen.reply("release branch", ESC)
    screen.see("Esc again")
    screen.press(f"one\ntwo{ENTER}")
    screen.reply("retry loop", ESC)
    screen.see("Esc again")
    screen.press(ESC)
    screen.reply("window", f"n{ENTER}")
    screen.see("Watching")
    assert [one["content"] or one["status"] for one in map(world.get, asked)] == [
        {"region": "us"},
        {"checks": ["Unit tests", "Load test"]},
        {"priorities": ["More currencies", "Faster reports", "Refunds"]},
        {"answer": "one\ntwo"},
        "CANCELLED",
        "DECLINED",
    ]
    late = world.ask("One more?")
    screen.reply("One more?", "\x03")
    assert screen.process.wait(60) == 130 and world.get(late)["status"] == "PENDING"


def test_a_wait_shows_progress(terminal, world):
    screen = terminal("ask", "Name?")
    screen.see("Asked", "Waiting for an answer 0:")
    answer_next(world, content={"answer": "Oak"})
    screen.see('\x1b[K{"answer": "Oak"}')
    assert eventually(lambda: screen.process.poll() == 0, timeout=60)
