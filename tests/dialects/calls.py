"""Ask in a dialect through the running server."""

from tests.support.world import fields_of

ASKED = {
    "questions": [{"question": "?", "header": "h", "multiSelect": True, "options": ["a", {"label": "b"}]}]
}
JUNK = [None, True, 0, -1, 1.5, 10**400, "", " ", "a", "[]", "null", [], [[]], ["a"], {}, {"a": []}]


def post(world, dialect, parameters, **options):
    return world.agent.post(f"/ask/{dialect}", params={"chat_id": world.chat_id}, json=parameters, **options)


def ask(world, dialect, parameters):
    response = post(world, dialect, parameters)
    assert response.status_code == 201, response.text
    assert response.json()["result"] is None
    return response.json()


def result(world, question):
    closed = world.wait(question, timeout=30)
    assert closed["status"] != "PENDING"
    return closed["result"]


def outcome(world, dialect, parameters, action="accept", **response):
    question = ask(world, dialect, parameters)
    answered = world.respond(question, action, **response)
    assert answered.status_code == 200, answered.text
    return result(world, question)


def refused(world, dialect, parameters):
    """The parameters that the refusal names."""
    before = world.messages()
    response = post(world, dialect, parameters)
    assert response.status_code == 400, response.text
    assert world.messages() == before
    return fields_of(response)
