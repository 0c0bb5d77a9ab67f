"""Redraw the README's picture and the forms gallery: `python -m docs.screenshots`, after `make test`."""

import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from elicit_app.cli.demo import TOUR
from tests.support import browser
from tests.support.server import Server
from tests.support.world import World

DOCS = Path(__file__).parent
GALLERY_HEAD = """# Forms gallery

Each picture is one question of `elicit demo`, and `elicit demo NAME` asks it in your own chat. Their
schemas are in [`demo.py`](../elicit_app/cli/demo.py), and the rules are in [Forms](forms.md).
"""


def draw_gallery(world: World, tabs: browser.Tabs) -> None:
    page = tabs.open(world, viewport={"width": 690, "height": 1100})
    sections = [GALLERY_HEAD]
    for name, body in TOUR:
        shown = browser.card(page, world.ask(**body))
        expect(shown).to_be_visible()
        expect(shown.locator(".table:empty")).to_have_count(0)
        shown.screenshot(path=DOCS / "images" / f"{name}.png")
        sections.append(f"## {name}\n\n![The {name} card](images/{name}.png)\n")
    (DOCS / "gallery.md").write_text("\n".join(sections))


def draw_chat(world: World, tabs: browser.Tabs) -> None:
    tour = dict(TOUR)
    for title in ("Nightly reports", "Support triage"):
        other = world.agent.post("/chats", json={"title": title}).json()
    world.ask(chat_id=other["id"])
    answered = world.ask(**tour["choice"])
    asked = [world.ask(**tour["decision"]), world.ask(**tour["command"], expires_in=600)]
    page = tabs.open(world, viewport={"width": 1180, "height": 1130})
    browser.card(page, answered).locator(".send-now").first.click()
    world.wait(answered)
    for question in asked:
        world.wait(question, timeout=0)
        expect(browser.card(page, question)).to_contain_text("waiting now")
    page.mouse.move(0, 500)
    page.get_by_role("textbox", name="Message").focus()
    page.screenshot(path=DOCS / "images" / "chat.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(folder).start()
        try:
            tabs = browser.Tabs(browser.launch(playwright))
            draw_chat(World(server, user="owner", agent="release-agent"), tabs)
            draw_gallery(World(server, user="owner", agent="assistant"), tabs)
        finally:
            server.close()


if __name__ == "__main__":
    main()
