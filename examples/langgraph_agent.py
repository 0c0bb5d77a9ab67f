"""A LangGraph graph with a node that asks about a call. Needs `pip install langgraph`."""

from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph

from elicit_app.client.adapters.langgraph import approve, resolve

REFUND_SCHEMA = {
    "type": "object",
    "properties": {"order": {"type": "string"}, "amount": {"type": "integer", "minimum": 1}},
    "required": ["order", "amount"],
    "additionalProperties": False,
}


class Refund(TypedDict, total=False):
    order: str
    amount: int
    outcome: str


def review(state: Refund) -> Refund:
    decision = approve("refund", {"order": state["order"], "amount": state["amount"]}, schema=REFUND_SCHEMA)
    if decision.arguments is None:
        return {"outcome": f"No refund: {decision.status}"}
    # The person may have edited them, so they replace what was asked for.
    return {**decision.value, "outcome": "approved"}


def pay(state: Refund) -> Refund:
    return {"outcome": f"Would refund {state['amount']} euros on order {state['order']}"}


def main() -> None:
    builder = StateGraph(Refund).add_node(review).add_node(pay)
    builder.add_edge(START, "review")
    builder.add_conditional_edges("review", lambda state: "pay" if state["outcome"] == "approved" else END)
    graph = builder.compile(checkpointer=InMemorySaver())

    thread = {"configurable": {"thread_id": "order-4182"}}
    state = graph.invoke({"order": "A-4182", "amount": 40}, thread)
    while command := resolve(graph, thread):
        state = graph.invoke(command, thread)
    print(state["outcome"])


if __name__ == "__main__":
    main()
