"""Chromium, signed in, and failing the test on any console error or policy violation."""

from playwright.sync_api import Error, expect

from tests.support import tools

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Chromium's own toolbar is made of web pages, and drawing them triples the cost of each new window.
_NO_TOOLBAR = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI"
)
_UNUSED = (
    "WebUIReloadButton,SpareRendererForSitePerProcess,PaintHolding,MediaRouter,OptimizationHints,Translate"
)
OPTIONS = [*_QUIET, "--disable-gpu", f"--disable-features={_NO_TOOLBAR},{_UNUSED}"]
# A refused form and a dropped connection are things that tests cause on purpose.
_EXPECTED = ("the server responded with a status of 4", "WebSocket connection to", "net::ERR_")

expect.set_options(timeout=10_000)


def launch(playwright):
    """The system's Chromium, or else Playwright's own, which may be absent or lack its libraries."""
    installed = tools.find("Chromium")
    try:
        return playwright.chromium.launch(executable_path=installed, args=OPTIONS)
    except Error:
        if installed:
            raise
        return tools.leave_out("Chromium", "is not installed, and Playwright's own does not start")


class Tabs:
    def __init__(self, browser):
        self.browser = browser
        self.contexts = []
        self.errors = []

    def blank(self, **options):
        context = self.browser.new_context(**{"viewport": {"width": 1200, "height": 900}, **options})
        context.set_default_timeout(15_000)
        context.on("console", self._note)
        context.on("weberror", lambda failure: self.errors.append(str(failure.error)))
        self.contexts.append(context)
        return context.new_page()

    def open(self, world, path=None, **options):
        """The world's chat, or `path`, signed in as its person. A chat is live by the time this returns."""
        return self.visit(self.blank(**options), world, path)

    def visit(self, page, world, path=None):
        page.context.add_cookies(
            [{"name": "elicit_session", "value": world.session, "url": world.server.url}]
        )
        page.goto(world.server.url + (path or f"/chats/{world.chat_id}"))
        if path in (None, "/inbox"):
            expect(page.locator("#connection")).to_have_attribute("data-state", "live")
        return page

    def close(self):
        for context in self.contexts:
            context.close()

    def _note(self, message):
        if message.type == "error" and not any(text in message.text for text in _EXPECTED):
            self.errors.append(message.text)


def card(page, question):
    return page.locator(f'[data-elicitation-id="{question["id"]}"]')


def press(shown, name):
    shown.get_by_role("button", name=name, exact=True).click()


def expect_status(shown, status):
    expect(shown).to_have_attribute("data-status", status)


def finish_requests(page):
    """Wait until the server has answered every POST that the page has begun."""
    # Requests are reported in order, so once this one is over, all earlier ones are known.
    page.evaluate("fetch('/healthz').then((response) => response.text())")
    for request in page.requests():
        if request.method == "POST":
            request.response()
