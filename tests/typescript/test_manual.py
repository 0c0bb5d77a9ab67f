"""The TypeScript in the manual compiles, and runs as written."""

import pytest

from tests.support.files import png, upload
from tests.support.services import free_port
from tests.support.timing import eventually
from tests.support.world import World
from tests.typescript.projects import SNIPPETS, output_of, settings_of

pytestmark = pytest.mark.runs_once

# By some words of a snippet: how the person accepts each of its questions, and what it then prints.
SCRIPTS = {
    "Deployment": ([{"content": {"region": "eu"}}], "2\n"),
    "archive table": ([{}], "Dropping it\n"),
    "Which region?": ([{"content": {"answer": "us"}}], "us\n"),
    "NotAccepted": ([{}, {"arguments": {"order": "A-4182", "amount": 4}}], "Dropping it\nRefunding 4\n"),
    "verifyWebhook": ([{"content": {"answer": "Q3"}}], "{ answer: 'Q3' }\n"),
    "EnvHttpProxyAgent": ([], "Hello from behind the proxy.\n"),
    "withApprovals": ([{}], "Refunded A-4182\nDone.\n"),
}
YOURS = 'import { model, tools } from "./yours.js";\n'
# The libraries' own declarations are not ours to check.
OPTIONS = {"skipLibCheck": True, "allowJs": True, "outDir": "compiled"}


def write_snippets(project):
    names = [f"snippet{number}.ts" for number in range(len(SNIPPETS))]
    for name, code in zip(names, SNIPPETS, strict=True):
        prelude = YOURS if "withApprovals" in code else ""
        (project.folder / name).write_text(prelude + code.replace("9000", str(free_port())))
    return names


def test_every_snippet_compiles_and_runs(project, own_server):
    names = write_snippets(project)
    project.check_types(*names, "types.ts", **OPTIONS)
    world = World(own_server)
    (project.folder / "checkout.png").write_bytes(png())
    log = upload(world, name="app.log", by=world.person)
    scripts = SCRIPTS | {"downloadAll": ([{"content": {"log": log["id"]}}], "Saved app.log\n")}
    unused = set(scripts)
    for name, code in zip(names, SNIPPETS, strict=True):
        [words] = [words for words in scripts if words in code]
        unused.discard(words)
        responses, printed = scripts[words]
        with project.started(f"compiled/{name[:-2]}js", settings=settings_of(world)) as process:
            for response in responses:
                [question] = eventually(world.pending, timeout=60)
                world.respond(question, **response).raise_for_status()
            assert output_of(process) == printed
    assert not unused


def test_the_types_hold_for_version_7_of_the_ai_sdk(project_on_ai7):
    project_on_ai7.check_types(*write_snippets(project_on_ai7), "types.ts", **OPTIONS)
