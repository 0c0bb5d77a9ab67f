"""Redraw the README's picture and the forms gallery: `python -m docs.screenshots`, after `make test`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Locator, Page, expect, sync_playwright

from elicit_app.cli.demo import ATTACHED, TOUR
from tests.support import browser
from tests.support.calls import shell, tool
from tests.support.files import upload
from tests.support.server import Server
from tests.support.world import World

DOCS = Path(__file__).parent
GALLERY_HEAD = """# Forms gallery

Each picture is one question of `elicit demo`, and `elicit demo NAME` asks it in your own chat. Their
schemas are in [`demo.py`](../elicit_app/cli/demo.py), and the rules are in [Forms](forms.md).
"""
CAPTIONS = {
    "choice": "One pick from a few options. The arrow beside an option sends it in one click.",
    "text": "A question with no schema gets one text box.",
    "multi-select": "Several picks, here at least one.",
    "type-your-own": "Options with previews, and a box for an answer that is not among them.",
    "note": "A text box that appears once a certain option is picked.",
    "compact": "A lone choice drawn as buttons that answer at once.",
    "search": "A choice of more than twelve options gets a search box.",
    "fields": "Text, numbers and a checkbox, with defaults, limits and optional fields.",
    "dates": "The browser's pickers for a date, a date with a time, and a time of day.",
    "list": "A list of email addresses, one to a row.",
    "nested": "An object inside the form, drawn as a group of fields.",
    "rows": "A list of objects, with rows to add, move and remove. Short rows are a table on a wide screen.",
    "map": "Names and values that the person chooses freely.",
    "union": "A choice in which each option opens its own fields.",
    "conditions": "Fields and options that follow the answers so far. Here, Google Cloud has been picked.",
    "mixed-rows": "A list whose rows can each be of another kind.",
    "tuple": "A list of fixed length, with a control for each position.",
    "json": "A free-form object, edited as JSON.",
    "files": "An attached log, and fields that take files: one image, and any number of logs.",
    "decision": "The agent recommends one option and says why. Each option shows its tradeoff.",
    "pushback": "The agent disagrees: the card marks both the person's position and the agent's suggestion.",
    "deliberation": "Several agents disagree, and each option names those that back it.",
    "progress": "The state of each step, and a choice among those that are blocked.",
    "status": "A progress report with nothing to choose, which the person only acknowledges.",
    "triage": "One decision for each finding.",
    "ranking": "Options to put in order.",
    "assumptions": "Each assumption is accepted, rejected or rewritten.",
    "approve-with-edits": "A draft that the person may change before approving it.",
    "diff": "A confirmation with its context and a coloured diff.",
    "deadline": "A countdown. If it runs out, the agent gets no answer.",
    "consequences": "A dangerous act, with what it would cost. Confirming takes two steps.",
    "command": "A shell command, shown exactly as it would run. Approving takes two steps.",
    "call": "A tool call. One click approves it; you can also edit it, or allow its like.",
    "rule": "The same kind of call again. On the tour, a rule taken from the last card decides it unseen.",
    "risky-call": "A call with a risk is red, marks the risky part, and takes two steps.",
    "url": "A link to visit, for what should not pass through Elicit, such as a password.",
    "handoff": "Options that end the agent's turn or start a new session.",
}
_TAX = "def total(items):\n    rate = 0.2\n    return sum(item.price for item in items) * (1 + rate)"
_NEW_TAX = _TAX.replace("(items)", "(items, country)").replace("0.2", "tax_rate(country)")
CALLS_HEAD = """## Rules and edits

What a person can do [on the card of a tool call](approvals.md#on-the-card). These two are not in the demo.
"""
# A caption, and the call.
CALLS = {
    "call-rule": (
        "A change to a file is a diff by word. **Add rule** shows the rules before they are made.",
        tool(
            "Edit",
            {"file_path": "/srv/app/tax.py", "old_string": _TAX, "new_string": _NEW_TAX},
            cwd="/srv/app",
        ),
    ),
    "call-edit": ("An edit shows as a diff before it can be approved.", shell("git push origin main")),
}


def wait_until_settled(page: Page) -> None:
    expect(page.locator("[aria-disabled]")).to_have_count(0)


def draw_gallery(world: World, tabs: browser.Tabs) -> None:
    page = tabs.open(world, viewport={"width": 690, "height": 1100})
    sections = [GALLERY_HEAD]
    for name, body in TOUR:
        ids = [upload(world, content, called)["id"] for called, content in ATTACHED.get(name, {}).items()]
        shown = browser.card(page, world.ask(**body, attachments=ids))
        expect(shown).to_be_visible()
        expect(shown.locator(".table:empty")).to_have_count(0)
        if name == "conditions":
            shown.get_by_label("Google Cloud").check()
            expect(shown.get_by_label("Project")).to_be_visible()
        if name == "files":
            log = {
                "name": "refunds.log",
                "mimeType": "text/plain",
                "buffer": b"Refund 4182 timed out\n" * 900,
            }
            shown.get_by_label("Logs").set_input_files(log)
            expect(shown.get_by_role("link", name="refunds.log")).to_be_visible()
        sections.append(f"## {name}\n\n{CAPTIONS[name]}\n\n{picture(shown, name)}")
    sections += [CALLS_HEAD, *draw_calls(world, page)]
    (DOCS / "gallery.md").write_text("\n".join(sections))


def draw_calls(world: World, page: Page) -> Iterator[str]:
    for name, (caption, call) in CALLS.items():
        shown = browser.card(page, world.ask("", call=call, session={"id": "s1", "label": "billing"}))
        if name == "call-rule":
            browser.press(shown, "Add rule")
        if name == "call-edit":
            browser.press(shown, "Edit")
            shown.get_by_role("textbox", name="command").fill("git push origin fix-tax")
            expect(shown.locator(".edit-preview")).to_be_visible()
        yield f"{caption}\n\n{picture(shown, name)}"


def picture(shown: Locator, name: str) -> str:
    """Save it, and give the Markdown that shows it."""
    shown.scroll_into_view_if_needed()
    wait_until_settled(shown.page)
    box = shown.bounding_box()
    assert box
    # A marked card's label stands out over its top edge.
    box.update({"y": box["y"] - 12, "height": box["height"] + 12})
    shown.page.screenshot(animations="disabled", clip=box, path=DOCS / "images" / f"{name}.png")
    return f"![The {name} card](images/{name}.png)\n"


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
    page.reload()
    for question in asked:
        world.wait(question, timeout=0)
        expect(browser.card(page, question)).to_contain_text("waiting now")
    page.mouse.move(0, 500)
    page.get_by_role("textbox", name="Message").focus()
    wait_until_settled(page)
    page.screenshot(animations="disabled", path=DOCS / "images" / "chat.png")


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
