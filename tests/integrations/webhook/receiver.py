"""A loopback server that takes webhooks, and answers as it is told to."""

import json
import secrets
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.server import eventually


class Loopback(ThreadingHTTPServer):
    """Hands each request, with its body, to `self.answer`."""

    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        # The sender may have been killed meanwhile.
        with suppress(ConnectionError):
            length = int(self.headers.get("Content-Length", 0))
            if len(body := self.rfile.read(length)) == length:
                self.server.answer(self, body)

    do_GET = do_POST

    def reply(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Call(NamedTuple):
    headers: dict
    body: bytes

    @property
    def data(self):
        return json.loads(self.body)["data"]


class Hook:
    def __init__(self, url, replies):
        self.url = url
        self.replies = list(replies)
        self.calls = []

    def wait(self, count=1):
        eventually(lambda: len(self.calls) >= count, timeout=40)
        return self.calls[count - 1]


class Receiver(Loopback):
    def __init__(self, tls=None):
        self.hooks = {}
        super().__init__(tls)

    def hook(self, *replies):
        """Each reply is a status, (status, headers), "hang" or "endless". After them, all are 204."""
        path = f"/{secrets.token_hex(4)}?from=elicit"
        self.hooks[path] = Hook(self.url + path, replies)
        return self.hooks[path]

    def answer(self, request, body):
        hook = self.hooks[request.path]
        reply = hook.replies.pop(0) if hook.replies else 204
        hook.calls.append(Call({name.lower(): value for name, value in request.headers.items()}, body))
        if reply == "hang":
            self.closing.wait()
        elif reply == "endless":
            request.reply(200, {"Content-Length": 10**15})
            while not self.closing.is_set():
                request.wfile.write(b"x" * 65536)
        else:
            request.reply(*reply if isinstance(reply, tuple) else [reply])
