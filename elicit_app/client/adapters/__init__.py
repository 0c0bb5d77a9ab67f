"""Puts an agent framework's tool approvals to a person. See docs/agents.md.

The public modules are `openai_agents`, `pydantic_ai` and `langgraph`. Each loads only its own framework.
"""
