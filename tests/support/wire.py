"""A loopback relay in front of a server, which a test can cut, or make as hard on websockets as a proxy."""

import socket
import threading
from contextlib import suppress


class Wire:
    def __init__(self, server):
        self._target = ("127.0.0.1", server.port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._open = []
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_cut = False
        # If set, each connection is dropped after this many bytes from the server, mid-frame or not.
        self.budget = None
        self.connections = 0
        # What a new websocket meets: "pass", "refuse", or "ignore", which never answers its handshake.
        self.upgrades = "pass"
        self._websockets = []
        self._muted = set()

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.cut()
        _hang_up(self._listener)

    def cut(self):
        self.is_cut = True
        while self._open:
            _hang_up(self._open.pop())

    def mend(self):
        self.is_cut = False

    def mute_websockets(self):
        """From now on, discard the bytes of each open websocket, and close neither end."""
        self._muted.update(self._websockets)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self.is_cut:
                    client.close()
                    continue
                server = socket.create_connection(self._target)
                self._open += [client, server]
                self.connections += 1
                for ends in ((client, server, None), (server, client, self.budget)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target, budget):
        with suppress(OSError):
            while budget != 0 and (data := source.recv(min(budget or 65536, 65536))):
                if data.startswith(b"GET /ws/"):
                    self._meet_upgrade(source, target)
                if source not in self._muted:
                    target.sendall(data)
                budget = budget and budget - len(data)
        if source not in self._muted:
            _hang_up(source, target)

    def _meet_upgrade(self, client, server):
        self._websockets += [client, server]
        if self.upgrades == "ignore":
            self._muted |= {client, server}
        elif self.upgrades == "refuse":
            client.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            _hang_up(client, server)


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
        end.close()
