import pytest

from tests.integrations.slack.member import link


@pytest.fixture
def member(world, slack):
    """The linked account of the world's person. A test fails if it makes the app break a rule."""
    slack.violations.clear()
    slack.allowances.clear()
    logged = len(world.server.log)
    yield link(world, slack)
    assert slack.violations == []
    assert "hush" not in world.server.log and "Traceback" not in world.server.log[logged:]
