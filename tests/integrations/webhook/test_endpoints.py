"""An endpoint as a whole, and the events that staff opt in to. In this process, to a real receiver."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone
from standardwebhooks import Webhook

from elicit_app import addresses
from elicit_app.calls.scopes import Scope
from elicit_app.core import presence, retention, rules
from elicit_app.delivery import queue
from elicit_app.delivery.outcomes import Failed, Skipped
from elicit_app.integrations.webhook import endpoints
from elicit_app.integrations.webhook.channel import CHANNEL
from elicit_app.models import Agent, Delivery, Lease, Trouble
from tests.support.calls import shell
from tests.support.team import Team

SCREEN = "/admin/elicit/agentwebhook/"


@pytest.fixture
def deliver(run, receiver, settings):
    """Makes one attempt at all that is due, and gives the state of every delivery."""
    settings.ELICIT_WEBHOOK_ALLOW = [addresses.allowance(f"127.0.0.1:{receiver.port}")]

    def attempt_all():
        for due in queue.due(["webhook"], [], []):
            batch, problem = queue.begin(due), None
            try:
                run(CHANNEL.send(batch))
            except (Failed, Skipped) as error:
                problem = error
            queue.finish(batch, problem)
        return list(Delivery.objects.order_by("id").values_list("state", flat=True))

    return attempt_all


def set_up(root, team, hook, *ticks):
    data = {"callback_url": hook.url if hook else "", **dict.fromkeys(ticks, "on")}
    return root.post(f"{SCREEN}{team.agent.pk}/change/", data)


def close(team, **fields):
    return team.respond(team.ask(**fields), "decline")


def resume(root, team):
    return root.post(SCREEN, {"action": "resume", "_selected_action": team.agent.pk}, follow=True).text


def types(hook):
    return [json.loads(call.body)["type"].removeprefix("elicitation.") for call in hook.calls]


def test_a_410_turns_the_endpoint_off_until_staff_resume_it_and_nothing_is_lost(
    team, root, receiver, deliver
):
    gone, other = receiver.hook(410), receiver.hook()
    set_up(root, team, gone)
    held = [close(team), close(team)]
    close(team, callback_url=other.url)
    close(Team("bob", "another"), callback_url=gone.url)
    assert deliver() == ["failed", "failed", "sent", "sent"]
    assert len(gone.calls) == 2
    assert "Turned off" in root.get(SCREEN).text
    overview = root.get("/admin/").text
    assert f"127.0.0.1:{receiver.port}: HTTP 410." in overview and "from=elicit" not in overview

    assert "with 2 webhooks to send" in resume(root, team)
    assert deliver() == ["sent"] * 4
    assert {call.data["id"] for call in gone.calls[2:]} == {question.id for question in held}
    assert "is failing" not in root.get("/admin/").text
    assert "None of those" in resume(root, team)


def test_what_a_dead_url_missed_goes_to_the_one_that_replaces_it(team, root, receiver, deliver):
    set_up(root, team, receiver.hook(410))
    question = close(team)
    deliver()
    set_up(root, team, mended := receiver.hook())
    assert deliver() == ["sent"]
    assert (mended.calls[0].data["id"], Delivery.objects.get().url) == (question.id, mended.url)
    assert not Trouble.objects.exists()


def test_pruning_spares_a_result_that_is_held(team, root, receiver, deliver):
    set_up(root, team, hook := receiver.hook(410))
    held = close(team)
    close(team, callback_url=receiver.hook().url)
    deliver()
    assert retention.erase(timezone.now()).questions == 1
    resume(root, team)
    assert (deliver(), hook.calls[1].data["id"]) == (["sent"], held.id)


@pytest.mark.parametrize("reply", [429, 502, 504, (429, {"Retry-After": 600})])
def test_an_overloaded_endpoint_is_paused_as_a_whole(team, root, receiver, deliver, reply):
    set_up(root, team, hook := receiver.hook(reply))
    close(team), close(team), close(team, callback_url=receiver.hook().url)
    assert deliver() == ["queued", "queued", "sent"]
    assert len(hook.calls) == 1 and Delivery.objects.order_by("id")[1].attempts == 0
    trouble = Trouble.objects.get()
    pause = (trouble.paused_until - trouble.since).total_seconds()
    assert round(pause) == (600 if isinstance(reply, tuple) else 3)
    assert "Slowed" in root.get(SCREEN).text

    now = timezone.now()
    Trouble.objects.update(paused_until=now), Lease.objects.update(until=now)
    Delivery.objects.filter(state="queued").update(due_at=now)
    assert deliver() == ["sent"] * 3
    assert not Trouble.objects.exists()


def test_pauses_grow_and_staff_can_cut_one_short(team, root, receiver, deliver):
    set_up(root, team, receiver.hook(500, 502))
    close(team)
    deliver()
    assert "Failing" in root.get(SCREEN).text
    Trouble.objects.update(since=timezone.now() - timedelta(minutes=2))
    close(team), close(team)
    assert deliver() == ["queued"] * 3
    assert Trouble.objects.get().paused_until > timezone.now() + timedelta(seconds=100)
    resume(root, team)
    assert deliver() == ["sent"] * 3


def test_a_pause_that_is_over_is_no_longer_shown(team, root):
    endpoints.fails(team.agent, "https://hooks.example", Failed("HTTP 429."), 429)
    Trouble.objects.update(paused_until=timezone.now())
    assert "Slowed" not in root.get(SCREEN).text


def test_a_success_under_way_does_not_undo_a_410(team):
    endpoints.fails(team.agent, "https://hooks.example", Failed("HTTP 500."), 500)
    seen = endpoints.admit(team.agent, "https://hooks.example")
    endpoints.fails(team.agent, "https://hooks.example", Failed("HTTP 410."), 410)
    endpoints.works(seen)
    assert Trouble.objects.get().is_off


def test_only_a_url_that_nothing_uses_any_more_is_forgotten(team, root, receiver, deliver):
    set_up(root, team, standing := receiver.hook(410))
    close(team), close(team, callback_url=receiver.hook(410).url)
    deliver()
    endpoints.forget_unused()
    assert Trouble.objects.count() == 2
    Delivery.objects.update(finished_at=timezone.now() - timedelta(days=8))
    endpoints.forget_unused()
    assert Trouble.objects.get().url == standing.url


def test_nothing_new_is_sent_unless_staff_opt_in(team, root, receiver):
    set_up(root, team, receiver.hook())
    team.ask()
    team.leave()
    team.ask()
    assert not Delivery.objects.exists()
    assert "Give the URL" in set_up(root, team, None, "announces_new").text
    assert not Agent.objects.get().announces_new


def test_a_new_question_goes_to_the_agents_url_alone(team, root, receiver, deliver, monkeypatch):
    reads, own = [], receiver.hook()
    monkeypatch.setattr(presence, "note_read", lambda question, by: reads.append(question.id))
    set_up(root, team, hook := receiver.hook(), "announces_new")
    question = close(team, callback_url=own.url)
    deliver()
    [call] = hook.calls
    event = Webhook(team.agent.signing_secret).verify(call.body, call.headers)
    assert (event["type"], event["data"]["status"]) == ("elicitation.created", "PENDING")
    assert event["timestamp"] == event["data"]["created_at"]
    # Only the result counts as collecting the answer.
    assert (types(own), reads) == (["closed"], [question.id])
    settings = root.get("/api/v1/webhook", headers={"Authorization": f"Bearer {team.secret}"}).json()
    assert settings["events"] == ["elicitation.closed", "elicitation.overtaken", "elicitation.created"]


@pytest.mark.parametrize("reply", [500, 410])
def test_a_question_that_has_closed_is_not_announced_late(team, root, receiver, deliver, reply):
    set_up(root, team, hook := receiver.hook(reply), "announces_new")
    question = team.ask()
    deliver()
    team.respond(question, "decline")
    team.ask()
    resume(root, team)
    assert deliver() == ["skipped", "sent", "sent"]
    assert [call.data["status"] for call in hook.calls[1:] if call.data["id"] == question.id] == ["DECLINED"]


def test_an_event_that_is_turned_off_meanwhile_is_not_sent(team, root, receiver, deliver):
    set_up(root, team, hook := receiver.hook(), "announces_new")
    team.ask()
    set_up(root, team, hook)
    assert (deliver(), hook.calls) == (["skipped"], [])


def test_a_call_that_a_rule_decides_is_only_ever_closed(team, root, receiver, deliver):
    set_up(root, team, hook := receiver.hook(), "announces_new")
    rules.make(Scope(tool="Bash", command="ls"), by=team.answerer, agent=team.agent.name, expires_in=60)
    team.ask("", call=shell("ls"))
    deliver()
    assert types(hook) == ["closed"]


def test_a_question_is_reported_when_it_is_stranded_or_asked_so(team, root, receiver, deliver):
    set_up(root, team, hook := receiver.hook(), "announces_stranded")
    earlier = team.ask()
    team.leave()
    later = team.ask()
    team.rejoin()
    deliver()
    assert types(hook) == ["stranded", "stranded"]
    assert [call.data["id"] for call in hook.calls] == [earlier.id, later.id]
    assert all(json.loads(call.body)["timestamp"] == call.data["stranded_at"] for call in hook.calls)
