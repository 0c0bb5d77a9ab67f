"""A bot that cannot do its work says so. In this process, against a stand-in of its own."""

import asyncio
from contextlib import closing

import pytest

from elicit_app.core import health
from elicit_app.delivery import worker
from elicit_app.delivery.outcomes import ChannelDown, ContactRefused
from elicit_app.integrations.telegram import api, poller
from elicit_app.models import Contact, Trouble
from tests.integrations.telegram.bot_api import TOKEN, BotAPI, Refusal
from tests.support.server import free_port
from tests.support.team import signed_in


@pytest.fixture
def bot(settings, monkeypatch):
    # A client belongs to one event loop, and each `run` has its own.
    monkeypatch.setattr(api, "_client", lambda: api.httpx2.AsyncClient(trust_env=False, verify=False))
    monkeypatch.setattr(poller, "_RETRY_SECONDS", 0)
    monkeypatch.setattr(poller, "_TRIAL_SECONDS", 0)
    with closing(BotAPI()) as started:
        settings.ELICIT_TELEGRAM_TOKEN, settings.ELICIT_TELEGRAM_API = TOKEN, started.url
        yield started


async def poll_until(condition):
    """Each time as a process that has just started."""
    polling = asyncio.create_task(poller.Poller().poll_telegram())
    async with asyncio.timeout(40):
        while not condition():
            await asyncio.sleep(0.01)
    polling.cancel()


def test_a_lasting_409_is_shown_until_a_poll_works(bot, run, team, root):
    Contact.objects.create(user=team.person, channel="telegram", address="5", can_answer=True)
    bot.has_webhook = True
    run(poll_until(Trouble.objects.exists))
    assert len(bot.violations) >= 3
    assert "Answers given in Telegram do not arrive" in signed_in(team.person).get("/settings").text
    overview = root.get("/admin/").text
    assert "409 Conflict" in overview and "delete its webhook" in overview

    bot.has_webhook = False
    run(poll_until(lambda: not Trouble.objects.exists()))


def test_a_refusal_is_the_persons_or_the_servers(bot, run, settings):
    def refusal():
        with pytest.raises((ChannelDown, ContactRefused)) as caught:
            run(api.call("sendMessage", chat_id=account.id, text="Go?"))
        assert "Secret_token" not in str(caught.value)
        return caught.value

    account = bot.account()
    account.refusals = [
        Refusal(403, "Forbidden"),
        Refusal(400, "chat not found"),
        Refusal(502, "Bad Gateway"),
    ]
    assert [type(refusal()) for _ in range(3)] == [ContactRefused, ContactRefused, ChannelDown]
    settings.ELICIT_TELEGRAM_TOKEN = f"{TOKEN}_revoked"
    assert "ELICIT_TELEGRAM_TOKEN" in refusal().advice
    settings.ELICIT_TELEGRAM_API = f"http://127.0.0.1:{free_port()}"
    assert "ELICIT_TELEGRAM_API" in refusal().advice


def test_a_mended_token_is_noticed_with_nothing_to_send(bot, run, settings):
    health.channel_fails("telegram", health.Part.SENDING, "401", advice="Mend it.")
    for token, is_failing in ((f"{TOKEN}_revoked", True), (TOKEN, False)):
        settings.ELICIT_TELEGRAM_TOKEN = token
        run(worker.recheck())
        assert Trouble.objects.exists() == is_failing
