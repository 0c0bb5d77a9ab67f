"""The settings page's own forms."""

import pytest
from django.test import Client

from elicit_app.core import provisioning
from elicit_app.models import ApiKey, Profile

pytestmark = pytest.mark.django_db


@pytest.fixture
def site(settings):
    settings.ALLOWED_HOSTS = ["testserver"]
    user, _, _ = provisioning.provision("ada", "bot")
    client = Client()
    client.force_login(user)
    return client


def test_keyboard_mode_takes_only_what_its_buttons_send(site):
    for posted, is_on in (("on", True), ("off", True), ("", False), ("off", False)):
        said = site.post("/settings/keyboard", {"keyboard_mode": posted}, follow=True).text
        assert Profile.objects.get().keyboard_mode is is_on
        assert ("is not changed" in said) is (posted == "off")


@pytest.mark.parametrize(("name", "words"), [("x" * 101, "at most 100"), ("a\x00b", "Null characters")])
def test_a_key_name_that_cannot_be_stored_whole_makes_no_key(site, name, words):
    assert words in site.post("/settings/keys", {"name": name}).text
    assert not ApiKey.objects.exists()


def test_with_no_channel_set_up_the_page_says_which_there_could_be(site):
    said = site.get("/settings").text
    assert "can turn on more: Slack, Telegram, Email." in said and "Push notifications" in said


def test_one_bad_section_saves_nothing(site, settings):
    settings.EMAIL_HOST = "127.0.0.1"
    said = site.post("/settings/channels", {"email": "nobody", "notify_delay": 600}).text
    assert "Enter a valid email address." in said
    assert not Profile.objects.filter(notify_delay=600).exists()
