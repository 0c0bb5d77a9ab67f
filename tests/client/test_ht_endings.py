"""`ht ask` ends, and takes its question with it, whatever becomes of the server or the terminal."""

import os
import pty
import signal
import socket
import subprocess

import pytest

from elicit_app.client import Unreachable, transport
from tests.client.commands import ELICIT, next_question
from tests.support.server import ROOT

pytestmark = pytest.mark.runs_once


def test_the_timeout_holds_when_the_server_goes_away(elicit, monkeypatch):
    send = transport.send

    def until_asked(request):
        if "/wait" in request.url:
            raise Unreachable("The server is gone.")
        return send(request)

    monkeypatch.setattr(transport, "send", until_asked)
    ran = elicit("ht", "ask", "yesno", "Go?", "--timeout", "100")
    assert (ran.code, ran.out) == (2, "") and "timed out" in ran.err


def test_the_timeout_holds_when_the_server_was_never_there(elicit):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        ran = elicit("ht", "ask", "yesno", "Go?", "--timeout", "100", ELICIT_URL=url)
    assert (ran.code, ran.out) == (2, "") and "Cannot reach" in ran.err


def test_a_hang_up_withdraws_the_question(world):
    master, slave = pty.openpty()
    command = [*ELICIT, "ht", "ask", "yesno", "Go?"]
    # Whatever started the tests may ignore the signal, and a child would inherit that.
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    asking = subprocess.Popen(command, cwd=ROOT, env=world.environment(), stderr=slave)
    signal.signal(signal.SIGHUP, usual)
    try:
        question = next_question(world)
        os.read(master, 1)
        os.close(master)
        asking.send_signal(signal.SIGHUP)
        assert asking.wait(60) != 0
        assert world.get(question)["status"] == "CANCELLED"
    finally:
        asking.kill()
        asking.wait()
        os.close(slave)
