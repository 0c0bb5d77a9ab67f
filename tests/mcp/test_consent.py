"""Nothing that a model is told passes for more consent than the person gave."""

import pytest

from tests.dialects.attune_forms import definition, field
from tests.support.world import CONFIRMATION, World

SHIP = {"id": "ship", "type": "boolean", "text": "Ship?", "default": "Yes"}


def collect(agent, response, *fields):
    form = {"title": "Release", "fields": [SHIP, *fields]}
    return agent.call("elicitation_collect_response", form=form, host_response=response)


def test_a_host_reply_without_answers_is_cancelled(agent):
    for response in (
        {"questions": [], "answers": {}, "annotations": {"Ship?": {"unanswered": "dismissed"}}},
        {"answers": {"Ship?": "Yes"}, "annotations": {"Ship?": {"unanswered": "skipped"}}},
        {"answers": {}, "afkTimeoutMs": 60000},
        {"afkTimeoutMs": 60000},
        {"answers": {"Ship?": "[No preference]"}},
        {"Ship?": " "},
    ):
        assert collect(agent, response) == {"success": False, "outcome": "cancelled", "responses": {}}


def test_a_question_that_was_passed_over_takes_no_default(agent):
    tag = {**SHIP, "id": "tag", "text": "Tag?", "required": False}
    assert collect(agent, {"answers": {"Ship?": "No"}}, tag)["responses"] == {"ship": "No"}
    assert collect(agent, {"answers": {"Tag?": "No"}}, tag)["problems"] == ["'ship' is required."]


@pytest.mark.parametrize(
    ("asked", "content", "advice"),
    [({"options": ["Yes", "No"]}, {"answer": "No"}, "may be a no"), ({"schema": CONFIRMATION}, {}, "Go on")],
)
def test_only_a_form_without_fields_is_confirmed(world, agent, asked, content, advice):
    question = agent.call("ask_user", question="Drop it?", max_wait=0, **asked)
    world.respond(question, content=content).raise_for_status()
    told = agent.call("wait_for_answer", id=question["id"])["next"]
    assert advice in told and ("confirmed" in told) == (not content)


def test_a_critical_consequence_is_dangerous(world, agent):
    consequences = [{"label": "Drops it", "severity": "Critical"}]
    assert world.get(agent.call("confirm", question="?", consequences=consequences, max_wait=0))["danger"]
    form = definition(field("confirm", consequences=consequences))
    assert "I understand" in agent.call("elicitation_render_widget", form=form)["html"]


def test_a_template_keeps_its_message_and_its_danger(world, agent):
    staff = World(world.server, staff=True)
    plain, attune = staff.user, f"{staff.user}-attune"
    staff.person.put(f"/templates/{plain}", json={"message": "Drop prod?", "form": CONFIRMATION})
    added = agent.call("ask_user", template=plain, question="Proceed?", max_wait=0)
    assert world.get(added)["message"] == "Drop prod?\n\nProceed?"
    assert world.ask("Now?", template=plain)["message"] == "Drop prod?\n\nNow?"
    assert world.get(agent.call("ask_user", template=plain, max_wait=0))["message"] == "Drop prod?"

    body = {"format": "attune", "form": definition("boolean"), "danger": True}
    staff.person.put(f"/templates/{attune}", json=body).raise_for_status()
    assert "I understand" in agent.call("elicitation_render_widget", template=attune)["html"]
    assert "not be reversible" in agent.call("elicitation_render_form", template=attune)["warning"]
