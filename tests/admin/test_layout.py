"""Every page of the admin, with long words in it, fits a phone and is accessible."""

import secrets

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.admin.awkward import AWKWARD
from tests.support.browser import press
from tests.support.world import World, form

pytestmark = pytest.mark.browser_only

# What reaches past the window or a box that hides it. A table may scroll within its own box.
CUT_OFF = """() => [...document.querySelectorAll("#header *, #content *")].filter((element) => {
  const { left, right, width } = element.getBoundingClientRect();
  if (!width || !element.checkVisibility()) return false;
  for (let box = element.parentElement; box; box = box.parentElement) {
    const { overflowX } = getComputedStyle(box);
    if (overflowX === "auto" && element.closest("table")) return false;
    const hides = box === document.documentElement || overflowX === "hidden";
    if (hides && right > box.getBoundingClientRect().right + 1) return true;
  }
  return left < 0;
}).map((element) => element.outerHTML.slice(0, 100))"""


@pytest.fixture(scope="module")
def site(shared_server):
    """A member of staff, and the pages to look at."""
    long = f"wolfeschlegelsteinhausenbergerdorff.the.{secrets.token_hex(3)}"
    boss = World(shared_server, user=f"{long}@a-long-domain.example.com", agent=long * 2, staff=True)
    question = boss.ask(
        "Deploy?", schema=form(region={"enum": ["eu", "us"]}), danger=True, tool_name="deploy"
    )
    boss.respond(question, content={"region": "eu"})
    boss.ask()
    rule = boss.person.post("/rules", json={"agent": boss.agent_name, "tool": long, "expires_in": 600}).json()
    user, agent, key, group, template, delivery = shared_server.django(
        "from django.contrib.auth.models import Group\n"
        f"user = User.objects.get(username={boss.user!r}); agent = user.agents.get()\n"
        f"group = Group.objects.create(name={long * 2!r}); user.groups.add(group)\n"
        f"template = Template.objects.create(name={long.replace('.', '_')!r}, **{AWKWARD!r})\n"
        f"delivery = Delivery.objects.create(channel='webhook', state='failed', url='https://{long}')\n"
        "result = [row.pk for row in (user, agent, agent.keys.get(), group, template, delivery)]"
    )
    rows = {
        "elicit/elicitation": question["id"],
        "elicit/rule": rule["id"],
        "elicit/chat": boss.chat_id,
        "auth/user": user,
        "auth/group": group,
        "elicit/agent": agent,
        "elicit/apikey": key,
        "elicit/template": template,
        "elicit/delivery": delivery,
        "elicit/agentwebhook": agent,
    }
    return boss, [
        "",
        *(f"{screen}/" for screen in rows),
        *(f"{screen}/{pk}/change/" for screen, pk in rows.items()),
        *("auth/user/add/", "auth/user/invite/", "elicit/agent/add/", "elicit/apikey/add/"),
        *(f"auth/user/{user}/password/", f"elicit/template/{template}/history/", "elicit/sitesettings/"),
        *(f"auth/group/{group}/delete/", f"elicit/template/{template}/delete/"),
    ]


def visit_all(page, boss, paths):
    """Yields at each page, those that only a form leads to included."""
    for path in paths:
        assert page.goto(f"{boss.server.url}/admin/{path}").ok
        page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
        yield path
    page.goto(f"{boss.server.url}/admin/elicit/apikey/add/")
    page.get_by_label("Agent").select_option(label=boss.agent_name)
    press(page, "Make the key")
    page.locator("#command").wait_for()
    yield "a new key"
    page.goto(f"{boss.server.url}/admin/auth/user/invite/")
    tag = secrets.token_hex(20)
    page.get_by_label("Email addresses").fill(f"{tag}@example.com, {tag}@example.org, nobody")
    press(page, "Invite")
    page.get_by_label("Go ahead anyway").check()
    yield "a caution"
    press(page, "Invite")
    page.locator(".invited").wait_for()
    yield "invitations"


def test_every_page_fits_a_phone(server, tabs, site):
    page, faults = tabs.open(site[0], "/admin/"), []
    for name in visit_all(page, *site):
        for width in (390, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name
            faults += [(name, width, element) for element in page.evaluate(CUT_OFF)[:2]]
    assert not faults, "\n".join(map(str, faults))


def test_filters_leave_a_phone_room_for_questions_but_never_hide_in_use(server, tabs, site):
    page = tabs.open(site[0], "/admin/elicit/elicitation/", viewport={"width": 360, "height": 740})
    expect(page.locator("#result_list tbody tr").first).to_be_in_viewport()
    page.get_by_text("More filters").click()
    page.get_by_label("Danger", exact=True).select_option("yes")
    press(page, "Filter")
    page.wait_for_url("**danger=yes**")
    expect(page.get_by_label("Danger", exact=True)).to_be_visible()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
def test_pages_are_accessible(server, tabs, site, scheme, width):
    boss, paths = site
    page = tabs.open(boss, "/admin/", color_scheme=scheme, viewport={"width": width, "height": 800})
    unlike = ("elicitation/", "apikey/", "invite/")
    alike = ("rule", "delivery", "webhook", "group")
    chosen = [path for path in paths if not path or path.endswith((*unlike, "change/"))]
    faults = []
    for name in visit_all(page, boss, [path for path in chosen if not any(one in path for one in alike)]):
        # To preload imported styles, axe would itself break the content security policy.
        options = {"iframes": False, "preload": False, "resultTypes": ["violations"]}
        found = Axe().run(page, options=options).response["violations"]
        grave = [one for one in found if one["impact"] in ("serious", "critical")]
        faults += [(name, one["id"], node["html"]) for one in grave for node in one["nodes"]]
    assert faults == []


def test_a_long_name_stays_beside_the_brand(server, tabs, site):
    page = tabs.open(site[0], "/admin/")
    for width in (800, 1100, 1300, 1500, 1599, 1600, 1920):
        page.set_viewport_size({"width": width, "height": 800})
        brand, tools = (page.locator(part).bounding_box() for part in ("#site-name", "#user-tools"))
        assert brand["y"] <= tools["y"] and tools["y"] + tools["height"] <= brand["y"] + brand["height"], (
            width
        )
