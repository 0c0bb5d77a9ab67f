from decimal import Decimal
from typing import Annotated
from uuid import UUID, uuid4

import pytest
from pydantic import AfterValidator, BaseModel, Field, SecretStr
from pydantic_ai import Agent, ApprovalRequired, CallDeferred, DeferredToolRequests, RunContext, Tool

from elicit_app.client.adapters.pydantic_ai import Approvals
from tests.adapters.person import answer, cards
from tests.adapters.rigs import Seen, pydantic_rig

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
