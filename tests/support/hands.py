"""A person's hands: presses at a place on the screen, with none of Playwright's waiting or scrolling.

The page's clock stands still until `wait` moves it, so a test means the same on a slow machine.
"""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.browser import card, finish_requests
from tests.support.timing import eventually

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
# The composer takes no short reply to a card that has been marked for less.
TIME_TO_SEE_MS = 300
# Longer than any hold of the gate.
TIME_TO_READ_MS = 1600


def open_still(tabs, world, path=None, **options):
    """As `tabs.open`, with the clock stopped, once the person has had time to read the page."""
    page = tabs.blank(**options)
    page.clock.install(time=time.time() - 1)
    page.clock.pause_at(time.time() + 1)
    tabs.visit(page, world, path)
    wait(page, TIME_TO_READ_MS)
    return page


@pytest.fixture(name="page")
def still_page(tabs, world):
    """In a test file that imports this, `page` has its clock stopped."""
    return open_still(tabs, world)


def wait(page, milliseconds):
    page.clock.run_for(milliseconds)


def button(shown, name):
    return shown.get_by_role("button", name=name, exact=True)


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def aim(shown, name="Confirm"):
    """Where that button is, which must be in view."""
    expect(button(shown, name)).to_be_in_viewport(ratio=0.9)
    return centre(button(shown, name))


def read_and_press(shown, name):
    expect(button(shown, name)).to_be_attached()
    wait(shown.page, TIME_TO_READ_MS)
    button(shown, name).click()


def composer(page):
    return page.get_by_role("textbox", name="Message")


def expect_marked(page, question):
    expect(card(page, question)).to_have_class(re.compile("targeted"))


def expect_said(page, text):
    expect(page.locator("#bubble")).to_contain_text(text)


def expect_noted(page, text):
    expect(page.locator("#composer").get_by_role("alert")).to_contain_text(text)


def expect_sent(page):
    """Wait until the page has had every reply that it is waiting for."""
    expect(page.locator("[aria-busy], .sending")).to_have_count(0)


def statuses(world, page, *questions):
    finish_requests(page)
    return [world.get(question)["status"] for question in questions]


class SlowNetwork:
    """Holds the page's matching requests until they are let go."""

    def __init__(self, page, pattern):
        self.page = page
        self.held = []
        page.route(pattern, lambda route: self.held.append(route))

    def next(self):
        # Routes are reported only while Playwright is being called.
        eventually(lambda: self.page.evaluate("true") and self.held)
        return self.held.pop(0)
