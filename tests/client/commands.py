"""Running `elicit` as its users do, and playing the person who answers."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from elicit_app.client import AsyncClient
from tests.support.loops import run_async
from tests.support.server import ROOT, eventually

ELICIT = [sys.executable, "-m", "elicit_app"]


class Ran(NamedTuple):
    code: int
    out: str
    err: str


class Process(subprocess.Popen):
    def __init__(self, world, command, **environment):
        found = world.environment(
            PYTHONPATH=ROOT,
            PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            **environment,
        )
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        super().__init__(command, env=found, encoding="utf-8", **pipes)

    def finish(self, stdin=None):
        out, err = self.communicate(stdin, timeout=90)
        return Ran(self.returncode, out, err)


class Awaited:
    """An `AsyncClient`, called as a `Client` is."""

    def __init__(self, *arguments, **options):
        self.client = AsyncClient(*arguments, **options)

    def __getattr__(self, name):
        return lambda *arguments, **options: run_async(getattr(self.client, name)(*arguments, **options))


@contextmanager
def standing_in(reply):
    """A loopback server whose `reply(request)` gives a status, headers and body, or `None` to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if found := reply(self):
                self.send_response(found[0])
                for name, value in {"Content-Length": len(found[2]), **found[1]}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(found[2])

        do_GET = do_POST = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def next_question(world):
    (question,) = eventually(world.pending, timeout=60)
    return question


def answer_next(world, action="accept", **fields):
    question = next_question(world)
    world.respond(question, action, **fields).raise_for_status()
    return question
