"""From the command line to Telegram and back, on real processes."""

import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from elicit_app.protocol import builders, jsontext
from tests.integrations.outbox import deliveries, link, make_due, pages, settled, signing_secret
from tests.integrations.telegram.bot_api import BotAPI
from tests.integrations.telegram.test_telegram import a_minute_passes
from tests.support.browser import card
from tests.support.server import eventually
from tests.support.world import CONFIRMATION, World


@pytest.fixture
def own_bot():
    with closing(BotAPI()) as started:
        yield started


@pytest.fixture
def ask_from_cli():
    with ExitStack() as stack:

        def start(world, *arguments):
            command = [sys.executable, "-m", "elicit_app", "ask", *arguments]
            process = subprocess.Popen(command, env=world.environment(), stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process, eventually(world.pending, timeout=60)[0]

        yield start


def test_a_question_from_the_cli_is_answered_on_telegram(world, phone, page, receiver, ask_from_cli):
    hook = receiver.hook()
    cli, question = ask_from_cli(
        world, "Where?", "--option", "eu", "--option", "us", "--callback-url", hook.url
    )
    expect(card(page, question)).to_have_attribute("data-status", "PENDING")
    phone.tap(phone.find(question["id"]), "us")
    expect(card(page, question)).to_contain_text(f"Answered by {world.user} on Telegram")
    assert (cli.communicate(timeout=60)[0], cli.returncode) == ('{"answer": "us"}\n', 0)
    assert hook.wait().data["content"] == {"answer": "us"}


@pytest.mark.timeout(400)
def test_it_holds_with_the_server_killed_between_any_two_steps(
    start_server, own_bot, receiver, tabs, ask_from_cli
):
    server = start_server(**own_bot.environment, ELICIT_WEBHOOK_ALLOW="127.0.0.1", ELICIT_LEASE_SECONDS=2)
    world, hook = World(server), receiver.hook("hang")
    phone, page = link(world, own_bot), tabs.open(world)
    pages(world).post("/settings/channels", data={"notify_by_telegram": "on", "notify_delay": 600})
    phone.find("Linked")

    def restart_until(method):
        """Start the server, and kill it when this call has taken effect but is not yet answered."""
        is_up, has_died = threading.Event(), threading.Event()
        own_bot.after[method] = lambda: (is_up.wait(), server.kill(), has_died.set())
        server.start()
        is_up.set()
        assert has_died.wait(120), server.log

    # Asked, and nothing sent yet.
    schema = jsontext.dumps(builders.command("dropdb staging"))
    cli, question = ask_from_cli(
        world, "Drop it?", "--schema", schema, "--danger", "--callback-url", hook.url
    )
    server.kill()
    make_due(world, question)
    # Sent, and the server never learns that.
    restart_until("sendMessage")
    message = phone.find(question["id"])
    # Tapped while it is down, then fetched but not acted on.
    phone.press(message, "I understand")
    # A resend caught by this kill would be a copy that the server could never know of, or edit.
    server.django(
        "from datetime import timedelta; from django.db.models import F\n"
        f"unsent = Delivery.objects.filter(elicitation={question['id']!r})\n"
        "unsent.update(due_at=F('due_at') + timedelta(hours=1))"
    )
    restart_until("getUpdates")
    make_due(world, question)
    # The first step is stored and shown, and the edit is not marked done.
    restart_until("editMessageText")
    phone.press(message, "🚨 Run")
    # Answered, with the webhook received but not acknowledged.
    server.start()
    first = hook.wait()
    server.kill()
    server.start()

    second = hook.wait(2)
    assert (second.headers["webhook-id"], second.body) == (first.headers["webhook-id"], first.body)
    data = Webhook(signing_secret(world)).verify(second.body, second.headers)["data"]
    assert (data["id"], data["status"], data["channel"]) == (question["id"], "ACCEPTED", "telegram")
    assert (cli.communicate(timeout=90)[0], cli.returncode) == ("{}\n", 0)
    expect(card(page, question)).to_contain_text(f"Confirmed by {world.user} on Telegram", timeout=60_000)
    eventually(lambda: not deliveries(world, question, state="queued"), timeout=40)
    for copy in phone.all(question["id"]):
        assert "Confirmed" in copy["text"] and copy["buttons"] == {}
    closings = f"Event.objects.filter(elicitation={question['id']!r}, type='elicitation.closed')"
    assert server.django(f"result = {closings}.count()") == 1
    assert own_bot.violations == [] and "Traceback" not in server.log


def test_two_processes_have_one_poller_and_send_each_thing_once(start_server, own_bot, receiver):
    first, second = (start_server(**own_bot.environment, ELICIT_WEBHOOK_ALLOW="127.0.0.1") for _ in range(2))
    here, hook = World(first), receiver.hook()
    there = World(second, user=here.user, agent=here.agent_name, chat_id=here.chat_id)
    phone = link(there, own_bot)
    questions = [world.ask(schema=CONFIRMATION, callback_url=hook.url) for world in (here, there) * 8]
    messages = [phone.find(question["id"]) for question in questions]
    # A message reaches the phone before its row is stored, and a row stored later would not be aged.
    for question in questions:
        settled(here, question, "sent", channel="telegram")
    a_minute_passes(here)
    # In one batch, as after an outage: a tap that follows a closing so closely would be taken for a slip.
    with own_bot.lock:
        for message in messages[1:]:
            phone.press(message, "Confirm")
    for question in questions[1:]:
        settled(there, question, "sent", channel="webhook")

    first.stop()
    a_minute_passes(there)
    phone.tap(messages[0], "Confirm")
    settled(there, questions[0], "sent", channel="webhook")
    assert sorted(call.data["id"] for call in hook.calls) == sorted(question["id"] for question in questions)
    assert len(phone.all("Go ahead?")) == len(questions)
    assert own_bot.violations == [] and "Traceback" not in first.log + second.log
