"""Plain forms in a hurried person's browser: tapped twice, reloaded, refused, or left open too long."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browser import press
from tests.support.world import PASSWORD, World, api

pytestmark = pytest.mark.browser_only

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
NEW_PASSWORD = "a new long phrase"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def centre(control):
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def under(page, spot):
    return page.evaluate("([x, y]) => document.elementFromPoint(x, y).closest('button')?.innerText", spot)


def live_keys(world, **owner):
    found = f"ApiKey.objects.filter(revoked_at=None, **{owner or {'user__username': world.user}!r})"
    return world.server.django(f"result = {found}.count()")


def add_keys(world, count):
    world.server.django(f"for _ in range({count}): keys.issue(User.objects.get(username={world.user!r}))")


def sign_in(page, world, password=PASSWORD):
    page.get_by_label("Username").fill(world.user)
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def save_password(page, new, old=None):
    if old:
        page.get_by_label("Old password").fill(old)
    for label in ("New password", "New password confirmation"):
        page.get_by_label(label, exact=True).fill(new)
    press(page, "Save password")


def end_sign_in(world):
    world.server.django(
        f"from django.contrib.sessions.models import Session; Session(pk={world.session!r}).delete()"
    )


def link_for(world):
    made = f"sign_in.link(User.objects.get(username={world.user!r}))"
    link = world.server.django(f"from elicit_app.core import sign_in; result = {made}")
    return world.server.url + urlsplit(link).path


def test_a_double_tap_makes_one_key_and_shows_it_and_a_reload_makes_none(world, tabs):
    page = tabs.open(world, "/settings", **PHONE)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    # In one script, since Playwright cannot look at a page that is being left.
    with page.expect_navigation():
        before, after = button(page, "Make a key").evaluate("""async (button) => {
          const style = getComputedStyle(button);
          const look = () => [JSON.stringify(button.getBoundingClientRect()), style.animationName];
          const before = look();
          window.refused = [];
          addEventListener("submit", (event) => refused.push(event.defaultPrevented));
          button.click();
          const after = look();
          button.click();
          return [before, [...after, refused]];
        }""")
    assert (before[1], after) == ("none", [before[0], "posting", [False, True]])
    expect(page.locator("#new-key")).to_be_in_viewport(ratio=1)
    with api(world.server, page.locator("#new-key").inner_text()) as client:
        assert client.get("/inbox").status_code == 200

    page.reload()
    expect(page).to_have_url(f"{world.server.url}/settings")
    assert (len(posts), live_keys(world)) == (1, 2)


@pytest.mark.parametrize("has_scripts", [True, False])
def test_back_and_a_second_press_make_a_second_key(world, tabs, has_scripts):
    page = tabs.open(world, "/settings", java_script_enabled=has_scripts)
    for made in (2, 3):
        press(page, "Make a key")
        expect(page.locator("#new-key")).to_be_visible()
        assert live_keys(world) == made
        page.go_back()


def test_a_page_that_the_browser_kept_whole_can_be_sent_again(world, tabs):
    page = tabs.open(world, "/settings")

    def carry_out_and_stay(route):
        route.fetch()
        route.fulfill(status=204)

    # Playwright turns off the cache of whole pages, so this one is never left, and is told that it is back.
    page.route("**/settings/keys", carry_out_and_stay)
    for made in (2, 3):
        with page.expect_response("**/settings/keys"):
            button(page, "Make a key").click(no_wait_after=True)
        assert live_keys(world) == made
        page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")


def test_a_reload_that_posts_again_says_what_happened(world, tabs):
    page = tabs.open(world, "/settings", java_script_enabled=False)
    press(page, "Make a key")
    key = page.locator("#new-key").inner_text()
    page.reload()
    expect(page.get_by_text(f"made one key, {key[:10]}…")).to_be_in_viewport()
    assert key not in page.content() and live_keys(world) == 2


@pytest.mark.parametrize("has_scripts", [True, False])
@pytest.mark.every_database
def test_a_reload_in_the_admin_makes_no_second_key(server, tabs, has_scripts):
    boss = World(server, staff=True)
    page = tabs.open(boss, "/admin/elicit/apikey/add/", java_script_enabled=has_scripts)
    page.get_by_label("Agent").select_option(label=boss.agent_name)
    press(page, "Make the key")
    key = page.locator("#secret").inner_text()
    page.reload()
    expect(page.get_by_role("link", name=key[:10])).to_be_visible()
    assert live_keys(boss, agent__name=boss.agent_name) == 2


def test_a_double_click_on_start_makes_one_chat(world, page):
    press(page, "New chat")
    page.get_by_label("Call it").fill("Audit")
    page.mouse.dblclick(*centre(button(page, "Start")), delay=5)
    expect(page.get_by_role("heading", name="Audit")).to_be_visible()
    assert len(world.person.get("/chats").json()["results"]) == 2


def test_no_button_comes_up_under_the_finger(world, tabs):
    add_keys(world, 8)
    page = tabs.open(world, "/settings", **PHONE)
    for _ in range(2):
        spot = centre(button(page, "Make a key"))
        with page.expect_navigation():
            page.touchscreen.tap(*spot)
        assert under(page, spot) is None

    spot = centre(page.get_by_role("button", name="Revoke ek").nth(3))
    with page.expect_navigation():
        page.touchscreen.tap(*spot)
    expect(page.get_by_text("The key is revoked.")).to_be_in_viewport()
    assert under(page, spot) == "Revoked"


def test_a_second_tap_on_a_button_that_changed_is_ignored_and_says_so(world, tabs):
    page = tabs.open(world, "/settings", **PHONE)
    page.clock.install()
    page.clock.pause_at("2999-01-01")
    spot = centre(button(page, "Turn on keyboard mode"))
    with page.expect_navigation():
        page.touchscreen.tap(*spot)
    page.touchscreen.tap(*spot)
    expect(page.get_by_role("alert")).to_contain_text("Ignored")
    expect(page.get_by_text("Keyboard mode is on.")).to_be_in_viewport()

    page.clock.run_for(1000)
    page.touchscreen.tap(*spot)
    expect(page.get_by_text("Keyboard mode is off.")).to_be_in_viewport()


def test_a_refused_password_is_in_view_and_its_address_still_opens(world, tabs):
    add_keys(world, 8)
    page = tabs.open(world, "/settings", **PHONE)
    save_password(page, "short", old=PASSWORD)
    expect(page.get_by_text("This password is too short")).to_be_in_viewport(ratio=1)
    expect(page.locator(":focus")).to_have_accessible_description(re.compile("too short"))

    for leave in (page.reload, lambda: page.goto(f"{world.server.url}/settings/password")):
        leave()
        expect(page.get_by_role("heading", name="Settings")).to_be_visible()


def test_a_refused_sign_in_keeps_the_name_and_focuses_the_error(world, tabs):
    page = tabs.blank(**PHONE)
    page.goto(f"{world.server.url}/inbox")
    sign_in(page, world, "wrong")
    expect(page.get_by_text("do not match")).to_be_focused()
    expect(page.get_by_label("Username")).to_have_value(world.user)


def test_a_refused_chat_keeps_its_name(world, page):
    press(page, "New chat")
    page.get_by_label("Call it").fill("Audit")
    world.server.django(f"Agent.objects.get(name={world.agent_name!r}).people.clear()")
    press(page, "Start")
    expect(page.get_by_text("There is no grant")).to_be_focused()
    expect(page.get_by_label("Call it")).to_have_value("Audit")
    page.reload()
    expect(page).to_have_url(f"{world.server.url}/chats/{world.chat_id}")


@pytest.mark.every_database
def test_the_admin_focuses_a_refused_field(server, tabs):
    page = tabs.open(World(server, staff=True), "/admin/auth/user/add/", **PHONE)
    page.get_by_label("Username").fill("grace")
    page.get_by_label("Email address").fill("grace@nowhere")
    press(page, "Save")
    expect(page.get_by_text("Enter a valid email address.")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Email address")).to_be_focused()


def test_a_fresh_link_leads_to_a_new_password_once(world, tabs):
    add_keys(world, 8)
    page, elsewhere = tabs.blank(**PHONE), tabs.open(world, "/settings")
    page.goto(link_for(world))
    page.get_by_role("link", name="Set a new one").click()
    expect(page.get_by_text("without the old one")).to_be_in_viewport()
    elsewhere.reload()
    expect(elsewhere.get_by_label("Old password")).to_be_visible()

    save_password(page, NEW_PASSWORD)
    expect(page.get_by_text("Your password is saved")).to_be_in_viewport()
    expect(page.get_by_label("Old password")).to_be_visible()
    elsewhere.reload()
    sign_in(elsewhere, world, NEW_PASSWORD)
    expect(elsewhere.get_by_role("heading", name="Settings")).to_be_visible()


def test_signing_out_when_signed_out_leads_home(world, page):
    end_sign_in(world)
    press(page, "Sign out")
    sign_in(page, world)
    expect(page).to_have_url(f"{world.server.url}/chats/{world.chat_id}")
    expect(page.get_by_text("not done")).to_have_count(0)


@pytest.mark.parametrize(
    ("path", "name"),
    [("/settings", "Make a key"), ("/admin/auth/user/{id}/change/", "Save and make a sign-in link")],
)
def test_a_post_while_signed_out_comes_back_to_its_page_and_says_so(server, tabs, path, name):
    boss = World(server, staff=True)
    path = path.format(id=server.django(f"result = User.objects.get(username={boss.user!r}).pk"))
    page = tabs.open(boss, path)
    end_sign_in(boss)
    press(page, name)
    expect(page.get_by_text("that was not done")).to_be_visible()
    sign_in(page, boss)
    expect(page).to_have_url(server.url + path)
    expect(page.get_by_text("that was not done")).to_be_in_viewport()
    assert live_keys(boss) == 1


def test_a_form_from_another_sign_in_cannot_act(world, tabs):
    other = world.colleague()
    page = tabs.open(world, "/settings")
    second = page.context.new_page()
    second.goto(link_for(other))
    press(second, f"Sign in as {other.user}")
    expect(second.locator("#connection")).to_have_text("Live")

    press(page, "Make a key")
    expect(page.get_by_role("heading", name="That was not done")).to_be_visible()
    expect(page.get_by_text(f"now signed in as {other.user}")).to_be_visible()
    page.get_by_role("link", name="Open the page again").click()
    expect(page).to_have_url(f"{world.server.url}/settings")
    assert (live_keys(world), live_keys(other)) == (1, 1)
