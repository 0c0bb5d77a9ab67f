"""Files on questions, messages and answers."""

from tests.support.files import png, upload
from tests.support.sockets import frames_until, open_socket
from tests.support.world import CONFIRMATION, World, fields_of, form


def test_a_question_has_its_files_in_order_wherever_it_is_read(world):
    note, shot = upload(world), upload(world, png(), "shot.png")
    with open_socket(world, key=world.agent_key) as socket:
        question = world.ask(schema=CONFIRMATION, attachments=[shot["id"], note["id"], shot["id"]])
        frame = frames_until(socket, "elicitation.created")[-1]
    answered = world.respond(question).json()
    for record in (question, frame["elicitation"], answered, world.wait(question)):
        assert record["attachments"] == [shot, note]
    assert note["preview"] == "A note.\n"
    assert world.ask()["attachments"] == []


def test_a_message_needs_text_or_files(world):
    note, address = upload(world, by=world.person), f"/chats/{world.chat_id}/messages"
    posted = world.person.post(address, json={"attachments": [note["id"]]}).json()
    assert (posted["text"], posted["attachments"]) == ("", [note])
    assert world.messages() == [posted]
    for empty in ({}, {"text": ""}, {"attachments": []}):
        assert fields_of(world.person.post(address, json=empty)) == ["text"]


def test_a_file_is_attached_only_in_its_own_chat_and_within_the_limit(world):
    foreign, own = upload(World(world.server, agent=world.agent_name))["id"], upload(world)["id"]
    routes = {"/elicitations": {"chat_id": world.chat_id, "message": "?"}}
    routes[f"/chats/{world.chat_id}/messages"] = {}
    for route, body in routes.items():
        refused = world.agent.post(route, json=body | {"attachments": [own, foreign, "note.txt"]})
        assert fields_of(refused) == ["attachments.1", "attachments.2"]
        refused = world.agent.post(route, json=body | {"attachments": [f"file_{n}" for n in range(21)]})
        assert "limit of 20 attachments" in refused.text
    assert world.messages() == []


def test_a_key_is_repeated_only_with_the_same_files(world):
    one, other = (upload(world, content)["id"] for content in (b"one", b"other"))
    routes = {"/elicitations": {"chat_id": world.chat_id, "message": "?"}}
    routes[f"/chats/{world.chat_id}/messages"] = {"text": "Here"}
    for route, body in routes.items():
        statuses = [
            world.agent.post(route, json=body | {"attachments": ids}, headers={"Idempotency-Key": "k"})
            for ids in ([one], [one], [other], [])
        ]
        assert [response.status_code for response in statuses] == [201, 200, 409, 409]


def test_what_was_shown_outlives_edits_and_deletions(world):
    before, after = upload(world, b"before"), upload(world, b"after")
    question = world.ask(schema=CONFIRMATION, attachments=[before["id"]])
    said = world.say("And now", about=question["id"], attachments=[after["id"]])
    assert world.respond(question, revision=question["revision"]).status_code == 409
    world.respond(question).raise_for_status()
    address = f"/chats/{world.chat_id}/messages"
    assert world.agent.patch(f"{address}/{said['id']}", json={"text": "Or"}).json()["attachments"] == [after]
    assert world.agent.patch(f"{address}/{said['id']}", json={"text": "Or", "attachments": []}).is_error
    for message_id in (said["id"], question["message_id"]):
        assert world.agent.delete(f"{address}/{message_id}").json()["attachments"] == []
    record = world.get(question)
    assert (record["attachments"], record["thread"]) == ([before], [])
    assert record["shown"]["thread"][0]["attachments"] == [after]
    assert world.person.get(f"/files/{after['id']}").content == b"after"


def test_no_rule_or_bulk_decision_accepts_what_has_files_to_look_at(world):
    call, attached = {"name": "deploy", "arguments": {}}, [upload(world)["id"]]
    rule = {"agent": world.agent_name, "tool": "deploy", "expires_in": 60}
    world.person.post("/rules", json=rule).raise_for_status()
    assert world.ask(call=call)["status"] == "ACCEPTED"
    question = world.ask(call=call, attachments=attached)
    assert (question["status"], question["offered_rules"]) == ("PENDING", [])
    decided = world.person.post("/decisions", json={"ids": [question["id"]], "action": "accept"})
    assert "has files to look at" in decided.json()["results"][0]["error"]["message"]
    shown_later = world.ask(call={**call, "name": "publish"})
    remark = world.say("", about=shown_later["id"], attachments=attached)
    several = {"ids": [shown_later["id"]], "action": "accept"}
    assert "has files to look at" in world.person.post("/decisions", json=several).text
    world.agent.delete(f"/chats/{world.chat_id}/messages/{remark['id']}").raise_for_status()
    assert world.person.post("/decisions", json=several).json()["results"][0]["status"] == "ACCEPTED"
    world.person.post("/rules", json=rule | {"action": "decline"}).raise_for_status()
    assert world.ask(call=call, attachments=attached)["status"] == "DECLINED"


def test_an_answer_names_only_files_of_its_chat_and_its_record_has_them(world):
    file_field = {"type": "string", "format": "file-id"}
    schema = form(log=file_field, shots={"type": "array", "items": file_field}, note={"type": "string"})
    question = world.ask(schema=schema)
    log, shot = upload(world, by=world.person), upload(world, png(), "shot.png", by=world.person)
    foreign = upload(World(world.server, agent=world.agent_name))["id"]
    refused = world.respond(question, content={"log": foreign, "shots": [shot["id"], "file_0"]})
    assert (fields_of(refused), world.get(question)["status"]) == (["log", "shots.1"], "PENDING")
    content = {"log": log["id"], "shots": [shot["id"], log["id"]], "note": foreign}
    for _ in range(2):
        assert world.respond(question, content=content).json()["files"] == [log, shot]
    assert (world.wait(question)["files"], question["files"]) == ([log, shot], [])
