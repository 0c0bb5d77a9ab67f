import pytest

from tests.support.oncall import remove, set_group
from tests.typescript.projects import output_of, script, settings_of, waited_for

pytestmark = pytest.mark.runs_once

ASKING = """
const client = new Client({ onWarning: console.log });
const { GROUP, LEAD } = process.env;
const routed = { assignees: [GROUP], priority: "urgent", escalate: [{ after: 600, to: [LEAD] }] };
const asked = await client.create("Go?", routed);
await new Client({ apiKey: process.env.USER_KEY }).reassign(asked, LEAD, { comment: "Yours" });
const answering = client.wait(asked);
const { status, elicitation } = await client.wait(asked, { wakeOnStranded: true });
const again = await client.wait(asked, { wakeOnStranded: true });
const warned = new AbortController();
const byId = new Client({ onWarning: (text) => warned.abort(text) });
const hearing = byId.wait(asked.id, { signal: warned.signal, maxWait: 20 });
const heard = await hearing.catch(() => "warned");
console.error(heard, status, again.status, elicitation.priority, elicitation.reassignments[0].comment);
console.log((await answering).value);
"""


def test_it_routes_reassigns_and_hears_when_nobody_is_left(bare, world):
    lead, newcomer = world.colleague(), world.colleague()
    names = {"GROUP": set_group(world.user, world), "LEAD": lead.user, "USER_KEY": world.user_key}
    with bare.started(*script(ASKING), settings=settings_of(world) | names) as process:
        [question] = waited_for(world, process)
        remove(lead)
        assert process.stderr.readline() == "warned PENDING PENDING urgent Yours\n"
        assert process.stdout.readline().startswith("Too few people are left")
        set_group(world.user, newcomer)
        newcomer.respond(question, content={"answer": "Go"}).raise_for_status()
        assert output_of(process) == "Go\n"
