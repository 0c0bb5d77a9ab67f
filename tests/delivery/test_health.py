"""A failing contact or channel is shown to those whom it concerns, until it works again."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission, User
from django.utils import timezone

from elicit_app.core import contacts, health
from elicit_app.delivery import queue
from elicit_app.delivery.outcomes import ChannelDown, ContactRefused, Failed
from elicit_app.models import Delivery, Lease, Trouble
from elicit_app.protocol import builders
from tests.support.team import signed_in

pytestmark = pytest.mark.django_db

REFUSED = ContactRefused("No such <mailbox>.", advice="Correct the address.")
DOWN = ChannelDown("The login was refused.", advice="Correct the password.")


class Ada:
    """A person who is told by email, and the attempts to tell her."""

    def __init__(self, team):
        self.team, self.user, self.person, self.chat = team, team.person, team.answerer, team.chat
        self.use("ada@example.com")

    def use(self, address, is_on=True):
        contacts.set_address(self.person, "email", address, is_on=is_on)

    def begin(self):
        question = self.team.ask(priority="urgent")
        Lease.objects.all().delete()
        row = question.deliveries.get()
        return queue.begin(queue.Due(row.id, row.channel, row.lane, row.receiver))

    def attempt(self, problem):
        queue.finish(self.begin(), problem)

    def sees(self, path):
        return " ".join(signed_in(self.user).get(path).text.split())


@pytest.fixture
def ada(team, settings):
    settings.EMAIL_HOST, settings.ELICIT_METRICS_TOKEN = "127.0.0.1", "token"
    return Ada(team)


def metrics(client):
    return client.get("/metrics", headers={"Authorization": "Bearer token"}).text


def test_a_refused_address_is_shown_until_something_arrives(ada, root):
    ada.attempt(REFUSED)
    since = Trouble.objects.get().since
    ada.attempt(REFUSED)
    ada.attempt(Failed("Try later."))
    assert Trouble.objects.get().since == since
    for path in ("/inbox", f"/chats/{ada.chat.id}"):
        assert 'href="/settings#failing-email"' in ada.sees(path)
    page = ada.sees("/settings")
    assert 'id="failing-email"' in page
    assert "No such &lt;mailbox&gt;." in page and REFUSED.advice in page and since.isoformat() in page
    for path in ("/admin/", "/admin/elicit/delivery/"):
        assert "1 address is failing" in root.get(path).text
    assert 'id="failing"' not in root.get("/inbox").text
    assert 'elicit_addresses_failing{channel="email"} 1.0' in metrics(root)

    ada.attempt(None)
    assert 'id="failing"' not in ada.sees("/inbox")
    assert 'elicit_addresses_failing{channel="email"} 0.0' in metrics(root)


def test_a_passing_failure_is_shown_once_it_has_lasted(ada):
    [row] = ada.begin()
    for attempt in range(1, 6):
        assert health.affecting(ada.person) == []
        queue.finish([row], Failed(f"452 Mailbox full, try {attempt}."))
        Delivery.objects.update(due_at=timezone.now())
        [row] = queue.begin(queue.due(["email"], [], [])[0])
    assert "452 Mailbox full, try 5." in ada.sees("/settings")


def test_a_refusal_belongs_to_the_address(ada):
    ada.attempt(REFUSED)
    ada.use("ada@example.com", is_on=False)
    assert health.affecting(ada.person) == []
    ada.use("ada@example.com")
    assert len(health.affecting(ada.person)) == 1

    under_way = ada.begin()
    ada.use("lovelace@example.com")
    queue.finish(under_way, REFUSED)
    assert health.affecting(ada.person) == []

    ada.attempt(REFUSED)
    contacts.readdress(ada.user.pk, "lovelace@example.com", "countess@example.com")
    assert health.affecting(ada.person) == []


def test_a_channel_that_is_down_tells_its_people_and_gives_staff_the_cause(ada, root, settings):
    ada.attempt(DOWN)
    assert "Email is not working for you" in ada.sees("/inbox")
    page = ada.sees("/settings")
    assert "cannot send by Email" in page and str(DOWN) not in page
    assert 'id="failing"' not in root.get("/inbox").text
    for path in ("/admin/", "/admin/elicit/delivery/"):
        page = root.get(path).text
        assert str(DOWN) in page and DOWN.advice in page
    assert 'elicit_channel_failing{channel="email",part="sending"} 1.0' in metrics(root)
    settings.EMAIL_HOST = ""
    assert str(DOWN) not in root.get("/admin/").text


def test_what_was_put_off_goes_at_once_when_the_channel_is_back(ada):
    ada.attempt(DOWN)
    Delivery.objects.update(due_at=timezone.now() + timedelta(hours=5))
    ada.attempt(None)
    assert not Trouble.objects.exists()
    assert len(queue.due(["email"], [], [])) == 1


def test_staff_who_may_not_see_deliveries_are_not_shown_whose_address_fails(ada):
    ada.attempt(REFUSED)
    ada.attempt(DOWN)
    reviewer = User.objects.create(username="reviewer", is_staff=True)
    reviewer.user_permissions.add(Permission.objects.get(codename="view_elicitation"))
    page = signed_in(reviewer).get("/admin/").text
    assert str(DOWN) in page and "No such" not in page


def test_a_delivery_names_its_question_only_to_staff_who_may_read_questions(ada, root):
    delivery = ada.team.ask("Tidy **up**?", schema=builders.command("rm -r build")).deliveries.get()
    postman = User.objects.create(username="postman", is_staff=True)
    postman.user_permissions.add(Permission.objects.get(codename="view_delivery"))
    for path in ("/admin/elicit/delivery/", f"/admin/elicit/delivery/{delivery.pk}/change/"):
        assert "rm -r build — Tidy up?" in root.get(path).text
        page = signed_in(postman).get(path).text
        assert "Email notice" in page and "Tidy" not in page and "rm -r" not in page
