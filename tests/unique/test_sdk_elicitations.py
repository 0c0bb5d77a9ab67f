from concurrent.futures import ThreadPoolExecutor

import pytest
import unique_sdk
from unique_sdk import Elicitation, Message
from unique_sdk._error import PermissionError as Refusal

from tests.support.world import CONFIRMATION, World, form


def create(who, **fields):
    defaults = {"mode": "FORM", "message": "Go ahead?", "toolName": "check", "schema": CONFIRMATION}
    return Elicitation.create_elicitation(**who, **{**defaults, **fields})


def respond(who, question, action="ACCEPT", **fields):
    return Elicitation.respond_to_elicitation(**who, elicitationId=question["id"], action=action, **fields)


def pending(who):
    return [one["id"] for one in Elicitation.get_pending_elicitations(**who)["elicitations"]]


def test_a_question_from_creation_to_answer(world, who):
    nulls = dict.fromkeys(("url", "messageId", "expiresInSeconds", "externalElicitationId"))
    question = create(who, chatId=world.chat_id, metadata={"job": 7}, **nulls)
    expected = {"status": "PENDING", "source": "INTERNAL_TOOL", "userId": world.user, "companyId": "acme"}
    assert question.items() >= {**expected, "metadata": {"job": 7}, "expiresAt": None}.items()
    assert pending(who) == [question["id"]]

    with pytest.raises(Refusal, match="personal key"):
        respond(who, question, content={})
    unique_sdk.api_key = world.user_key
    assert respond(who, question, content={})["success"]
    assert respond(who, question, content={})["success"], "a repeated POST is no error"
    with pytest.raises(unique_sdk.APIError, match="already closed"):
        respond(who, question, "DECLINE")
    closed = Elicitation.get_elicitation(**who, elicitation_id=question["id"])
    assert (closed["status"], closed["responseContent"], pending(who)) == ("ACCEPTED", {}, [])


@pytest.mark.parametrize(
    "fields", [{}, {"externalElicitationId": "deploy"}, {"metadata": {"messageLogId": "1"}}]
)
def test_a_retry_makes_no_twin_and_never_finds_an_old_approval(world, who, fields):
    with ThreadPoolExecutor() as threads:
        (id,) = set(threads.map(lambda _: create(who, **fields)["id"], range(4)))
    assert create(who, **fields, message="Something else?")["id"] != id
    world.respond({"id": id}).raise_for_status()
    assert create(who, **fields)["status"] == "PENDING"


def test_rewritten_keys_are_restored(world, who):
    login = form(["login_name"], login_name={"type": "string"})
    schema = form(
        ["domain_name", "admin_logins"],
        domain_name={"type": "string"},
        admin_logins={
            "type": "array",
            "items": {"$ref": "#/$defs/Admin_Login"},
            "default": [{"login_name": "a"}],
        },
    ) | {"$defs": {"Admin_Login": login}}
    question = create(who, schema=schema)
    assert world.get(question)["schema"] == schema

    unique_sdk.api_key = world.user_key
    content = {"domain_name": "example.com", "admin_logins": [{"login_name": "root"}]}
    with pytest.raises(unique_sdk.APIError, match="domain_name: Must be text"):
        respond(who, question, content={**content, "domain_name": 7})
    respond(who, question, content=content)
    assert world.get(question)["content"] == content


def test_the_user_id_picks_among_the_people_granted(server, world, who):
    granted, stranger = World(server, agent=world.agent_name), World(server)
    as_granted = {**who, "user_id": granted.user}
    question = create(as_granted)
    assert (question["chatId"], pending(as_granted), pending(who)) == (granted.chat_id, [question["id"]], [])

    as_stranger = {**who, "user_id": stranger.user}
    for call in (create, pending):
        with pytest.raises(Refusal, match="no grant"):
            call(as_stranger)
    with pytest.raises(unique_sdk.APIError, match="no chat"):
        create(as_stranger, chatId=stranger.chat_id)
    with pytest.raises(unique_sdk.APIError, match="no such question"):
        Elicitation.get_elicitation(**as_stranger, elicitation_id=stranger.ask()["id"])


def test_the_person_who_answered_is_the_keys_owner(world, who):
    question, colleague = create(who, chatId=world.chat_id), world.colleague()
    unique_sdk.api_key = colleague.user_key
    respond(who, question, "DECLINE", content={"why": "No"})
    closed = world.get(question)
    assert (closed["responded_by"], closed["comment"]) == (colleague.user, '{"why": "No"}')


def test_one_turn_asks_several_questions(world, who):
    turn = Message.create(**who, chatId=world.chat_id, assistantId="a", role="ASSISTANT")
    first, second = (create(who, message=text, messageId=turn["id"]) for text in ("One?", "Two?"))
    assert first["messageId"] == second["messageId"] == turn["id"]
    assert [one["elicitation_id"] for one in world.messages()] == [first["id"], second["id"]]
    assert create(who, messageId="msg_from_elsewhere")["messageId"] == "msg_from_elsewhere"


def test_errors_come_in_the_shapes_that_the_sdk_reads(world, who):
    with pytest.raises(unique_sdk.APIError) as refusal:
        create(who, mode="URL", expiresInSeconds=0, toolName="t" * 201)
    assert [one["field"] for one in refusal.value.json_body["problems"]] == [
        "url",
        "toolName",
        "expiresInSeconds",
    ]
    with pytest.raises(unique_sdk.APIError, match="does not serve"):
        unique_sdk.Space.get_space(**who, space_id="assistant_1")
    with pytest.raises(unique_sdk.InvalidRequestError, match="no chat"):
        Message.list(**who, chatId="chat_mistyped")
    for key in ("", "eka_wrong"):
        unique_sdk.api_key = key
        with pytest.raises(unique_sdk.AuthenticationError):
            pending(who)


def test_a_doubled_slash_from_an_older_sdk(world):
    assert world.agent.get(f"{world.server.url}/unique//elicitation/pending").json() == {"elicitations": []}
