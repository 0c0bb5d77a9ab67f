import asyncio
import datetime
import enum
import inspect
import json
import signal
import sys
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field
from pydantic_ai import Agent, RunContext

from elicit_app.client import NotAccepted, guard
from elicit_app.protocol.errors import Conflict, Invalid
from tests.adapters.person import add_rule, all_cards, answer, await_waiter, cards
from tests.adapters.rigs import Seen, pydantic_rig, refunds
from tests.client.commands import Process
from tests.support.calls import AWKWARD
from tests.support.world import World

pytestmark = pytest.mark.runs_once


@guard
def refund(order: str, amount: int, note: str | None = "Goodwill", tags: list[str] | None = None):
    return order, amount, note, tags


@guard(name="refund")
async def refund_later(order: str, amount: int):
    return order, amount


def test_the_card_shows_defaults_and_untouched_arguments_are_the_same_objects(world, start):
    tags = []
    call = start(refund, "5000", 2**70 + 1, tags=tags)
    card = answer(world)
    assert card["call"]["name"] == "refund" and card["call"]["comment_on_approval"] is False
    assert card["call"]["arguments"] == {"order": "5000", "amount": 2**70 + 1, "note": "Goodwill", "tags": []}
    assert call.result() == ("5000", 2**70 + 1, "Goodwill", []) and call.result()[3] is tags


def test_awkward_arguments_are_exact_beside_an_edit(world, start):
    call = start(guard(lambda *parts, **rest: (parts, rest), name="anything"), 1, "a", **AWKWARD)
    answer(world, arguments={"parts": [2], **AWKWARD, "added": None})
    assert json.dumps(call.result()) == json.dumps([[2], {**AWKWARD, "added": None}])


@pytest.mark.parametrize("function", [refund, refund_later])
def test_an_edit_runs_and_the_next_call_is_asked_anew(function, world, start):
    call = start(function, "A", 40)
    (card,) = cards(world)
    answer(world, card, arguments={**card["call"]["arguments"], "amount": 25})
    assert call.result()[:2] == ("A", 25)
    again = start(function, "A", 40)
    answer(world, action="decline", comment="Once is enough.")
    with pytest.raises(NotAccepted, match=r"DECLINED.*Once is enough"):
        again.result()


def test_an_edit_must_fit_the_signature(world, start):
    @guard
    def move(to: Literal["eu", "us"], size: Annotated[int, Field(gt=0)], folder: Path, secret="kept"):
        return to, folder

    folder = Path("/srv")
    call = start(move, "eu", 1, folder)
    (card,) = cards(world)
    asked = card["call"]["arguments"]
    without_secret = {name: asked[name] for name in ("to", "size", "folder")}
    changes = [{"to": "mars"}, {"size": -1}, {"folder": "/"}, {"unknown": 1}]
    for edit in (without_secret, *(asked | change for change in changes)):
        assert world.respond(card, arguments=edit).status_code == 400, edit
    answer(world, card, arguments=asked | {"to": "us"})
    assert call.result() == ("us", folder)


def test_expiry_and_cancel_raise_and_a_rule_decides(world, start):
    ran = []

    def post():
        ran.append("posted")

    with pytest.raises(NotAccepted, match="EXPIRED"):
        start(guard(post, expires_in=0.05)).result()
    call = start(guard(post))
    answer(world, action="cancel")
    with pytest.raises(NotAccepted, match="CANCELLED"):
        call.result()
    assert ran == []
    add_rule(world, tool="post")
    start(guard(post)).result()
    assert ran == ["posted"]


def test_a_method_keeps_its_object_and_what_is_omitted_off_the_card(world, start):
    class Server:
        @guard(shell="command", omit=["connection"], editable=False, message="To free *all* space.")
        def run(self, connection, command: str):
            return self, connection, command

    server, connection = Server(), object()
    call = start(server.run, connection, "rm -rf /var/cache")
    card = answer(world)
    assert (card["call"]["name"], card["call"]["arguments"]) == (
        "Server.run",
        {"command": "rm -rf /var/cache"},
    )
    assert card["danger"] and not card["call"]["editable"] and card["text_format"] == "plain"
    assert call.result() == (server, connection, "rm -rf /var/cache")


def test_objects_are_shown_in_full(world, start):
    Mode = enum.Enum("Mode", "FAST")

    @dataclass
    class Delete:
        ids: set[int]

    class Order(BaseModel):
        code: str = Field(exclude=True)

    values = [Mode.FAST, Delete({2, 1}), Order(code="A"), datetime.date(2030, 1, 2), (1,)]
    call = start(guard(lambda values: values, name="take"), values)
    shown = ["Mode.FAST", {"Delete": {"ids": [1, 2]}}, {"Order": {"code": "A"}}, "2030-01-02", [1]]
    assert answer(world)["call"]["arguments"] == {"values": shown}
    assert call.result() is values


@pytest.mark.parametrize(
    ("value", "said"),
    [(object(), "type object"), (b"x", "type bytes"), ({1: 2}, "keys"), (float("nan"), "NaN")],
)
def test_what_no_card_can_show_is_never_asked(value, said, world, start):
    with pytest.raises(Invalid, match=said):
        start(refund, "A", value).result()
    assert all_cards(world) == []


def test_an_argument_that_changes_during_the_wait_does_not_run(world, start):
    tags = ["one"]
    call = start(refund, "A", 1, tags=tags)
    (card,) = cards(world)
    tags.append("every")
    answer(world, card)
    with pytest.raises(Conflict, match="tags changed"):
        call.result()


def test_a_mistake_is_refused_when_decorating():
    def lines():
        yield "line"

    for function, options, said in [
        (lines, {}, "generator"),
        (staticmethod(refund), {}, "beneath any other decorator"),
        (lambda order: None, {"omit": ["ordre"]}, "'ordre', which is not a parameter"),
        (refund, {"idempotency_key": "mine"}, "not an option"),
    ]:
        with pytest.raises(TypeError, match=said):
            guard(function, **options)


def with_connection(function):
    return wraps(function)(lambda *arguments: function("connection", *arguments))


def test_it_is_refused_above_a_decorator_that_would_get_round_it():
    agent = Agent()
    careful = guard(danger=True)
    with pytest.raises(TypeError, match="beneath any other decorator"):

        @guard
        @agent.tool_plain
        def registered(amount: int): ...

    with pytest.raises(TypeError, match="beneath any other decorator"):

        @guard(
            danger=True,
        )
        # A comment does not hide it.
        @agent.tool_plain(retries=2)
        async def with_options(amount: int): ...

    with pytest.raises(TypeError, match="beneath any other decorator"):
        careful(with_connection(lambda connection, order, amount=5: None))


def test_it_works_beneath_a_wrapper(world, start):
    @with_connection
    @guard(omit=["connection"])
    def refund(connection, amount: int):
        return connection, amount

    call = start(refund, 40)
    assert answer(world, arguments={"amount": 25})["call"]["arguments"] == {"amount": 40}
    assert call.result() == ("connection", 25)


def test_it_works_beneath_a_frameworks_decorator(world, start):
    seen = Seen()
    agent = Agent(pydantic_rig.model([refunds(40)], seen))

    @agent.tool
    @guard(omit=["context"])
    async def refund(context: RunContext, amount: int):
        return f"{context.tool_name} of {amount}"

    running = start(agent.run, "Go.")
    assert answer(world, arguments={"amount": 25})["call"]["arguments"] == {"amount": 40}
    running.result()
    assert seen.heard == ["refund of 25"]


def test_the_signature_is_kept():
    assert list(inspect.signature(refund).parameters) == ["order", "amount", "note", "tags"]
    assert inspect.iscoroutinefunction(refund_later)


def test_a_cancelled_task_withdraws_its_card(world, start):
    async def give_up():
        task = asyncio.create_task(refund_later("A", 40))
        await asyncio.to_thread(cards, world)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert start(give_up).result()
    assert [card["status"] for card in all_cards(world)] == ["CANCELLED"]


def test_it_waits_through_a_restart_and_ctrl_c_withdraws(start_server):
    world = World(start_server())
    script = (
        "import signal\nfrom elicit_app.client import guard\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "say = guard(lambda text: print(text), name='say')\nsay('first')\nsay('second')"
    )
    with Process(world, [sys.executable, "-c", script]) as process:
        await_waiter(world, *cards(world))
        world.server.kill()
        world.server.start()
        answer(world)
        await_waiter(world, *cards(world))
        process.send_signal(signal.SIGINT)
        assert process.finish().out == "first\n"
    assert [card["status"] for card in all_cards(world)] == ["ACCEPTED", "CANCELLED"]
