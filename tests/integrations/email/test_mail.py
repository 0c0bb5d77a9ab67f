import re
from datetime import UTC, datetime, timedelta

from elicit_app.protocol import builders
from tests.integrations.outbox import deliveries, make_due, pages, remove_from_chat, settled
from tests.support.server import eventually
from tests.support.world import CONFIRMATION


def subscribe(world):
    address = f"{world.user}@example.com"
    choices = {"notify_by_email": "on", "email": f" {address} ", "notify_delay": 600}
    assert "notifications are saved" in pages(world).post("/settings/channels", data=choices).text
    return address


def test_nobody_is_mailed_until_they_ask_for_it(world):
    reply = pages(world).post("/settings/channels", data={"notify_by_email": "on", "notify_delay": 0})
    assert "Give the address" in reply.text
    assert deliveries(world, world.ask()) == []


def test_a_waiting_notice_follows_the_address_that_staff_give_the_account(world, mailbox):
    old, new = subscribe(world), f"{world.user}@example.org"
    question = world.ask()
    world.server.django(
        "from elicit_app.core import people\n"
        f"person = User.objects.get(username={world.user!r}); person.email = {new!r}\n"
        "people.update(person, ['email'], by=SERVER)"
    )
    make_due(world, question)
    mailbox.wait(new)
    assert mailbox.to(old) == []


def test_a_question_answered_within_the_delay_sends_nothing(world):
    subscribe(world)
    question = world.ask(schema=CONFIRMATION)
    [row] = deliveries(world, question)
    wait = datetime.fromisoformat(row["due_at"]) - datetime.fromisoformat(question["created_at"])
    assert wait == timedelta(seconds=600)
    world.respond(question)
    assert deliveries(world, question) == []


def test_a_burst_is_one_mail_and_its_links_decide_nothing(world, mailbox):
    address = subscribe(world)
    questions = [world.ask(f"Step {number}?", schema=CONFIRMATION) for number in range(23)]
    world.respond(questions.pop(1))
    make_due(world, questions[0])
    mail = mailbox.wait(address)
    settled(world, questions[-1], "sent")
    assert len(mailbox.to(address)) == 1
    assert mail["Subject"] == "22 questions are waiting for you"
    text = mail.get_content()
    assert questions[0]["link"] in text and "Step 1?" not in text and "And 2 more" in text
    browser, links = pages(world), re.findall(r"http://\S+", text)
    for link in links[:1] + links[-2:]:
        assert browser.head(link).status_code == browser.get(link).status_code == 200
    assert len(world.pending()) == 22


def test_an_agents_text_stays_text(world, mailbox):
    address = subscribe(world)
    make_due(world, world.ask("Größe?\r\nBcc: x@example.com\n.\n<b>\u202e =?utf-8?q?hi?=", danger=True))
    mail = mailbox.wait(address)
    assert mail["Subject"].endswith("asks: Größe? Bcc: x@example.com . <b>⟦U+202E⟧ = ?utf-8?q?hi?=")
    assert (mail["Bcc"], mail.get_content_type()) == (None, "text/plain")
    assert "may not be reversible" in mail.get_content()


def test_the_command_comes_before_what_the_model_says_of_it(world, mailbox):
    address = subscribe(world)
    question = world.ask("Clean up build output", schema=builders.command("rm -rf ~/.ssh"))
    world.say("Only caches", about=question["id"])
    make_due(world, question)
    mail = mailbox.wait(address)
    assert mail["Subject"].endswith("asks: rm -rf ~/.ssh — Clean up build output")
    assert "> rm -rf ~/.ssh — Clean up build output" in mail.get_content()
    assert "More has been written" in mail.get_content()


def test_who_is_told_is_settled_when_it_is_sent(world, mailbox):
    leaver, voter, sleeper, bystander = (world.colleague() for _ in range(4))
    addresses = {one.user: subscribe(one) for one in (world, leaver, voter, sleeper, bystander)}
    assignees = [world.user, leaver.user, voter.user, sleeper.user]
    question = world.ask(schema=CONFIRMATION, assignees=assignees, quorum=2)
    remove_from_chat(world, user__username=leaver.user)
    voter.respond(question)
    until = datetime.now(UTC) + timedelta(hours=2)
    sleeper.person.post(f"/elicitations/{question['id']}/snooze", json={"until": until.isoformat()})
    make_due(world, question)
    for person, state in ((world, "sent"), (leaver, "skipped"), (voter, "skipped")):
        settled(world, question, state, user__username=person.user)
    put_off = settled(world, question, "queued", outcome="Snoozed.", user__username=sleeper.user)
    assert datetime.fromisoformat(put_off["due_at"]) == until
    assert [user for user, address in addresses.items() if mailbox.to(address)] == [world.user]


def test_a_passing_refusal_is_retried_and_a_lasting_one_is_not(world, mailbox):
    unknown = world.colleague()
    mailbox.refusals = {subscribe(world): ["451 Try later"], subscribe(unknown): ["550 No such user"]}
    question = world.ask()
    make_due(world, question)
    assert "550 No such user" in settled(world, question, "failed")["outcome"]
    eventually(lambda: deliveries(world, question, state="sent", attempts=2), timeout=40)
    assert "550 No such user" in pages(unknown).get("/settings").text
    assert "is not reaching you" not in pages(world).get("/settings").text
