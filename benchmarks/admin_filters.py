"""The admin over 1,000 and 1,000,000 questions: `python -m benchmarks.admin_filters SMALL BIG`.

Both are URLs of scratch databases on this machine, as in DATABASE_URL. An empty one is filled and indexed
first, which takes minutes. The figures are processor time, PostgreSQL's included, so that other load does not
count.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import dj_database_url
import django
from django.core.management import call_command
from django.db import connections
from django.db.utils import ConnectionHandler
from django.test import Client

from tests.admin.pages import QUESTIONS

ROUNDS = 5


def pages(rare_chat: str, old_id: str) -> dict[str, str]:
    """Each list is a full page at either size. The rare values are on the oldest rows alone."""
    filters = {
        "unfiltered": "",
        "an old page": f"before={old_id}",
        "pending": "status=PENDING",
        "common status": "status=ACCEPTED",
        "rare status": "status=CANCELLED",
        "rare agent": "agent=agent-rare",
        "rare person": "person=person-rare",
        "rare chat": f"chat={rare_chat}",
        "common tool": "tool=tool-3",
        "rare tool": "tool=tool-rare",
        "old dates": f"since={date.today() - timedelta(days=70)}&until={date.today() - timedelta(days=60)}",
        "rare agent, common status": "agent=agent-rare&status=ACCEPTED",
        "common tool, common status": "tool=tool-3&status=ACCEPTED",
        "rare chat, common status": f"chat={rare_chat}&status=ACCEPTED",
        "search, common word": "q=region",
        "danger": "danger=yes",
        "rare session": "session=session-rare",
        "search, rare word": "q=quokka",
        "search, rare tool": "q=tool-rare",
        "search, rare and common": "q=quokka+region&status=ACCEPTED",
        "search, rare of common parts": "q=restorder",
        "search, rare and too short": "q=qu",
    }
    lists = {name: f"{QUESTIONS}?{query}" for name, query in filters.items()}
    lists |= {"own chats, rare word": "/search?q=quokka", "own chats, common word": "/search?q=region"}
    return lists | {"overview, 30 days": "/admin/", "overview, 90 days": "/admin/?days=90"}


def processor_seconds(database: Any) -> float:
    if database.vendor == "sqlite":
        return time.process_time()
    backend = Path(f"/proc/{database.connection.info.backend_pid}/schedstat")
    return time.process_time() + int(backend.read_text().split()[0]) / 1e9


def timer(url: str, count: int) -> Callable[[str], float]:
    # These need Django set up.
    from benchmarks import search_index
    from elicit_app.core import provisioning
    from elicit_app.models import Chat, Elicitation, SearchEntry
    from tests.admin import history

    database = connections["default"] = ConnectionHandler({"default": dj_database_url.parse(url)})["default"]
    call_command("migrate", verbosity=0)
    if not Elicitation.objects.exists():
        history.fill(count)
    if database.vendor == "postgresql":
        # The time of parallel workers would go uncounted.
        database.cursor().execute("SET max_parallel_workers_per_gather = 0")
    if not SearchEntry.objects.exists():
        search_index.build(lambda: processor_seconds(database))
    browser = Client(headers={"host": "localhost"})
    # As a member of every chat, which is the most that anyone's own search can cover.
    for chat in Chat.objects.all():
        person, *_ = provisioning.provision("staff", "agent-0", chat_id=chat.id, staff=True)
    browser.force_login(person)
    oldest = Elicitation.objects.order_by("id")
    paths = pages(oldest[0].chat_id, oldest[100].id)

    def milliseconds(name: str) -> float:
        connections["default"] = database
        start = processor_seconds(database)
        assert browser.get(paths[name]).status_code == 200
        return 1000 * (processor_seconds(database) - start)

    return milliseconds


def main(small_url: str, big_url: str) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    timers = timer(small_url, 1000), timer(big_url, 1_000_000)
    for name in pages("", ""):
        first, *rounds = [[timed(name) for timed in timers] for _ in range(ROUNDS + 1)]
        small, big = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{name:30}{small:6.0f} ms{big:6.0f} ms{big / small:6.2f}x  first: {first[1]:.0f} ms", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
