import pytest
import unique_sdk
from playwright.sync_api import expect
from unique_sdk import Message, MessageLog, Space
from unique_sdk._error import PermissionError as Refusal

from tests.support.world import World


def say(who, chat_id, text, **fields):
    return Message.create(
        **who, **{"chatId": chat_id, "assistantId": "a1", "role": "ASSISTANT", "text": text, **fields}
    )


def test_an_answer_is_repeated_back_with_its_details_folded(world, page, who):
    details = '<details>\n<summary>The response</summary>\n\n```json\n{"format": "PDF"}\n```\n\n</details>'
    say(who, world.chat_id, f"You chose **PDF**.\n\n{details}")
    expect(page.locator(".said strong")).to_have_text("PDF")
    expect(page.locator(".said code")).to_be_hidden()
    page.get_by_text("The response").click()
    expect(page.locator(".said code")).to_be_visible()


def test_a_message_is_written_changed_listed_and_deleted(world, who):
    chat = {**who, "chatId": world.chat_id}
    (opening,) = Message.list(**chat)
    assert (opening["role"], opening["debugInfo"]["assistant"]["id"]) == (
        "SYSTEM",
        f"assistant_{world.agent_name}",
    )

    world.person.post(f"/chats/{world.chat_id}/messages", json={"text": "Hello"})
    id = say(who, world.chat_id, None, debugInfo={"run": 1}, completedAt=None)["id"]
    Message.create_event(**chat, messageId=id, text="Work")
    Message.modify(**chat, id=id, text="Working")
    Message.modify(**chat, id=id, text=None, completedAt="2027-01-04 09:30:00.000000")
    found = Message.retrieve(**chat, id=id)
    assert (found["debugInfo"], found["completedAt"]) == ({"run": 1}, "2027-01-04 09:30:00.000000")
    assert [(one["role"], one["text"]) for one in Message.list(**chat)] == [
        ("USER", "Hello"),
        ("ASSISTANT", "Working"),
    ]

    for _ in range(2):
        Message.delete(id, **chat)
    assert [one["text"] for one in world.messages()] == ["Hello"]


def test_a_repeated_post_is_one_message_or_step(world, page, who):
    (id,) = {say(who, world.chat_id, "Done", completedAt="2027-01-04T09:30:00.123Z")["id"] for _ in range(2)}
    step = {"messageId": id, "text": "Checking", "status": "RUNNING", "order": 0}
    (step_id,) = {MessageLog.create(**who, **step, details={"rows": 3})["id"] for _ in range(2)}
    expect(page.locator(".step.running")).to_have_text("Checking")
    changed = MessageLog.update(**who, message_log_id=step_id, status="FAILED", text=None)
    assert (changed["text"], changed["details"]) == ("Checking", {"rows": 3})
    expect(page.locator(".step.failed")).to_have_text("Checking")


def test_a_role_comes_from_the_key_and_only_an_author_changes_a_message(server, world, who):
    id = say(who, world.chat_id, "Mine")["id"]
    step_id = MessageLog.create(**who, messageId=id, text="Mine", status="RUNNING", order=0)["id"]
    with pytest.raises(unique_sdk.APIError, match="role"):
        say(who, world.chat_id, "I approve", role="USER")
    with pytest.raises(Refusal, match="cannot speak as a person"):
        Space.create_message(**who, chatId=world.chat_id, assistantId="a1", text="I approve")
    for key, refusal in ((world.user_key, "only its own"), (World(server).agent_key, "no such")):
        unique_sdk.api_key = key
        with pytest.raises(unique_sdk.APIError, match=refusal):
            Message.modify(**who, id=id, chatId=world.chat_id, text="Theirs")
        with pytest.raises(unique_sdk.APIError, match=refusal):
            Message.delete(id, **who, chatId=world.chat_id)
        with pytest.raises(unique_sdk.APIError, match=refusal):
            MessageLog.update(**who, message_log_id=step_id, text="Theirs")
    assert [one["text"] for one in world.messages()] == ["Mine"]


def test_a_chat_is_created_renamed_read_and_never_deleted(world, who):
    chat_id = Space.create_chat(**who, title="Audit", assistantId="a1")["id"]
    chat = {**who, "chat_id": chat_id}
    Space.update_chat(**chat, title="Audit 2027")
    assert world.person.get(f"/chats/{chat_id}").json()["title"] == "Audit 2027"
    for text in "abc":
        say(who, chat_id, text)
    window = Space.get_chat_messages(**chat, skip=1, take=1)
    assert ([one["text"] for one in window["messages"]], window["totalCount"]) == (["b"], 3)
    assert Space.get_latest_message(**chat)["text"] == "c"
    with pytest.raises(Refusal, match="No key can delete"):
        Space.delete_chat(**chat)


def test_a_person_starts_a_chat_with_a_turn(world, who):
    unique_sdk.api_key = world.user_key
    turn = {**who, "assistantId": f"assistant_{world.agent_name}", "text": "Start the audit"}
    with pytest.raises(unique_sdk.APIError, match="approves nothing"):
        Space.create_message(**turn, autoApproveElicitation=True)
    chat_id = Space.create_message(**turn)["chatId"]
    (message,) = world.agent.get(f"/chats/{chat_id}/messages").json()["results"]
    assert (message["role"], message["text"]) == ("user", "Start the audit")
