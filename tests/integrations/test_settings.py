import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured
from playwright.sync_api import expect

from tests.integrations.outbox import deliveries


@pytest.mark.runs_once
@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("ELICIT_WEBHOOK_ALLOW", "http://ci.example", "ELICIT_WEBHOOK_ALLOW"),
        ("ELICIT_EMAIL_HOST", "127.0.0.1", "ELICIT_EMAIL_FROM"),
        ("ELICIT_EMAIL_HOST", "smtp.example.com:587", "ELICIT_EMAIL_HOST"),
        ("ELICIT_EMAIL_HOST", "smtp://ada:hush@smtp.example.com", "ELICIT_EMAIL_HOST"),
        ("ELICIT_EMAIL_HOST", "smtp..example.com", "ELICIT_EMAIL_HOST"),
        ("ELICIT_EMAIL_PORT", "70000", "ELICIT_EMAIL_PORT"),
        ("ELICIT_TELEGRAM_API", "https://", "ELICIT_TELEGRAM_API"),
        ("ELICIT_TELEGRAM_API", "http://127.0.0.1:port", "ELICIT_TELEGRAM_API"),
        ("ELICIT_TELEGRAM_API", "http://127.0.0.1/?token=hush", "ELICIT_TELEGRAM_API"),
        ("ELICIT_EMAIL_SECURITY", "yes", "ELICIT_EMAIL_SECURITY"),
        ("ELICIT_TELEGRAM_TOKEN", "bot7001:hush", "ELICIT_TELEGRAM_TOKEN"),
        ("ELICIT_TELEGRAM_API", "127.0.0.1", "ELICIT_TELEGRAM_API"),
    ],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, name, value, named):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=named) as caught:
        runpy.run_module("project.delivery")
    assert "hush" not in str(caught.value)


@pytest.fixture
def with_mail(monkeypatch):
    def read(**changes):
        given = {"HOST": "127.0.0.1", "FROM": "elicit@example.com", "USER": "ada", "PASSWORD": "hush"}
        for name, value in (given | changes).items():
            monkeypatch.setenv(f"ELICIT_EMAIL_{name}", value)
        return runpy.run_module("project.delivery")

    return read


@pytest.mark.runs_once
@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FROM", "Elicit, Acme <elicit@example.com>"),
        ("FROM", "a@example.com, b@example.com"),
        ("FROM", '"Elicit <elicit@example.com>"'),
        ("FROM", "Elicit\n<elicit@example.com>"),
        ("FROM", "elicit@"),
        ("FROM", "@example.com"),
        ("PASSWORD", "hushé"),
        ("USER", "zoë"),
    ],
)
def test_what_would_fail_every_mail_is_refused_at_start_up(with_mail, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"ELICIT_EMAIL_{name}") as caught:
        with_mail(**{name: value})
    assert "hush" not in str(caught.value)


@pytest.mark.runs_once
@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    "sender", ['"Elicit, Acme" <a@example.com>', "Acme Inc. <a+b@localhost>", "Größe <a@bücher.example>"]
)
def test_a_sender_that_works_is_taken(with_mail, sender):
    assert with_mail(FROM=sender, HOST="::1")["DEFAULT_FROM_EMAIL"] == sender


@pytest.mark.runs_once
@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    ("name", "value"),
    [("FROM", "Elicit elicit@example.com"), ("FROM", "größe@example.com"), ("PASSWORD", ""), ("USER", "")],
)
def test_a_slip_that_some_mail_servers_forgive_only_gets_a_warning(with_mail, caplog, name, value):
    with_mail(**{name: value})
    assert f"ELICIT_EMAIL_{name}" in caplog.text and "hush" not in caplog.text


@pytest.mark.runs_once
@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_an_unusual_host_or_password_that_works_is_taken(with_mail):
    read = with_mail(HOST="fe80::1%eth0", PASSWORD="hush\thush")
    assert (read["EMAIL_HOST"], read["EMAIL_HOST_PASSWORD"]) == ("fe80::1%eth0", "hush\thush")


@pytest.mark.browser_only
def test_a_person_links_telegram_and_turns_on_email_from_one_page(world, tabs, telegram):
    page = tabs.open(world, "/settings")
    page.get_by_role("button", name="Link Telegram").click()
    code = page.locator("#link-code").inner_text()
    deep_link = f"https://t.me/elicit_test_bot?start={code.removeprefix('/start ')}"
    expect(page.get_by_role("link", name="Open Telegram")).to_have_attribute("href", deep_link)
    telegram.account().say(code)
    page.get_by_label("Tell me by email").check()
    page.get_by_label("Email address").fill(f"{world.user}@example.com")
    page.get_by_label("When").select_option(label="After an hour")
    page.get_by_role("button", name="Save notifications").click()
    expect(page.get_by_label("Send me questions on Telegram")).to_be_checked()
    assert sorted(row["channel"] for row in deliveries(world, world.ask())) == ["email", "telegram"]
