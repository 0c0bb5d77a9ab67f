"""The package's types are those of the server's OpenAPI document."""

import json

import httpx
import pytest

from tests.support.tools import require
from tests.typescript.projects import PACKAGE, run

pytestmark = pytest.mark.runs_once

COMMITTED = (PACKAGE / "src/api.ts").read_text()


@pytest.fixture
def document(server):
    return httpx.get(f"{server.url}/api/schema", trust_env=False, timeout=60).raise_for_status().json()


def types_from(document):
    return run(require("Node.js"), "scripts/api-types.js", cwd=PACKAGE, input=json.dumps(document))


def test_they_are_up_to_date(document):
    assert types_from(document) == COMMITTED, "The API has changed. Run `make typescript-types`."


@pytest.mark.parametrize(
    ("record", "field", "schema"),
    [
        ("NewElicitation", "added", {"type": "string"}),
        ("Elicitation", "comment", None),
        ("Elicitation", "id", {"type": "string", "nullable": True}),
        ("ToolCall", "name", {"type": "integer"}),
        ("Message", "role", {"type": "string", "enum": ["user", "assistant", "system"]}),
    ],
)
def test_a_change_of_any_kind_is_noticed(document, record, field, schema):
    before = types_from(document)
    fields = document["components"]["schemas"][record]["properties"]
    if schema:
        fields[field] = schema
    else:
        del fields[field]
    assert types_from(document) != before
