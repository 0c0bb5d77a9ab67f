"""Every kind of form that `elicit demo` shows: accessible, and answerable by keyboard alone at 360 px."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from elicit_app.cli.demo import TOUR
from tests.support.browser import card, expect_status

pytestmark = pytest.mark.browser_only

# Keys from the composer's ArrowUp onward. "'text" is typed, and ">Name" is Tab until that button.
CONFIRM = [">Confirm", "Enter"]
KEYS = {
    "choice": (["ArrowDown", "Enter"], {"region": "us"}),
    "text": (["'release/2.4", "Enter"], {"answer": "release/2.4"}),
    "multi-select": (
        ["Space", "ArrowDown", "ArrowDown", "Space", "Enter"],
        {"checks": ["Unit tests", "Load test"]},
    ),
    "type-your-own": (["3", "Enter", "'CSV", "Enter"], {"format": "CSV"}),
    "note": (["2", "Tab", "'Shorter", "Enter"], {"verdict": "revise", "changes": "Shorter"}),
    "compact": (["2"], {"rerun": "No"}),
    "search": (["'kolk", "Enter", "Enter"], {"zone": "Asia/Kolkata"}),
    "fields": (["'Aspen", "Enter"], {"name": "Aspen", "replicas": 3, "announce": True}),
    "dates": (["'01042027", *CONFIRM], {"freeze": "2027-01-04"}),
    "list": (
        ["'a@example.com", "Enter", "'b@example.com", "Enter", "Enter"],
        {"recipients": ["a@example.com", "b@example.com"]},
    ),
    "nested": (["Enter"], {"database": {"host": "db.internal", "port": 5432}}),
    "rows": ([">Remove", "Enter", "pause", *CONFIRM], {"stages": [{"traffic": 50, "hold": 60}]}),
    "map": ([">Add item", *CONFIRM], {"labels": {"team": "payments"}}),
    "union": (["2", "Tab", "'ops", "Enter"], {"alert": {"kind": "chat", "room": "ops"}}),
    "conditions": (["1", "pause", "Tab", "2", "pause", "Enter"], {"cloud": "aws", "zone": "eu-central-1b"}),
    "mixed-rows": (
        [">Add item", "Enter", "2", "Tab", "'ops", *CONFIRM],
        {"steps": [{"do": "wait", "minutes": 15}, {"do": "tell", "room": "ops"}]},
    ),
    "tuple": (["'2", "Tab", "'8", "pause", "Enter"], {"replicas": [2, 8]}),
    "json": (["Control+a", '\'{"a": 1}', "Control+Enter"], {"flags": {"a": 1}}),
    "files": (CONFIRM, {}),
    "decision": (["Enter"], {"queue": "table"}),
    "pushback": (["2", "Enter"], {"migration": "once"}),
    "deliberation": (["2", "Enter"], {"amounts": "decimal"}),
    "progress": (["1", "Enter"], {"next": "Renew the certificate"}),
    "status": (CONFIRM, {}),
    "triage": (
        ["1", "Tab", "2", "Tab", "3", "Enter"],
        {"findings": {"race": "Fix now", "index": "Later", "typo": "Dismiss"}},
    ),
    "ranking": (["ArrowDown", *CONFIRM], {"priorities": ["Faster reports", "Refunds", "More currencies"]}),
    "assumptions": (
        ["1", "Tab", "3", "Tab", "'One", "Enter"],
        {"assumptions": {"currency": "accept", "downtime": {"edit": "One"}}},
    ),
    "approve-with-edits": (
        ["Control+a", "'Hi", "Enter"],
        {"subject": "Hi", "body": "Invoices pause for ten minutes.\nNothing is lost."},
    ),
    "diff": (CONFIRM, {}),
    "deadline": (CONFIRM, {}),
    "consequences": (["Space", "pause", ">Confirm", "Space"], {}),
    "command": (["Space", "pause", ">Run", "Space"], {}),
    "call": ([">Run", "Enter"], {}),
    "rule": ([">Run", "Enter"], {}),
    "risky-call": (["Space", "pause", ">Run", "Space"], {}),
    "url": (CONFIRM, {}),
    "handoff": (["2", "Enter", "Enter"], {"next": "refunds"}),
}


def tab_to(page, name):
    for _ in range(40):
        if page.evaluate("document.activeElement.ariaLabel || document.activeElement.textContent") == name:
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {name!r}")


def play(page, keys):
    for key in keys:
        if key == "pause":
            page.wait_for_timeout(800)
        elif key.startswith(">"):
            tab_to(page, key[1:])
        elif key.startswith("'"):
            page.keyboard.type(key[1:])
        else:
            page.keyboard.press(key)


def test_every_kind_is_answered_by_keyboard_on_a_narrow_screen(world, tabs):
    assert list(KEYS) == [name for name, _ in TOUR]
    page = tabs.open(world, viewport={"width": 360, "height": 740}, locale="en-US")
    for name, body in TOUR:
        question = world.ask(**body)
        shown = card(page, question)
        expect(shown).to_be_attached()
        expect(shown.locator(".table:empty")).to_have_count(0)
        assert page.locator(".scroller").evaluate("it => it.scrollWidth <= it.clientWidth"), name
        page.get_by_role("textbox", name="Message").press("ArrowUp")
        play(page, KEYS[name][0])
        assert world.wait(question)["content"] == KEYS[name][1], name
        expect_status(shown, "ACCEPTED")


def grave_violations(page):
    found = Axe().run(page).response["violations"]
    return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_grave_on_any_kind_or_page(world, tabs, scheme):
    questions = {name: world.ask(**body) for name, body in TOUR}
    page = tabs.open(world, color_scheme=scheme)
    expect(page.locator(".table:empty")).to_have_count(0)
    # Axe skips what is hidden or scrolled out of sight.
    page.set_viewport_size({"width": 1000, "height": 12000})
    page.evaluate(
        """document.querySelectorAll('.option:last-child input, .understand, [data-reveals]')
            .forEach(one => one.click())"""
    )
    card(page, questions["fields"]).get_by_label("Release name").press("Enter")
    expect(page.get_by_text("This field is required.")).to_be_visible()
    assert grave_violations(page) == []

    for name, question in questions.items():
        world.respond(question, content=KEYS[name][1]).raise_for_status()
    expect(page.locator('[data-status="PENDING"]')).to_have_count(0)
    page.get_by_role("textbox", name="Message").press("Control+o")
    page.set_viewport_size({"width": 1000, "height": 16000})
    assert grave_violations(page) == []

    world.ask()
    page.set_viewport_size({"width": 1000, "height": 1600})
    for path in ("/inbox", "/inbox/snoozed", "/settings", "/accounts/login/", "/nothing"):
        page.goto(world.server.url + path)
        assert grave_violations(page) == [], path
