"""Every kind of card goes through each channel, which shows all of it or else cannot accept it."""

import pytest

from elicit_app.core import payloads
from elicit_app.integrations.email import letter
from elicit_app.integrations.telegram import drawing
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.models import Elicitation
from tests.cards.kinds import KINDS, marked, marks_in
from tests.integrations.telegram.bot_api import parse

PLACEHOLDER, THREAD = "Above zq9001x", "Below zq9002x"


@pytest.fixture
def every_kind(team):
    """Each kind's name, its question, and the marks of all that it shows."""
    found = []
    for name, kind in KINDS.items():
        body = marked(kind)
        asked = team.ask(**body)
        team.edit(asked.placeholder, PLACEHOLDER)
        team.write(asked, THREAD)
        found.append((name, Elicitation.objects.get(pk=asked.id), marks_in([body, PLACEHOLDER, THREAD])))
    return found


def test_telegram_shows_all_of_a_card_or_takes_no_answer(every_kind):
    answerable = set()
    for name, question, whole in every_kind:
        offer = Offer(question)
        message = parse(**drawing.card(offer, TelegramMessage(picks=offer.first_picks), "ada"))
        assert message["text"].endswith(offer.card.link), name
        if offer.kind == "link":
            assert message["buttons"] == {}, name
        else:
            assert whole - marks_in(message["text"]) == set(), name
            answerable.add(name)
    assert {"all evidence", "evidence on a field", "compact with backers", "fixed value"} <= answerable
    assert answerable.isdisjoint({"ranking with tradeoffs", "described entries", "described columns"})


def test_a_mail_gives_the_gist_and_the_link(every_kind):
    for name, question, _ in every_kind:
        card = payloads.card(question)
        mail = letter.compose([card], total=1, to="ada@example.com", delivery_id="1")
        assert f"> {card.gist}\n" in mail.body and f"Answer it: {card.link}\n" in mail.body, name
        assert ("may not be reversible" in mail.body) is card.danger, name
