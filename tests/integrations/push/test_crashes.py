"""A question is announced, and its notification taken back, with the server killed between the steps."""

from contextlib import closing

from tests.integrations.outbox import deliveries, make_due, pages, settled
from tests.support.server import Server, migrated
from tests.support.world import CONFIRMATION, World


def subscribe(world, service):
    site = pages(world)
    made = service.subscribe(site.get("/settings/push/key").json()["key"])
    site.post("/settings/push/subscribe", data=made.fields).raise_for_status()
    return made


def test_a_kill_at_any_step_loses_nothing(tmp_path, service):
    settings = {"ELICIT_WEBHOOK_ALLOW": f"127.0.0.1:{service.port}", "ELICIT_LEASE_SECONDS": 2}
    with closing(Server(migrated(tmp_path), **settings).start()) as server:
        world = World(server)
        device = subscribe(world, service)
        device.replies = ["hang"]
        question = world.ask(schema=CONFIRMATION)

        # Queued, and not yet sent.
        server.kill()
        make_due(world, question)
        server.start()
        first = device.wait()

        # Taken by the service, and not yet marked as sent. The repeat replaces the first.
        server.kill()
        server.start()
        repeat = device.wait(2)
        assert (repeat.shown, repeat.headers["topic"]) == (first.shown, first.headers["topic"])
        assert first.shown["tag"] == question["id"]
        settled(world, question, "sent")

        # Answered, and not yet taken back.
        world.respond(question).raise_for_status()
        server.kill()
        assert deliveries(world, question, kind="update", state="queued")
        server.start()
        assert device.wait(3).message["closed"] == [question["id"]]
        assert device.endpoint[-20:] not in server.log
