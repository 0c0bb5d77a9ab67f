import json

import pytest
from mcp.types import ElicitResult

from elicit_app.dialects.attune import SENTINEL
from tests.dialects.attune_forms import ANSWERS, FIELDS, definition, field
from tests.mcp.clients import connect

TOOLS = [f"elicitation_{name}" for name in ("render_form", "render_widget", "collect_response", "ask")]
FLAT = {
    **{id: answer for id, answer in ANSWERS.items() if id not in ("triage", "ranking", "assumption_review")},
    **{"triage.a": "Fix", "triage.Typo": "Skip", "ranking.1": "Safety", "ranking.2": "Speed"},
    **{"assumption_review.os": "edit", "assumption_review.os.text": "Linux and macOS"},
    "assumption_review.UTC": "accept",
}


def collect(agent, form, **arguments):
    return agent.call("elicitation_collect_response", form=form, **arguments)


def test_batches_hold_four_questions_and_their_answers_fold_back(world, agent):
    form = definition(*FIELDS)
    rendered = agent.call("elicitation_render_form", form=json.dumps(form))
    assert max(map(len, rendered["batches"])) == 4
    assert {one["question_id"] for batch in rendered["batches"] for one in batch} >= FLAT.keys()
    assert (rendered["host_question_admissible"], bool(rendered["host_question_problems"])) == (False, True)
    assert collect(agent, form, answers=FLAT)["responses"] == ANSWERS
    assert world.messages() == []


def test_the_hosts_reply_is_read_by_question_and_label(agent):
    form = definition("decision", field("multi_select", options=["unit", "lint", "types"]))
    decision, checks = agent.call("elicitation_render_form", form=form)["host_question"]["questions"]
    picks = {decision["question"]: decision["options"][0]["label"], checks["question"]: "unit, types"}
    collected = collect(agent, form, host_response={"answers": picks})
    assert collected["responses"] == {"decision": "Postgres", "multi_select": ["unit", "types"]}
    typed = collect(agent, form, host_response={**picks, decision["question"]: "Oracle"})
    assert (typed["success"], typed["outcome"], len(typed["problems"])) == (False, "invalid", 1)
    assert collect(agent, form, cancelled=True) == {"success": False, "outcome": "cancelled", "responses": {}}


def test_problems_name_exactly_the_offending_fields(agent):
    form = definition("decision", "number", "date")
    refused = collect(agent, form, answers={"decision": "Oracle", "number": 0})
    assert refused["success"] is False
    assert [problem.split("'")[1] for problem in refused["problems"]] == ["decision", "date"]
    assert "exactly one" in collect(agent, form)["problems"][0]


def test_a_block_from_another_form_or_widget_is_refused(agent):
    form = definition("boolean")
    block = {SENTINEL: True, "instance_id": "a" * 32, "title": "Release", "answers": {"boolean": "Yes"}}
    assert collect(agent, form, answers=block, instance_id="a" * 32)["responses"] == {"boolean": "Yes"}
    assert "another widget" in collect(agent, form, answers=block, instance_id="b" * 32)["problems"][0]
    other = f"Done.\n```json\n{json.dumps({**block, 'title': 'Wipe'})}\n```"
    assert "another form" in collect(agent, form, answers=other)["problems"][0]


def test_each_tool_takes_a_form_or_a_template(world, agent):
    name = world.agent_name
    form = {"title": "Deploy {service}", "fields": [field("boolean")]}
    stored = f"name={name!r}, format='attune', form={form!r}, slots=['service']"
    world.server.django(f"Template.objects.create({stored}, example_slots={{'service': 'x'}})")
    cast = {"template": name, "slots": {"service": "billing"}}
    for tool in TOOLS[:2]:
        assert agent.call(tool, **cast)["title"] == "Deploy billing"
    assert agent.call(TOOLS[2], **cast, answers={"boolean": "No"})["template_id"] == name
    assert world.get(agent.call("ask_user", **cast, max_wait=0))["message"] == "Deploy billing"
    too_many = definition(*(field("boolean", id=f"f{number}") for number in range(201)))
    for tool in TOOLS:
        for arguments, cause in [
            ({}, "exactly one"),
            ({**cast, "form": form}, "exactly one"),
            ({"template": name}, "service"),
            ({"template": "absent"}, "no template"),
            ({"form": definition(field("decision", recommended="Oracle"))}, "Oracle"),
            ({"form": too_many}, "200"),
        ]:
            refused = agent.call(tool, **arguments)
            assert (refused["success"], cause in " ".join(refused["problems"])) == (False, True), refused


def test_the_dialog_is_flat_and_its_reply_is_validated(world):
    shown = []
    replies = [
        ElicitResult(action="accept", content=FLAT),
        ElicitResult(action="accept", content={**FLAT, "number": "many"}),
        ElicitResult(action="decline"),
        ElicitResult(action="cancel", content=FLAT),
    ]

    async def reply(context, params):
        shown.append(params)
        return replies[len(shown) - 1]

    with connect(world, elicitation_callback=reply) as agent:
        form = definition(*FIELDS)
        good, bad, *refusals = (agent.call("elicitation_ask", form=form, message="Nearly") for _ in replies)
    assert (good["success"], good["responses"]) == (True, ANSWERS)
    assert (bad["success"], bad["action"], len(bad["problems"])) == (False, "accept", 1)
    assert refusals == [{"success": False, "action": one, "responses": {}} for one in ("decline", "cancel")]
    assert shown[0].message == "Nearly\n\nRelease"
    schema = shown[0].requested_schema
    assert {one["type"] for one in schema["properties"].values()} == {"string", "number", "array"}
    assert set(schema["required"]) == FLAT.keys() - {"assumption_review.os.text"}
    assert not any("default" in one for one in schema["properties"].values())
    assert schema["properties"]["decision"]["oneOf"][0]["title"] == "Postgres (Recommended)"
    assert "Restarts the workers" in schema["properties"]["confirm"]["description"]


def test_the_dialog_warns_of_a_grave_consequence(world):
    shown = []

    async def reply(context, params):
        shown.append(params.message)
        return ElicitResult(action="decline")

    grave = field("confirm", consequences=[{"label": "Drops it", "severity": "irreversible"}])
    with connect(world, elicitation_callback=reply) as agent:
        agent.call("elicitation_ask", form=definition(grave))
    assert shown == ["This may not be reversible. Read it before you agree.\n\nRelease"]


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_a_client_without_a_dialog_is_told_so(world, transport):
    with connect(world, transport) as agent:
        assert agent.call("elicitation_ask", form=definition("boolean"))["action"] == "unsupported"
