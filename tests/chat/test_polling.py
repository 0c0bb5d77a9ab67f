"""The routes that keep a page up to date, without a browser."""

from datetime import timedelta
from importlib import import_module
from typing import Any

import pytest
from django.apps import apps
from django.test import Client
from django.utils import timezone

from elicit_app.core import answering, asking, chats, events, inbox, messages, presence
from elicit_app.models import Elicitation, Event
from tests.support.team import Team, signed_in
from tests.support.world import CONFIRMATION


@pytest.fixture
def client(team: Team) -> Client:
    return signed_in(team.person)


def poll(client: Client, earlier: dict[str, Any] | None = None) -> dict[str, Any]:
    snapshot, _ready = client.get("/poll/inbox", {"cursor": earlier["cursor"] if earlier else ""}).json()[
        "frames"
    ]
    return snapshot


def test_a_poll_names_exactly_the_cards_that_changed(team: Team, client: Client) -> None:
    answered, awaited, put_off, _untouched = (team.ask(schema=CONFIRMATION) for _ in range(4))
    team.respond(answered)
    first = poll(client)
    messages.post(team.chat.id, "About no card", by=team.asker)
    Team("bob", "other").ask()
    quiet = poll(client, first)
    assert (first["changed"], quiet["changed"]) == (None, [])
    presence.note_read(answered, team.asker)
    presence.note_read(awaited, team.asker)
    presence.flush()
    answering.snooze(put_off, timezone.now() + timedelta(hours=1), by=team.answerer)
    assert sorted(poll(client, quiet)["changed"]) == [answered.id, awaited.id, put_off.id]


def test_an_event_that_commits_late_is_not_passed_over(team: Team, client: Client) -> None:
    question = team.ask()
    first = poll(client)
    asking.withdraw(question, by=team.asker)
    Event.objects.filter(type=Event.Type.CLOSED).update(id=0)
    assert poll(client, first)["changed"] is None


def test_a_new_title_changes_every_card(team: Team, client: Client) -> None:
    first = poll(client)
    chats.rename(team.chat, "Renamed", by=team.asker)
    assert poll(client, first)["changed"] is None


@pytest.mark.parametrize("cursor", ["soon", "1-2", "9" * 30 + "-0-0", "9" * 18 + "-0-0", "٣-0-0", "\x00"])
def test_a_cursor_that_means_nothing_changes_every_card(client: Client, cursor: str) -> None:
    assert client.get("/poll/inbox", {"cursor": cursor}).json()["frames"][-2]["changed"] is None


def test_a_long_gap_is_polled_in_batches(team: Team, client: Client) -> None:
    said = [messages.post(team.chat.id, "Hello", by=team.asker)[0] for _ in range(events.BATCH + 1)]
    route = f"/poll/chats/{team.chat.id}"
    first = client.get(route, {"after": said[0].seq - 1}).json()["frames"]
    *rest, ready = client.get(route, {"after": first[-1]["seq"], "cursor": first[-1]["cursor"]}).json()[
        "frames"
    ]
    assert [frame["item"]["id"] for frame in first + rest] == [message.id for message in said]
    assert ready["type"] == "ready"


def test_cards_are_given_only_to_their_own_people(team: Team, client: Client) -> None:
    mine, theirs = team.ask(), Team("bob", "other").ask()
    found = client.get("/inbox/cards", {"id": [mine.id, theirs.id, "unknown"]}).json()["cards"]
    assert list(found) == [mine.id]
    assert [client.get("/inbox/cards", {"id": [mine.id] * n}).status_code for n in (200, 201)] == [200, 400]


@pytest.mark.parametrize("route", ["/poll/inbox", "/inbox/cards", "/inbox/snoozed/rows"])
def test_another_persons_page_is_shown_nothing(team: Team, client: Client, route: str) -> None:
    own, other = (client.get(route, headers={"X-Elicit-Person": str(team.person.pk + n)}) for n in (0, 1))
    assert (own.status_code, other.status_code, other.json()["error"]["code"]) == (200, 403, "other_sign_in")


def test_a_late_poll_does_not_delete_the_cookie_of_a_newer_sign_in(client: Client) -> None:
    client.session.delete()
    response = client.get("/poll/inbox", headers={"Accept": "application/json"})
    assert (response.status_code, list(response.cookies)) == (401, [])


def test_a_revision_keeps_its_originals_place_among_those_shown(team: Team) -> None:
    first, revised, *later = (team.ask() for _ in range(inbox.SHOWN + 5))
    for _ in range(3):
        revised = team.ask(replaces=revised.id)
    expected = [one.id for one in (first, revised, *later)][: inbox.SHOWN]
    assert inbox.snapshot(team.answerer)["waiting"] == expected
    Elicitation.objects.update(original=None)
    import_module("elicit_app.migrations.0007_place_revisions").find_originals(apps, None)
    assert inbox.snapshot(team.answerer)["waiting"] == expected
