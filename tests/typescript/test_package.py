"""The packed package, in a project that has no other."""

import json

import pytest

from tests.typescript.projects import PACKAGE, output_of, settings_of, waited_for

pytestmark = pytest.mark.runs_once

CONSUMER = """
import { Client } from "elicit-client";
import { withApprovals } from "elicit-client/ai";

void new Client().ask("Region?", { options: ["eu", "us"] }).then((answer) => {
  // @ts-expect-error
  const unchecked = () => answer.value;
  const region: "eu" | "us" | undefined = answer.accepted ? answer.value : undefined;
  console.log(region, typeof withApprovals);
});
"""
# Only what a web page or an edge runtime has.
WITHOUT_NODE = """
import { readFileSync } from "node:fs";
import { createContext, SourceTextModule } from "node:vm";

const globals = { AbortController, URL, URLSearchParams, TextEncoder, TextDecoder, setTimeout, clearTimeout };
const context = createContext({ ...globals, fetch, crypto, performance });
const modules = {};
const read = (name) => readFileSync(`node_modules/elicit-client/dist/esm/${name}`, "utf8");
const load = (name) => (modules[name] ??= new SourceTextModule(read(name), { context }));
await load("./index.js").link(load);
await load("./index.js").evaluate();
const { ELICIT_URL: url, ELICIT_API_KEY: apiKey } = process.env;
console.log((await new (load("./index.js").namespace.Client)({ url, apiKey }).create("Here?")).status);
"""


def test_it_brings_no_other_package(bare):
    assert [path.name for path in bare.folder.glob("node_modules/[!.]*")] == ["elicit-client"]
    assert '"resolved"' not in (PACKAGE / "package-lock.json").read_text()


def test_it_has_the_version_of_the_python_client(light_wheel):
    assert json.loads((PACKAGE / "package.json").read_text())["version"] == light_wheel.name.split("-")[1]


def test_a_consumer_compiles_and_completes_a_round_trip(bare, world, tmp_path):
    consumer = bare.copy(tmp_path)
    for name in ("esm.mts", "commonjs.cts", "bundled.ts"):
        (tmp_path / name).write_text(CONSUMER)
    consumer.check_types("esm.mts", "commonjs.cts", module="Node16", skipDefaultLibCheck=True)
    web = {"lib": ["ES2022", "DOM"], "types": [], "skipDefaultLibCheck": True}
    consumer.check_types("bundled.ts", module="ESNext", moduleResolution="Bundler", **web)
    assert 'require("elicit-client")' in (tmp_path / "commonjs.cjs").read_text()
    for program in ("esm.mjs", "commonjs.cjs"):
        with consumer.started(program, settings=settings_of(world)) as process:
            world.respond(*waited_for(world, process), content={"answer": "us"}).raise_for_status()
            assert output_of(process) == "us function\n"


def test_it_needs_nothing_of_node(bare, world):
    options = ("--experimental-vm-modules", "--input-type=module", "--eval")
    assert bare.node(*options, WITHOUT_NODE, settings=settings_of(world)) == "PENDING\n"


def test_its_names_at_run_time(bare):
    def names_in(module):
        return bare.node("--print", f"Object.keys(require('{module}')).sort().join(' ')", settings={})

    assert names_in("elicit-client") == "Client ElicitError NotAccepted verifyWebhook\n"
    assert names_in("elicit-client/ai") == "withApprovals\n"
