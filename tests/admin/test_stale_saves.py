"""A save from a page that is out of date changes nothing, and loses nothing."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from playwright.sync_api import expect

from elicit_app.admin import template_rows
from elicit_app.admin.editing import ScreenForm
from elicit_app.core import chats, site_settings
from elicit_app.core.caller import SERVER
from elicit_app.integrations.webhook.models import AgentWebhook
from elicit_app.models import Template
from tests.admin.pages import address, post, submit, text, values_on
from tests.support.browser import press
from tests.support.world import api, form

LIMITS = form(a={"type": "integer", "maximum": 1}, b={"type": "integer", "default": 2}, c={"type": "integer"})


@pytest.fixture
def rows(team):
    """For each screen: a row, one of its fields, and two values for that."""
    urls = "https://example.com/first", "https://example.com/second"
    return {
        "person": (team.person, "first_name", "First", "Second"),
        "group": (Group.objects.create(name="ops"), "name", "first", "second"),
        "agent": (team.agent, "name", "first", "second"),
        "chat": (team.chat, "title", "First", "Second"),
        "template": (
            Template.objects.create(name="t", message="Go?", form=LIMITS),
            "name",
            "first",
            "second",
        ),
        "webhook": (AgentWebhook.objects.get(), "callback_url", *urls),
        "settings": (site_settings.current(), "most_own_agents", 1, 2),
    }


def test_every_screen_has_the_guard():
    assert all(issubclass(screen.form, ScreenForm) for screen in admin.site._registry.values())


@pytest.mark.parametrize("screen", ["person", "group", "agent", "chat", "template", "webhook", "settings"])
def test_an_older_tab_is_refused_and_keeps_what_was_typed(root, rows, screen):
    row, field, first, second = rows[screen]

    def stored():
        return getattr(type(row).objects.get(pk=row.pk), field)

    older = root.get(address(row))
    assert submit(root, address(row), {field: first}).status_code == 302
    refused = post(root, older, {field: second})
    assert stored() == first
    assert "Nothing was saved. This was changed by you after you opened the page." in text(refused)
    assert f"now “{first}”. Saving would replace that with yours." in text(refused)
    assert post(root, refused).status_code == 302
    assert stored() == second


def test_saving_again_does_not_undo_a_colleagues_change(root, clerk, team):
    older, colleague = root.get(address(team.person)), clerk("change_user")
    submit(colleague, address(team.person), {"is_active": None})
    refused = post(root, older, {"first_name": "Ada"})
    assert f"changed by {colleague.user}" in text(refused) and "Active : now unticked." in text(refused)
    post(root, refused)
    team.person.refresh_from_db()
    assert (team.person.first_name, team.person.is_active) == ("Ada", False)


def test_both_sides_changes_to_members_are_kept(root, team):
    bob, eve = team.colleague("bob"), team.colleague("eve")
    kim, lee = User.objects.create_user("kim"), User.objects.create_user("lee")
    older = root.get(address(team.chat))
    bob.leave()
    chats.add_member(team.chat, kim, by=SERVER)
    refused = post(root, older, {"people": [bob.person.pk, eve.person.pk, lee.pk]})
    assert "People : kim added; bob removed." in text(refused)
    post(root, refused)
    assert sorted(map(str, team.chat.members.all())) == ["deployer", "eve", "kim", "lee"]


def test_a_field_that_the_page_lacked_is_not_emptied(clerk, team):
    editor = clerk("change_chat")
    older = editor.get(address(team.chat))
    editor.user.user_permissions.add(*clerk("delete_member").user.user_permissions.all())
    post(editor, post(editor, older, {"title": "Ops"}))
    team.chat.refresh_from_db()
    assert (team.chat.title, team.chat.members.count()) == ("Ops", 2)


def test_what_is_not_on_the_form_makes_nothing_stale(root, team):
    older = root.get(address(team.chat))
    team.ask()
    assert post(root, older, {"title": "Ops"}).status_code == 302


@pytest.mark.parametrize("version", ["unreadable", None])
def test_a_page_from_before_an_upgrade_removes_nobody(root, team, version):
    old_page = {"title": "Ops", "people": None, "agents": None, "_version": version}
    refused = submit(root, address(team.chat), old_page)
    assert "Nothing was saved" in text(refused)
    assert values_on(root.get(address(team.chat)))["title"] == "deployer"
    post(root, refused)
    team.chat.refresh_from_db()
    assert (team.chat.title, team.chat.members.count()) == ("Ops", 2)


def test_edits_to_a_deleted_template_are_not_lost(root, rows):
    template = rows["template"][0]
    older = root.get(address(template))
    root.post(address(template, "delete"), {"post": "yes"})
    refused = post(root, older, {"message": "Now?"})
    assert "This was deleted" in text(refused) and not Template.objects.exists()
    post(root, refused, to=refused.context["form_url"])
    assert Template.objects.values_list("message", "form").get() == ("Now?", LIMITS)


def edited_rows(edit):
    shown = template_rows.rows_of(LIMITS)
    edit(shown)
    return {"rows": json.dumps(shown)}


def reverse(rows):
    rows.reverse()


def remove_first(rows):
    del rows[0]


def rename_first(rows):
    rows[0]["name"] = "z"


def label_second(rows):
    rows[1]["title"] = "Bee"


def add_one(rows):
    rows.append({"name": "d", "kind": "Text"})


A, B, C = LIMITS["properties"].values()


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (reverse, reverse, {"c": C, "b": B, "a": A}),
        (remove_first, remove_first, {"b": B, "c": C}),
        (rename_first, rename_first, {"z": A, "b": B, "c": C}),
        (add_one, add_one, {"a": A, "b": B, "c": C, "d": {"type": "string"}}),
        (reverse, label_second, {"c": C, "b": B | {"title": "Bee"}, "a": A}),
        (remove_first, label_second, {"b": B | {"title": "Bee"}, "c": C}),
        (label_second, reverse, {"c": C, "b": B | {"title": "Bee"}, "a": A}),
        (add_one, remove_first, {"b": B, "c": C, "d": {"type": "string"}}),
    ],
)
def test_a_templates_limits_stay_with_their_fields(root, rows, first, second, expected):
    path = address(rows["template"][0])
    older = root.get(path)
    assert submit(root, path, edited_rows(first)).status_code == 302
    refused = post(root, older, edited_rows(second))
    assert "Nothing was saved" in text(refused)
    assert post(root, refused).status_code == 302
    assert json.dumps(Template.objects.get().form["properties"]) == json.dumps(expected)


def test_one_of_several_saves_at_once_wins(boss):
    cookies = {"Cookie": f"elicit_session={boss.session}; csrftoken={'t' * 32}"}
    url = f"{boss.server.url}/admin/elicit/chat/{boss.chat_id}/change/"
    with api(boss.server) as browser, ThreadPoolExecutor(4) as pool:
        page = values_on(browser.get(url, headers=cookies))
        saves = pool.map(
            lambda title: browser.post(url, headers=cookies, data=page | {"title": title}), "abcd"
        )
        assert sorted(save.status_code for save in saves) == [200, 200, 200, 302]


@pytest.mark.browser_only
def test_back_and_save_removes_nobody_else(tabs, boss):
    leaving, staying = sorted(boss.colleague().user for _ in range(2))
    page = tabs.open(boss, f"/admin/elicit/chat/{boss.chat_id}/change/")
    page.get_by_label(leaving).uncheck()
    press(page, "Save")
    expect(page.locator("#result_list")).to_be_visible()
    page.go_back()
    expect(page.get_by_label(staying)).to_be_checked()
    with page.expect_navigation():
        press(page, "Save")
    assert boss.person.get(f"/chats/{boss.chat_id}").json()["people"] == sorted([boss.user, staying])


@pytest.mark.browser_only
def test_back_and_save_moves_no_limit_and_overwrites_nobody(tabs, boss):
    def stored():
        return boss.person.get(f"/templates/{boss.user}").json()

    pk = boss.server.django(
        f"result = Template.objects.create(name={boss.user!r}, message='Go?', form={LIMITS}).pk"
    )
    page = tabs.open(boss, f"/admin/elicit/template/{pk}/change/")
    page.locator(".rows-rows .rjf-remove-button").first.click()
    expect(page.get_by_label("Key in the answer")).to_have_count(2)
    page.get_by_label("Message").fill("Mine?")
    press(page, "Save")
    expect(page.locator("#result_list")).to_be_visible()
    boss.person.put(f"/templates/{boss.user}", json={"message": "Theirs?", "form": stored()["form"]})

    page.go_back()
    expect(page.get_by_label("Message")).to_have_value("Mine?")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Saving would replace that with yours")
    expect(page.frame_locator("iframe").locator(".question")).to_contain_text("Mine?")
    assert stored()["message"] == "Theirs?"
    press(page, "Save")
    expect(page.locator("#result_list")).to_be_visible()
    assert (stored()["message"], stored()["form"]["properties"]) == ("Mine?", {"b": B, "c": C})

    page.goto(f"{boss.server.url}/admin/elicit/template/{pk}/change/")
    page.get_by_label("Message").fill("{unlisted}")
    press(page, "Save")
    expect(page.frame_locator("iframe").get_by_text("is used but not listed")).to_be_visible()


def test_rotating_a_secret_again_says_whom_it_cuts_off(root, team):
    def asked(**more):
        rotate = {"action": "rotate", "_selected_action": team.agent.pk, **more}
        return text(root.post("/admin/elicit/agentwebhook/", rotate))

    assert "cut off" not in asked()
    asked(confirmed="yes")
    assert "would be cut off. deployer" in asked()
