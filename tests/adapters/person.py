"""Playing the person while an agent waits on another thread."""

from tests.support.timing import eventually


def cards(world, count=1):
    """Those that are pending, oldest first, once there are this many."""
    found = eventually(lambda: len(pending := world.pending()) >= count and pending, timeout=60)
    assert len(found) == count
    return found[::-1]


def answer(world, card=None, action="accept", **fields):
    card = card or cards(world)[0]
    world.respond(card, action, **fields).raise_for_status()
    return card


def all_cards(world):
    return world.person.get("/elicitations").raise_for_status().json()["results"][::-1]


def await_waiter(world, card):
    eventually(lambda: world.get(card)["agent_waiting"], timeout=60)


def add_rule(world, **fields):
    rule = {"agent": world.agent_name, "tool": "refund", "expires_in": 600, **fields}
    world.person.post("/rules", json=rule).raise_for_status()
