"""Each step of SMTP against a real server, with real TLS."""

import ssl
from contextlib import ExitStack, closing

import pytest

from elicit_app.core import contacts, health
from elicit_app.delivery import queue, worker
from elicit_app.delivery.outcomes import ChannelDown, ContactRefused, Failed
from elicit_app.integrations.email import letter, smtp
from elicit_app.models import Trouble
from tests.integrations.email.mailbox import Mailbox
from tests.integrations.outbox import pages
from tests.support.certificates import self_signed
from tests.support.server import eventually, free_port
from tests.support.world import World

pytestmark = [
    pytest.mark.runs_once,
    # aiosmtpd sets its own deprecated attribute at each login.
    pytest.mark.filterwarnings("ignore:Session.login_data is deprecated"),
]

ADA, PASSWORD = "ada@example.com", "correct horse"


@pytest.fixture
def serve(settings, tmp_path, monkeypatch):
    """Starts a server that wants a login, and sets Elicit up for it."""
    pem = self_signed("localhost", tmp_path / "mail.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    offers = {"starttls": {"tls_context": tls}, "tls": {"ssl_context": tls}, "none": {}}

    def start(offered="starttls", expected=None):
        # It would take a password in the clear, so that only Elicit stands in the way of that.
        started = stack.enter_context(closing(Mailbox(PASSWORD, auth_require_tls=False, **offers[offered])))
        settings.EMAIL_HOST, settings.EMAIL_PORT = "localhost", started.port
        settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "elicit", PASSWORD
        settings.EMAIL_USE_TLS = (expected or offered) == "starttls"
        settings.EMAIL_USE_SSL = (expected or offered) == "tls"
        settings.DEFAULT_FROM_EMAIL = '"Größe, Acme" <elicit@bücher.example>'
        return started

    with ExitStack() as stack:
        yield start


def mail(text="Go?", to=ADA):
    return letter.plain("Subject", [text], to=to, delivery_id="delivery_1")


def refusal(to=ADA):
    with pytest.raises(Failed) as caught:
        smtp.submit(mail(to=to))
    return caught.value


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_is_sent_after_a_login_under_tls(serve, security):
    server = serve(security)
    smtp.submit(mail())
    [arrived] = server.to(ADA)
    assert server.logins == [(PASSWORD, True)]
    assert arrived["From"].addresses[0].display_name == "Größe, Acme"
    assert arrived["Message-ID"].endswith("@xn--bcher-kva.example>")


def test_a_wrong_password_is_the_servers_fault_and_is_never_shown(serve, settings):
    server = serve()
    settings.EMAIL_HOST_PASSWORD = "hunter2"
    problem = refusal()
    assert str(problem) == "The mail server refused the login: 535 5.7.8 [password] is wrong"
    assert "ELICIT_EMAIL_PASSWORD" in problem.advice and not problem.final
    assert server.mails == []


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_an_untrusted_certificate_gets_no_password(serve, monkeypatch, security):
    server = serve(security)
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate is not trusted" in str(refusal())
    assert server.logins == []


def test_a_certificate_for_another_name_gets_no_password(serve, settings):
    server = serve()
    settings.EMAIL_HOST = "127.0.0.1"
    assert "mismatch" in str(refusal())
    assert server.logins == []


@pytest.mark.parametrize("expected", ["starttls", "tls"])
def test_a_server_without_tls_gets_no_password(serve, expected):
    server = serve("none", expected)
    assert "ELICIT_EMAIL_SECURITY" in refusal().advice
    assert server.logins == server.mails == []


def test_a_server_that_is_not_there_or_wants_a_login_takes_the_channel_down(serve, settings):
    serve()
    settings.EMAIL_HOST_USER = settings.EMAIL_HOST_PASSWORD = ""
    assert "ELICIT_EMAIL_USER" in refusal().advice
    settings.EMAIL_PORT = free_port()
    assert "ELICIT_EMAIL_PORT" in refusal().advice


def test_each_refusal_is_laid_at_the_right_door(serve):
    server = serve()
    for step, reply, outcome in [
        ("MAIL", "451 4.3.0 Try later", ChannelDown),
        ("MAIL", "553 5.7.1 Sender not owned by user", ChannelDown),
        (ADA, "421 4.3.2 Shutting down", ChannelDown),
        (ADA, "530 5.7.0 Must log in first", ChannelDown),
        (ADA, "554 5.7.1 <unknown[192.0.2.1]>: Client host rejected: Access denied", ChannelDown),
        (ADA, "553 5.7.1 <elicit@example.com>: Sender address rejected: not logged in", ChannelDown),
        (ADA, "550 5.1.8 Sender address rejected: Domain not found", ChannelDown),
        (ADA, "450 4.7.1 Greylisted", Failed),
        (ADA, "550 5.1.1 <ada@example.com>: User unknown", ContactRefused),
        (ADA, "554 5.7.1 <ada@example.com>: Recipient address rejected: Access denied", ContactRefused),
        # A server that takes mail only for its own domains says this of one person's outside address.
        (ADA, "554 5.7.1 Relay access denied", ContactRefused),
        (ADA, "552 5.2.2 Mailbox full", ContactRefused),
        ("DATA", "451 4.3.0 Queue is full", Failed),
        ("DATA", "550 5.7.1 Looks like spam", ContactRefused),
    ]:
        server.refusals = {step: [reply]}
        problem = refusal()
        assert (type(problem), problem.final) == (outcome, outcome is ContactRefused), reply
        assert str(problem).endswith(reply)
    assert type(refusal(to="two@example.com, three@example.com")) is ContactRefused
    assert server.mails == []


def test_a_retry_keeps_its_id_only_while_it_says_the_same(serve):
    serve()
    ids = [one.message()["Message-ID"] for one in (mail(), mail(), mail("Go? And this?"))]
    assert ids[0] == ids[1] != ids[2]


def test_a_mended_server_is_noticed_with_nothing_to_send(serve, team, run):
    server = serve()
    contacts.set_address(team.answerer, "email", ADA, is_on=True)
    team.ask(priority="urgent")
    server.refusals = {ADA: ["530 5.7.0 Must log in first"] * 2 + ["452 4.2.2 Mailbox full"]}
    queue.finish(queue.begin(queue.due(["email"], [], [])[0]), refusal())

    run(worker.recheck())
    assert Trouble.objects.get().part == health.Part.SENDING
    run(worker.recheck())
    assert not Trouble.objects.exists() and server.mails == []


def test_a_wrong_password_is_shown_and_a_restart_with_the_right_one_sends_what_waited(
    serve, tmp_path, start_server
):
    mailbox = serve()
    options = {"HOST": "localhost", "PORT": mailbox.port, "SECURITY": "starttls", "USER": "elicit"}
    options |= {"PASSWORD": "hunter2", "FROM": "elicit@example.com"}
    given = {f"ELICIT_EMAIL_{name}": value for name, value in options.items()}
    server = start_server(**given, SSL_CERT_FILE=tmp_path / "mail.pem")
    world = World(server, staff=True)
    site = pages(world)
    site.post("/settings/channels", data={"notify_by_email": "on", "email": ADA, "notify_delay": 0})
    question = world.ask(priority="urgent")
    eventually(lambda: "refused the login" in site.get("/admin/").text, timeout=40)
    assert "not working for you" in site.get("/inbox").text
    assert "hunter2" not in site.get("/admin/elicit/delivery/").text + server.log

    server.kill()
    server.django("Delivery.objects.update(due_at='2100-01-01T00:00Z'); Lease.objects.all().delete()")
    server.environment["ELICIT_EMAIL_PASSWORD"] = PASSWORD
    server.start()
    assert question["link"] in mailbox.wait(ADA).get_content()
    assert "not working for you" not in site.get("/inbox").text
