"""Each text runs in its own direction, and leaves the words beside it in their order."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import card
from tests.support.hands import composer, expect_marked
from tests.support.world import CONFIRMATION, form

pytestmark = pytest.mark.browser_only

YES = "כן, לפרוס את v2 עכשיו!"
MESSAGE = "`npm ci` נכשל!\n\nIn English.\n\n- פריט\n\n> نعم\n\n| שם |\n|---|\n| web |\n\n```\nשלום\n```"
CHOICE = form(where={"title": "סביבה", "description": "איפה?", "enum": [YES, "לא, מחר."]})


def expect_direction(direction, root, *selectors):
    for selector in selectors:
        expect(root.locator(selector).first).to_have_css("direction", direction)


def test_a_chat_in_hebrew(world, tabs):
    world.say(MESSAGE)
    closed = world.ask("לפרוס?", schema=CHOICE)
    world.respond(closed, content={"where": YES}, comment="רק בבוקר!").raise_for_status()
    world.colleague()
    voted = world.ask(schema=CONFIRMATION, quorum=2)
    world.respond(voted, content={}, comment=YES).raise_for_status()
    marked = world.ask("האם לפרוס את billing service לסביבת הייצור?", schema=CONFIRMATION)
    page = tabs.open(world, viewport={"width": 1200, "height": 1400})

    said = page.locator(".said .text")
    expect_direction("rtl", said, "p", "li", "blockquote", "table", "th")
    expect_direction("ltr", said, "code", "p:text('In English.')", "td", "pre")
    shown = card(page, closed)
    expect_direction("rtl", shown, ".question p", "dt", "dd", ".remark", ".asked .help", ".offered li")
    expect_direction("ltr", shown, ".byline", ".verdict", ".mark")
    expect_direction("ltr", card(page, voted), ".votes .chip")
    expect_direction("rtl", card(page, voted), ".votes bdi")

    expect_marked(page, marked)
    expect(page.locator(".target-question > span").last).to_have_attribute("data-text", marked["message"])
    composer(page).fill(YES)
    expect_direction("rtl", page, ".target-question", "#composer textarea")
    page.set_viewport_size({"width": 360, "height": 2400})
    head, tail = page.locator(".target-question > span").all()
    expect(head).not_to_have_attribute("data-text", "")
    expect(tail).to_be_in_viewport(ratio=1)
    assert tail.bounding_box()["x"] < head.bounding_box()["x"]
