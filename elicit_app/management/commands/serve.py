import errno
import socket
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from elicit_app.server import database, welcome
from elicit_app.storage import blobs

_BACKLOG = 4096


class Command(BaseCommand):
    help = "Migrate, then serve with daphne, background work included."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listener = _listen(host, port)
        local_host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        local_url = f"http://{local_host}:{listener.getsockname()[1]}"
        settings.ALLOWED_HOSTS += [local_host, socket.gethostname()]
        settings.ELICIT_PUBLIC_URL = settings.ELICIT_PUBLIC_URL or local_url
        _allow_many_connections()
        blobs.check()
        with database.prepared():
            database.join_other_servers()
            welcome.set_up(settings.ELICIT_PUBLIC_URL if settings.ELICIT_BEHIND_TLS else local_url)
        # This thread's connection stays open: it shows the next process to start that this one is here.
        banner = welcome.log_line() if settings.ELICIT_JSON_LOGS else welcome.banner()

        # Imported late: it installs Twisted's reactor.
        from elicit_app.server import daphne

        daphne.run(listener, on_ready=lambda: print(banner, flush=True))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OverflowError:
        raise CommandError(f"--port must be from 0 to 65535, not {port}.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is already in use. Choose another with --port or PORT=."
            ) from None
        raise CommandError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    # Accepted sockets inherit this. Without it a small frame can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setblocking(False)
    return listener


def _allow_many_connections() -> None:
    """Each waiter is an open file, and the usual soft limit is 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 1_000_000 if hard == resource.RLIM_INFINITY else hard
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
