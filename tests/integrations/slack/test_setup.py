import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from elicit_app.delivery import leases
from elicit_app.delivery.outcomes import ChannelDown
from elicit_app.integrations.slack import listening, sdk
from tests.integrations.slack.workspace import (
    APP_TOKEN,
    BOT_TOKEN,
    EVENT_SCOPES,
    MANIFEST,
    METHOD_SCOPES,
    MOST_SOCKETS,
)
from tests.support.loops import run_async


@pytest.mark.runs_once
@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"BOT_TOKEN": BOT_TOKEN}, "ELICIT_SLACK_APP_TOKEN"),
        ({"APP_TOKEN": APP_TOKEN}, "ELICIT_SLACK_BOT_TOKEN"),
        ({"BOT_TOKEN": APP_TOKEN, "APP_TOKEN": BOT_TOKEN}, "swapped"),
        ({"BOT_TOKEN": "xoxp-1-hush", "APP_TOKEN": APP_TOKEN}, "ELICIT_SLACK_BOT_TOKEN"),
        ({"API": "127.0.0.1"}, "ELICIT_SLACK_API"),
    ],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, given, named):
    for name, value in given.items():
        monkeypatch.setenv(f"ELICIT_SLACK_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=named) as caught:
        runpy.run_module("project.delivery")
    assert "hush" not in str(caught.value)


@pytest.mark.runs_once
def test_the_manifest_grants_what_is_used_and_no_more():
    """The stand-in refuses any method that it does not list, and any whose scope the manifest lacks."""
    events = MANIFEST["settings"]["event_subscriptions"]["bot_events"]
    needed = {*filter(None, METHOD_SCOPES.values()), *(EVENT_SCOPES[event] for event in events)}
    assert MANIFEST["oauth_config"]["scopes"] == {"bot": sorted(needed)}


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("api", "exempt", "proxy"),
    [
        ("https://127.0.0.1:1/api", "", "http://127.0.0.1:2"),
        ("https://127.0.0.1:1/api", "127.0.0.1", None),
        ("http://127.0.0.1:1/api", "", None),
    ],
)
def test_a_proxy_is_used_only_where_its_variables_say(monkeypatch, settings, api, exempt, proxy):
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:2")
    monkeypatch.setenv("no_proxy", exempt)
    settings.ELICIT_SLACK_API = api
    assert sdk._web(BOT_TOKEN).proxy == proxy


@pytest.mark.runs_once
def test_the_url_of_a_socket_that_will_not_open_is_not_logged(slack, settings, monkeypatch, caplog):
    settings.ELICIT_SLACK_API = slack.environment["ELICIT_SLACK_API"]
    monkeypatch.setattr(sdk, "_SECONDS", 0.5)

    async def open_with_a_spent_ticket():
        socket = sdk.Socket(f"ws://127.0.0.1:{slack.port}/link/?ticket=hush", None)
        try:
            await socket.open()
        finally:
            await socket.close()

    with pytest.raises(ChannelDown) as caught:
        run_async(open_with_a_spent_ticket())
    assert "hush" not in f"{caplog.text} {caught.value}"


def test_any_number_of_processes_keep_within_slacks_sockets(db, monkeypatch):
    def take_a_seat(process):
        monkeypatch.setattr(leases, "_HOLDER", process)
        return listening._take_a_seat()

    seats = [seat for number in range(12) if (seat := take_a_seat(f"process {number}"))]
    # Each has two while it changes over.
    assert 1 < len(set(seats)) == len(seats) <= MOST_SOCKETS / 2
    leases.Lease.objects.filter(holder="process 0").delete()
    assert take_a_seat("process 11") == seats[0]
