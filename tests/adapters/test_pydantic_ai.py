import asyncio
from contextlib import closing
from decimal import Decimal
from typing import Annotated
from uuid import UUID, uuid4

import pytest
from pydantic import AfterValidator, BaseModel, Field, SecretStr
from pydantic_ai import Agent, ApprovalRequired, CallDeferred, DeferredToolRequests, RunContext, Tool

from elicit_app.client.adapters.pydantic_ai import Approvals
from tests.adapters.person import all_cards, answer, await_waiter, cards
from tests.adapters.rigs import Seen, pydantic_rig, refunds, run
from tests.integrations.webhook.receiver import Receiver
from tests.support.timing import eventually
from tests.support.world import World

pytestmark = pytest.mark.runs_once


@pytest.fixture
def run_with(start):
    def begin(function, arguments, seen=None):
        model = pydantic_rig.model([[("call_0", arguments)]], seen or Seen())
        tool = Tool(function, name="refund", requires_approval=True)
        return start(Agent(model, tools=[tool], capabilities=[Approvals()]).run, "Go.")

    return begin


def test_the_card_shows_the_defaults_and_an_edit_changes_nothing_else(world, run_with):
    ran = []

    def refund(
        amount: int, rate: Decimal, note: str | None = "Goodwill", tags: list[str] = ("a",), fee: int = 3
    ):
        ran.append([amount, rate, note, tags, fee])

    agent = run_with(refund, {"amount": "40", "rate": "0.10", "note": None, "tags": []})
    (card,) = cards(world)
    shown = card["call"]["arguments"]
    assert shown == {"amount": "40", "rate": "0.10", "note": None, "tags": [], "fee": 3}
    answer(world, card, arguments=shown | {"amount": 25})
    agent.result()
    assert ran == [[25, Decimal("0.10"), None, [], 3]]


def test_a_tool_that_takes_one_model_can_be_edited(world, run_with):
    class Order(BaseModel):
        code: str
        amount: int = 5

    ran = []

    def refund(order: Order):
        ran.append(order)

    agent = run_with(refund, {"code": "A"})
    (card,) = cards(world)
    assert card["call"]["arguments"] == {"code": "A", "amount": 5}
    answer(world, card, arguments={"code": "B", "amount": 5})
    agent.result()
    assert ran == [Order(code="B")]


def test_an_argument_with_an_alias_can_be_edited(world, run_with):
    ran = []

    def refund(amount: Annotated[int, Field(alias="sum")]):
        ran.append(amount)

    agent = run_with(refund, {"sum": 40})
    answer(world, arguments={"sum": 25})
    agent.result()
    assert ran == [25]


def test_halving_an_amount_that_the_tool_converts_halves_what_it_gets(world, run_with):
    ran = []

    def refund(amount: Annotated[int, AfterValidator(lambda euros: euros * 100)]):
        ran.append(amount)

    agent = run_with(refund, {"amount": 40})
    (card,) = cards(world)
    answer(world, card, arguments={"amount": card["call"]["arguments"]["amount"] // 2})
    agent.result()
    assert ran == [2000]


def test_the_card_hides_nothing_that_the_model_sent_and_shows_no_value_that_is_made_anew(world, run_with):
    class Order(BaseModel):
        force: bool = Field(False, exclude=True)
        id: UUID = Field(default_factory=uuid4)

    ran = []

    def refund(order: Order, account: SecretStr, amount: int, pin: SecretStr = SecretStr("1234")):  # noqa: B008
        ran.append([order.force, account.get_secret_value(), amount, pin.get_secret_value()])

    sent = {"order": {"force": True}, "account": "mallory", "amount": 40}
    agent = run_with(refund, sent)
    (card,) = cards(world)
    shown = card["call"]["arguments"]
    assert shown == sent | {"pin": "**********"}
    answer(world, card, arguments=shown | {"amount": 25})
    agent.result()
    assert ran == [[True, "mallory", 25, "1234"]]


def test_the_comment_on_an_approval_reaches_the_model(world, run_with):
    seen = Seen()
    agent = run_with(lambda: "Refunded.", {}, seen)
    answer(world, comment="Tell them why.")
    agent.result()
    assert seen.heard == ["Refunded.", "Your call call_0 to refund was approved. Comment: Tell them why."]


def test_a_tool_may_ask_as_it_runs_and_a_call_that_runs_elsewhere_is_left(world, start):
    ran = []

    def refund(context: RunContext, amount: int):
        if not context.tool_call_approved:
            raise ApprovalRequired
        ran.append(amount)

    def post():
        raise CallDeferred

    model = pydantic_rig.model([[("call_0", {"amount": 40}), ("call_1", {}, "post")]], Seen())
    outputs = [str, DeferredToolRequests]
    agent = start(
        Agent(model, tools=[refund, post], output_type=outputs, capabilities=[Approvals()]).run, "Go."
    )
    answer(world)
    left = agent.result().output
    assert ran == [40] and ([call.tool_name for call in left.calls], left.approvals) == (["post"], [])


def test_resuming_again_after_the_model_fails_does_not_run_the_call_again(world, start, tmp_path):
    seen = Seen()
    no_reply = [None]
    failing = start(pydantic_rig.run, [refunds(40), no_reply], seen, folder=tmp_path)
    answer(world)
    with pytest.raises(TypeError, match="NoneType"):
        failing.result()
    retry = start(run, "pydantic", [refunds(40)], folder=tmp_path).result()
    assert (seen.ran, retry.ran) == ([{"amount": 40}], [])
    assert retry.heard == ["This call was approved, but the run was interrupted. It may or may not have run."]


class TestWithWebhooks:
    @pytest.fixture
    def world(self, start_server):
        return World(start_server(ELICIT_WEBHOOK_ALLOW="127.0.0.1"))

    def test_a_call_that_is_approved_while_its_agent_is_away_runs(self, world, start, tmp_path):
        async def leave(options):
            task = asyncio.create_task(pydantic_rig.finish([refunds(40)], Seen(), folder=tmp_path, **options))
            await asyncio.to_thread(lambda: await_waiter(world, *cards(world)))
            task.cancel()
            await asyncio.wait([task])

        def approve_meanwhile(**options):
            start(leave, options).result()
            eventually(lambda: not cards(world)[0]["agent_waiting"], timeout=60)
            answer(world)
            if options:
                eventually(lambda: all_cards(world)[-1]["collected_at"], timeout=60)
            return start(run, "pydantic", [refunds(40)], folder=tmp_path, **options).result().ran

        assert approve_meanwhile() == [{"amount": 40}]
        with closing(Receiver()) as receiver:
            assert approve_meanwhile(callback_url=receiver.hook().url) == [{"amount": 40}]
