"""Who is told by mail and Telegram when a question is urgent, or comes to them later."""

from tests.integrations.email.test_mail import subscribe
from tests.integrations.outbox import deliveries, make_due, settled
from tests.support.oncall import set_group
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION


def test_an_urgent_mail_waits_for_no_delay_and_no_digest(world, mailbox):
    address = subscribe(world)
    make_due(world, world.ask("A digest, after which the next waits a minute"))
    mailbox.wait(address)
    ordinary = world.ask("Later")
    for message in ("Fire", "Flood"):
        world.ask(message, priority="urgent")
    eventually(lambda: len(mailbox.to(address)) == 3, timeout=30)
    subjects = {mail["Subject"] for mail in mailbox.to(address)[1:]}
    assert subjects == {f"Urgent: {world.agent_name} asks: {message}" for message in ("Fire", "Flood")}
    assert [row["state"] for row in deliveries(world, ordinary)] == ["queued"]


def test_a_step_and_a_hand_over_tell_at_once(world, mailbox):
    lead, deputy = world.colleague(), world.colleague()
    addresses = [subscribe(one) for one in (world, lead, deputy)]
    question = world.ask(assignees=[world.user], escalate=[{"after": 0.1, "to": [lead.user]}])
    assert f"Escalated to {lead.user}." in mailbox.wait(addresses[1]).get_content()
    world.person.post(f"/elicitations/{question['id']}/reassign", json={"to": deputy.user}).raise_for_status()
    assert f"{world.user} handed it to {deputy.user}." in mailbox.wait(addresses[2]).get_content()
    make_due(world, question)
    settled(world, question, "skipped", user__username=world.user)
    assert [len(mailbox.to(address)) for address in addresses] == [0, 1, 1]


def test_telegram_follows_the_group(world, phone):
    other = world.colleague()
    question = world.ask(schema=CONFIRMATION, assignees=[set_group(world.user, other)], priority="urgent")
    assert deliveries(world, question) == []
    set_group(world.user, world)
    settled(world, question, "sent", kind="notice")
    card = phone.find(question["id"])
    assert "URGENT" in card["text"] and "Confirm" in card["buttons"]

    set_group(world.user, other)
    eventually(lambda: "waits for other people" in card["text"], timeout=40)
    assert not card["buttons"]

    other.person.post(f"/elicitations/{question['id']}/reassign", json={"to": world.user}).raise_for_status()
    phone.find(f"{other.user} handed this to you")
    eventually(lambda: "Confirm" in card["buttons"], timeout=40)
    phone.tap(card, "Confirm")
    assert world.get(question)["responded_by"] == world.user


def test_a_change_of_groups_makes_no_query_for_each_question(world):
    other = world.colleague()
    subscribe(other)
    group = set_group(world.user, world)

    def queries_for(count):
        for _ in range(count):
            world.ask(assignees=[group])
        return world.server.django(
            "from django.db import connection\n"
            "from django.test.utils import CaptureQueriesContext\n"
            "from elicit_app.core import people\n"
            "with CaptureQueriesContext(connection) as made:\n"
            f"    for names in ([], [{other.user!r}], [{world.user!r}]):\n"
            "        members = User.objects.filter(username__in=names)\n"
            f"        people.set_members(people.add_group({world.user!r}), members, by=SERVER)\n"
            "result = len(made)"
        )

    assert queries_for(1) == queries_for(9)
