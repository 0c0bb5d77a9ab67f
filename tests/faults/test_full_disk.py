"""A database that has run out of space says so, loses nothing, and recovers unaided."""

import psutil
import pytest

from tests.settings import ON_POSTGRESQL
from tests.support.world import CONFIRMATION, World

# PostgreSQL's own error for a full disk, from each write of an event and each new table.
REFUSE = """
CREATE FUNCTION no_row() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;
CREATE FUNCTION no_table() RETURNS event_trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;
CREATE TRIGGER no_row BEFORE INSERT ON elicit_event EXECUTE FUNCTION no_row();
CREATE EVENT TRIGGER no_table ON ddl_command_start WHEN TAG IN ('CREATE TABLE AS') EXECUTE FUNCTION no_table()
"""


def set_full(server, is_full):
    if ON_POSTGRESQL:
        sql = REFUSE if is_full else "DROP FUNCTION no_row, no_table CASCADE"
        server.django(f"from django.db import connection\nconnection.cursor().execute({sql!r})")
    else:
        largest_file = 1 if is_full else psutil.RLIM_INFINITY
        psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_FSIZE, (largest_file, psutil.RLIM_INFINITY))


@pytest.mark.skipif(not psutil.LINUX, reason="Only Linux can limit another process's files.")
def test_writes_and_the_health_check_name_a_full_disk_until_there_is_room(start_server):
    server = start_server()
    world = World(server)
    question = world.ask(schema=CONFIRMATION)
    set_full(server, True)
    for refused in (world.respond(question), world.agent.get(f"{server.url}/healthz")):
        assert refused.status_code == 503
        assert "disk is full" in refused.json()["error"]["message"]
    assert world.get(question)["status"] == "PENDING"
    set_full(server, False)
    assert world.agent.get(f"{server.url}/healthz").status_code == 200
    assert world.respond(question).json()["status"] == "ACCEPTED"
