"""The offset of updates, in this process and with no network."""

import pytest

from elicit_app.core import provisioning
from elicit_app.delivery import leases
from elicit_app.integrations.telegram import poller, replies
from elicit_app.integrations.telegram.models import TelegramBot
from elicit_app.models import Contact, Delivery
from tests.integrations.telegram.bot_api import TOKEN

pytestmark = pytest.mark.django_db


def test_an_update_is_acted_on_once_and_a_broken_one_is_passed_over(settings, monkeypatch):
    settings.ELICIT_TELEGRAM_TOKEN = TOKEN
    user, _, _ = provisioning.provision("ada", "bot")
    Contact.objects.create(user=user, channel="telegram", address="5", can_answer=True)
    bot, rival = TelegramBot.objects.create(pk=1), TelegramBot.objects.get()
    message = {"from": {"id": 5}, "chat": {"id": 5, "type": "private"}, "text": "/help"}
    poller.consume(bot, {"update_id": 7, "message": message})
    with pytest.raises(leases.Lost):
        poller.consume(rival, {"update_id": 7, "message": message})
    assert Delivery.objects.count() == 1

    monkeypatch.setattr(replies, "handle", lambda message: Delivery.objects.all().delete() and 1 / 0)
    assert "nothing was changed" in poller.consume(bot, {"update_id": 8, "message": message})
    assert (Delivery.objects.count(), TelegramBot.objects.get().last_update) == (1, 8)
