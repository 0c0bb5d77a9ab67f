from contextlib import closing, suppress

import pytest
from django.utils import timezone

from elicit_app import addresses
from elicit_app.core import channels
from elicit_app.delivery import outbound, queue
from elicit_app.delivery.outcomes import Failed, Skipped
from elicit_app.models import Delivery, Lease
from elicit_app.runtime import pool
from tests.integrations.push.service import PushService
from tests.support.loops import run_async
from tests.support.server import Server, migrated
from tests.support.team import signed_in

ANDROID = "Mozilla/5.0 (Linux; Android 15; K) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36"


@pytest.fixture(scope="session")
def running_service():
    with closing(PushService()) as started:
        yield started


@pytest.fixture
def service(running_service, settings):
    """A test fails if it leaves a refusal that it has not taken from the list."""
    settings.ELICIT_WEBHOOK_ALLOW = [addresses.allowance(f"127.0.0.1:{running_service.port}")]
    running_service.refusals.clear()
    yield running_service
    assert running_service.refusals == []


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, running_service):
    """With nothing set up, but leave to reach the push service."""
    allowed = f"127.0.0.1:{running_service.port}"
    server = Server(migrated(tmp_path_factory.mktemp("pushing")), ELICIT_WEBHOOK_ALLOW=allowed)
    yield server.start()
    server.close()


@pytest.fixture
def add_device(service):
    """Signs a person in on a new browser and turns push on. The subscription's `site` is that browser."""

    def add(person, user_agent=ANDROID):
        site = signed_in(person)
        made = service.subscribe(site.get("/settings/push/key").json()["key"])
        reply = site.post("/settings/push/subscribe", made.fields, headers={"User-Agent": user_agent})
        assert reply.status_code == 200, reply.content
        made.site = site
        return made

    return add


@pytest.fixture
def device(team, add_device):
    return add_device(team.person)


@pytest.fixture
def deliver(service, monkeypatch):
    """Does the worker's job in this thread, as if every wait were over. Each delivery gets one attempt."""
    post = outbound.post

    async def here(function, *arguments):
        return function(*arguments)

    async def elsewhere(*arguments):
        return run_async(post(*arguments))

    monkeypatch.setattr(pool, "run", here)
    monkeypatch.setattr(outbound, "post", elsewhere)

    def run():
        Lease.objects.all().delete()
        Delivery.objects.filter(state="queued").update(due_at=timezone.now())
        for due in queue.due(["push"], [], []):
            if batch := queue.begin(due):
                queue.finish(batch, _attempt(batch))

    return run


def _attempt(batch):
    try:
        with suppress(StopIteration):
            channels.named("push").send(batch).send(None)
    except (Failed, Skipped) as problem:
        return problem
    return None
