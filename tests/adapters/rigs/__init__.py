"""The same agent in each framework, with the framework's fake model and one tool, `refund`.

`turns` lists the model's turns, and each turn its calls as `(id, arguments)`. The model picks its turn from
the history that it is given, so it carries on rightly in a new process. With a `folder`, an agent saves each
pause there, and resumes from it if there is one.
"""

from dataclasses import dataclass, field
from importlib import import_module

# Each is a module and its settings.
RIGS = {
    "openai": ("openai_rig", {}),
    "pydantic": ("pydantic_rig", {}),
    "batched": ("langchain_rig", {"mode": "batched"}),
    "per_call": ("langchain_rig", {"mode": "per_call"}),
}
NO_TRACING = {
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
}
SCHEMA = {"type": "object", "properties": {"amount": {"type": "integer"}}, "additionalProperties": True}


@dataclass
class Seen:
    # The arguments that the tool ran with.
    ran: list = field(default_factory=list)
    # What the model had been told when it last spoke, besides the prompt.
    heard: list = field(default_factory=list)


def refunds(*amounts):
    """One turn, with the ids that a fake model or a careless provider gives."""
    return [(f"call_{position}", {"amount": amount}) for position, amount in enumerate(amounts)]


def turn_after(results, turns):
    """The calls to make once this many have had a result."""
    for turn in turns:
        if results < len(turn):
            return turn
        results -= len(turn)
    return []


def run(rig, turns, **options):
    module, settings = RIGS[rig]
    seen = Seen()
    import_module(f"{__name__}.{module}").run(turns, seen, **settings, **options)
    return seen
