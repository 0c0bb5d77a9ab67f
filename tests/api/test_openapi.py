"""Requests generated from our own OpenAPI document, valid and invalid, against a real server."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.support.server import Server, migrated
from tests.support.world import World, api

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
QUICK = settings(max_examples=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its own, since templates are shared by a whole installation."""
    server = Server(migrated(tmp_path_factory.mktemp("fuzzed")), ELICIT_RATE_LIMIT=0).start()
    yield server
    server.close()


@pytest.fixture(scope="module")
def operations(server):
    document = schemathesis.openapi.from_dict(api(server).get(f"{server.url}/api/schema").json())
    document.config.update(base_url=server.url)
    return [result.ok() for result in document.get_all_operations()]


def aim(case, world):
    """Random ids would all end in 404, so swap in real ones. Nothing may wait, or call out."""
    is_message = "/messages/" in case.path
    real = {"chat_id": world.chat_id, "dialect": "ht", "name": "fuzzed"}
    if "id" in case.path_parameters:
        real["id"] = (world.say("Hello") if is_message else world.ask())["id"]
    for values in (case.path_parameters, case.query, case.body):
        if isinstance(values, dict):
            names = real if values is case.path_parameters else ["chat_id"]
            values.update({name: real[name] for name in names if isinstance(values.get(name), str)})
            values.pop("callback_url", None)
    if case.path.endswith("/wait"):
        case.query = {**(case.query or {}), "timeout": 0}


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode), ids=lambda mode: mode.value)
def test_no_request_causes_a_5xx_or_an_undocumented_reply(server, operations, mode):
    world = World(server, staff=True)
    statuses = set()
    for operation in operations:
        if mode.is_negative and not (operation.body or operation.query):
            continue

        @QUICK
        @given(
            operation.as_strategy(generation_mode=mode), st.sampled_from([world.agent_key, world.user_key])
        )
        def call(case, key):
            aim(case, world)
            case.headers["Authorization"] = f"Bearer {key}"
            statuses.add(case.call_and_validate(checks=CHECKS, proxies={"http": ""}).status_code)

        call()
    assert len(operations) > 20
    assert statuses >= ({400, 403} if mode.is_negative else {200, 201, 400, 403})
    assert "Traceback" not in server.log
