"""Store something of every kind, and keep it for `test_releases`: `python -m tests.surface.keep_release`."""

import json
import subprocess
import sys
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from tests.support.calls import AWKWARD, shell, tool
from tests.support.server import ROOT, Server
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION, World, form
from tests.surface import test_releases

# Records hold links, which must not depend on a test's port.
ENVIRONMENT = {"ELICIT_PUBLIC_URL": "http://elicit.test"}


def post(client, route, **body):
    return client.post(route, json=body).raise_for_status().json()


def upload(world, client, name, content):
    reply = client.post(f"/chats/{world.chat_id}/files", files={"file": (name, content)})
    return reply.raise_for_status().json()["id"]


def forms(world):
    demo = [sys.executable, "-m", "elicit_app", "demo", "--no-wait", "--chat", world.chat_id]
    subprocess.run(demo, env=world.environment(), check=True, capture_output=True)
    for question in world.pending():
        # Time would change it.
        if question["expires_at"]:
            post(world.agent, f"/elicitations/{question['id']}/cancel", reason="Too late")
    question = world.ask("How many, Zoë?", schema=form(count={"type": "integer"}), metadata=AWKWARD)
    post(world.person, f"/chats/{world.chat_id}/messages", text="Of what?", about=question["id"])
    world.respond(question, content={"count": 2**53 + 1}, comment="About").raise_for_status()
    expiring = world.ask("Soon over", expires_in=1)
    assert world.wait(expiring)["status"] == "EXPIRED"


def calls(world):
    session = {"id": "run-1", "label": "Nightly"}
    edited = world.ask(call=tool("refund", AWKWARD, editable=True), session=session)
    world.respond(edited, arguments={**AWKWARD, "digits": "2500"}).raise_for_status()
    world.respond(world.ask(call=shell("rm -rf /srv")), "decline", comment="No").raise_for_status()
    post(world.person, "/rules", agent=world.agent_name, tool="Bash", command="git status", expires_in=3600)
    assert world.ask(call=shell("git status"), session=session)["rule_id"]


def teamwork(world, colleague):
    for person in (world, colleague):
        known = ["--user", person.user, "--agent", world.agent_name, "--chat", world.chat_id]
        world.server.manage("provision", *known, "--group", "oncall").check_returncode()
    world.respond(world.ask("Both of you?", schema=CONFIRMATION, assignees=["@oncall"], quorum=2))
    step = {"after": 1, "to": [colleague.user]}
    urgent = world.ask(
        "Anyone?", schema=CONFIRMATION, assignees=[world.user], priority="urgent", escalate=[step]
    )
    eventually(lambda: colleague.user in world.get(urgent)["assignees"])
    colleague.respond(urgent).raise_for_status()
    handed = world.ask("Yours?", assignees=[world.user])
    post(world.person, f"/elicitations/{handed['id']}/reassign", to=colleague.user, comment="Yours")


def files(world):
    picture = upload(world, world.agent, "icon.png", (ROOT / "docs/images/note.png").read_bytes())
    log = upload(world, world.person, "résumé.log", "Zoë\r\n".encode())
    fields = form(log={"type": "string", "format": "file-id"}, note={"type": "string", "format": "data-url"})
    question = world.ask("Does it look right?", schema=fields, attachments=[picture])
    world.respond(question, content={"log": log, "note": "data:text/plain;base64,aGk="}).raise_for_status()
    post(world.person, f"/chats/{world.chat_id}/messages", attachments=[log])
    return [picture, log]


def addresses(outsider):
    """For someone whom no question concerns, so that nothing is ever sent to them."""
    outsider.server.django(
        "from elicit_app.core import contacts, linking\n"
        "from elicit_app.integrations.push import devices\n"
        f"person = Caller.person(User.objects.get(username={outsider.user!r}))\n"
        "contacts.set_address(person, 'email', 'outsider@elicit.test', is_on=True)\n"
        "for channel, address in (('telegram', '7'), ('slack', 'T1:U1')):\n"
        "    linking.link(channel, linking.new_code(person, channel), address=address, label='outsider')\n"
        "subscription = devices.Subscription('https://push.test/1', 'key', 'secret', '')\n"
        f"devices.add(person, {outsider.session!r}, subscription, label='Phone')"
    )


def keep(server, notes):
    world = World(server, user="reviewer", agent="assistant", staff=True)
    forms(world)
    calls(world)
    teamwork(world, world.colleague(user="colleague"))
    file_ids = files(world)
    addresses(World(server, user="outsider", agent="other"))
    template = {"message": "Ship it?", "form": CONFIRMATION}
    world.person.put("/templates/ship", json=template).raise_for_status()
    pending = world.ask("Still there?")["id"]
    # Presence and receipts are stored in batches, and at a stop.
    server.stop()
    server.start()
    routes = ("/elicitations?limit=200", "/chats", f"/chats/{world.chat_id}/messages?limit=200", "/templates")
    kept = {
        "environment": ENVIRONMENT,
        "user_key": world.user_key,
        "pending": pending,
        "replies": {route: world.person.get(route).json()["results"] for route in routes},
        "files": {file_id: test_releases.hash_of(world.person, file_id) for file_id in file_ids},
        "contacts": test_releases.contacts(server),
    }
    backup = server.manage("backup", notes.with_suffix(".jsonl.gz"))
    assert backup.returncode == 0, backup.stderr
    notes.write_text(json.dumps(kept, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder), **ENVIRONMENT)) as started:
        keep(started.start(), test_releases.FOLDER / f"{version}.json")
