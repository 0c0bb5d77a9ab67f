"""A page is up to date, or says that it may not be."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import pytest
from playwright.sync_api import Page, expect

from tests.support.browser import Tabs, card, expect_status, press
from tests.support.wire import Wire
from tests.support.world import CONFIRMATION, PASSWORD, World

pytestmark = pytest.mark.browser_only

# A retired item only holds the room of a card that has gone, until nobody can be aiming at it.
CONTENT = ".titles > *, #chat-list a, .item:not(.retired)"
PLACES = """() => [...document.querySelectorAll(".top, .titles h1, .scroller, .card")].map(
    (one) => [one.getBoundingClientRect().top, one.getBoundingClientRect().height])"""
NOTIFICATIONS = """window.sent = []; document.hasFocus = () => false;
    window.Notification = class {
        static permission = "granted";
        static requestPermission = async () => "granted";
        constructor(title, { body, tag }) { sent.push({ title, body, tag }); } }; null"""
HANDSHAKES = """window.handshakes = [];
    window.WebSocket = class extends WebSocket {
        constructor(url) {
            super(url);
            handshakes.push(new Promise((done) => {
                this.addEventListener("message", done);
                this.addEventListener("close", done);
            }));
        } }"""


@pytest.fixture
def wire(world: World) -> Iterator[Wire]:
    with Wire(world.server) as relay:
        yield relay


def visit(tabs: Tabs, world: World, wire: Wire, path: str = "", state: str = "live", **options: Any) -> Page:
    """Through the wire, with a clock that the test can wind on."""
    page = tabs.blank(**options)
    page.clock.install()
    page.add_init_script(HANDSHAKES)
    page.context.add_cookies([{"name": "elicit_session", "value": world.session, "url": wire.url}])
    page.goto(wire.url + (path or f"/chats/{world.chat_id}"))
    expect_state(page, state)
    return page


def expect_state(page: Page, state: str) -> None:
    expect(page.locator("#connection")).to_have_attribute("data-state", state)


def let_pass(page: Page, seconds: int) -> None:
    """Winds the clock no faster than the server shakes hands, or the page would give up on a good socket."""
    for _ in range(seconds):
        page.clock.run_for(1000)
        page.evaluate("Promise.all(handshakes).then(() => null)")


def snooze(world: World, question: dict[str, Any], seconds: float = 3600) -> None:
    until = (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()
    world.person.post(f"/elicitations/{question['id']}/snooze", json={"until": until}).raise_for_status()


def sign_in_beside(page: Page, person: World) -> None:
    """As another tab of the same browser would."""
    requests, url = page.context.request, f"{person.server.url}/accounts/login/"
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    fields = {"username": person.user, "password": PASSWORD, "csrfmiddlewaretoken": token}
    assert requests.post(url, form=fields, max_redirects=0).status == 302


def test_a_dead_socket_is_noticed_in_time_and_nothing_moves(world: World, tabs: Tabs, wire: Wire) -> None:
    withdrawn = world.ask()
    page = visit(tabs, world, wire, viewport={"width": 360, "height": 720})
    places = page.evaluate(PLACES)
    wire.upgrades = "ignore"
    wire.mute_websockets()
    page.route("**/poll/**", lambda route: route.abort())
    world.agent.post(f"/elicitations/{withdrawn['id']}/cancel").raise_for_status()
    page.clock.run_for(40_000)
    expect_state(page, "connecting")
    warning = page.get_by_text("This page may be out of date.")
    expect(warning).to_be_in_viewport(ratio=1)
    assert warning.evaluate("(text) => text.scrollWidth <= text.clientWidth")
    assert page.evaluate(PLACES) == places
    page.unroute("**/poll/**")
    page.clock.run_for(4000)
    expect_status(card(page, withdrawn), "CANCELLED")


def test_a_quiet_socket_that_answers_is_kept(world: World, tabs: Tabs, wire: Wire) -> None:
    page = visit(tabs, world, wire, "/settings")
    with page.expect_websocket() as opened:
        page.reload()
    expect_state(page, "live")
    for _ in range(3):
        with opened.value.expect_event("framereceived", lambda frame: "pong" in frame):
            # One jump, as when a hidden tab's timers are held back.
            page.clock.fast_forward(60_000)
    world.ask()
    expect(page).to_have_title("(1) Settings · Elicit")
    assert not opened.value.is_closed()


def test_a_dead_socket_is_noticed_as_soon_as_the_person_returns(world: World, tabs: Tabs, wire: Wire) -> None:
    page = visit(tabs, world, wire)
    returns = {
        "the tab": "document.dispatchEvent(new Event('visibilitychange'))",
        "the network": "dispatchEvent(new Event('online'))",
        "the back button": "dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))",
        "a laptop": "",
    }
    for name, event in returns.items():
        wire.mute_websockets()
        world.say(f"Missed by {name}")
        if event:
            page.evaluate(event)
        else:
            page.clock.set_system_time(page.evaluate("Date.now() / 1000") + 600)
        page.clock.run_for(3000)
        expect(page.get_by_text(f"Missed by {name}")).to_be_visible()
        expect_state(page, "live")


def test_without_websockets_a_page_polls_until_they_return(world: World, tabs: Tabs, wire: Wire) -> None:
    wire.upgrades = "refuse"
    page = visit(tabs, world, wire, state="polling")
    expect(page.locator("#connection")).to_contain_text("Polling")
    question = world.ask(schema=CONFIRMATION)
    page.clock.run_for(3000)
    press(card(page, question), "Confirm")
    assert world.wait(question)["status"] == "ACCEPTED"
    expect(card(page, question)).to_contain_text("Collected by the agent")
    wire.upgrades = "pass"
    let_pass(page, 27)
    expect_state(page, "live")
    expect(card(page, world.ask())).to_be_visible()


def test_a_handshake_that_hangs_is_given_up(world: World, tabs: Tabs, wire: Wire) -> None:
    wire.upgrades = "ignore"
    page = visit(tabs, world, wire, "/inbox", state="polling")
    wire.upgrades = "pass"
    page.clock.run_for(11_000)
    expect_state(page, "live")


def test_a_failed_fetch_is_never_all_clear(world: World, tabs: Tabs, wire: Wire) -> None:
    # A socket brings its cards along, so it is a polling page that must fetch them.
    wire.upgrades = "refuse"
    page = visit(tabs, world, wire, "/inbox", state="polling")
    page.route("**/inbox/cards*", lambda route: route.abort())
    question = world.ask()
    expect_state(page, "behind")
    expect(page.get_by_text("All clear")).to_be_hidden()
    page.unroute("**/inbox/cards*")
    expect(card(page, question)).to_be_visible()
    expect_state(page, "polling")


def test_the_inbox_shows_that_an_answer_was_collected(world: World, tabs: Tabs) -> None:
    question = world.ask(schema=CONFIRMATION)
    shown = card(tabs.open(world, "/inbox"), question)
    world.respond(question).raise_for_status()
    expect(shown).to_contain_text("has yet to pick this up")
    world.wait(question)
    expect(shown).to_contain_text("Collected by the agent")


@pytest.mark.parametrize(("upgrades", "state"), [("pass", "live"), ("refuse", "polling")])
def test_after_a_gap_each_page_equals_a_fresh_load(
    world: World, tabs: Tabs, wire: Wire, upgrades: str, state: str
) -> None:
    reworded, woken, put_off = (world.ask(f"{name}?") for name in ("Reworded", "Woken", "Put off"))
    snooze(world, woken)
    paths = [f"/chats/{world.chat_id}", "/inbox", "/inbox/snoozed"]
    pages = [visit(tabs, world, wire, path) for path in paths]
    wire.cut()
    world.say("On the card.", about=reworded["id"])
    world.person.post(f"/elicitations/{woken['id']}/snooze", json={}).raise_for_status()
    snooze(world, put_off)
    world.ask("Elsewhere?", chat_id=world.agent.post("/chats", json={"title": "Second"}).json()["id"])
    world.server.django(f"chats.rename(Chat.objects.get(pk={world.chat_id!r}), 'Renamed', by=SERVER)")
    world.colleague()
    wire.upgrades = upgrades
    wire.mend()
    fresh = tabs.open(world)
    for page, path in zip(pages, paths, strict=True):
        page.clock.run_for(4000)
        expect_state(page, state)
        fresh.goto(world.server.url + path)
        expect(page.locator(CONTENT)).to_have_text(
            fresh.locator(CONTENT).all_inner_texts(), use_inner_text=True
        )
        expect(page).to_have_title(fresh.title())


def test_a_page_follows_who_joins_and_leaves(world: World, tabs: Tabs) -> None:
    voter, newcomer = world.colleague(), World(world.server)
    question = world.ask(schema=CONFIRMATION, quorum=2)
    voter.respond(question).raise_for_status()
    mine, theirs = tabs.open(world), tabs.open(newcomer)
    expect(card(mine, question)).to_contain_text("1 of 2 approvals")
    World(world.server, user=newcomer.user, agent=world.agent_name, chat_id=world.chat_id)
    world.server.django(f"chats.remove_member(Member.objects.get(user__username={voter.user!r}), by=SERVER)")
    expect(card(mine, question)).to_contain_text("0 of 2 approvals")
    links = theirs.locator("#chat-list a > :first-child")
    expect(links).to_have_count(2)
    order = links.all_inner_texts()
    theirs.reload()
    expect(links).to_have_text(order)


@pytest.mark.parametrize("written_since", [0, 2])
def test_a_page_drops_what_a_restore_took_back(
    world: World, tabs: Tabs, wire: Wire, written_since: int
) -> None:
    kept = world.say("Kept")
    page = visit(tabs, world, wire)
    world.say("Lost")
    expect(page.get_by_text("Lost")).to_be_visible()
    wire.cut()
    world.server.django(
        f"Message.objects.filter(chat={world.chat_id!r}, seq__gt={kept['seq']}).delete()\n"
        f"Chat.objects.filter(pk={world.chat_id!r}).update(last_seq={kept['seq']})"
    )
    for _ in range(written_since):
        world.say("Since")
    wire.mend()
    expect(page.locator(".said .text")).to_have_text(["Kept", *["Since"] * written_since])
    expect_state(page, "live")


def test_snoozed_is_live(world: World, tabs: Tabs) -> None:
    page = tabs.open(world, "/inbox/snoozed")
    rows = page.locator("#snoozed a")
    returning, closing, staying = (world.ask(name) for name in ("Returning", "Closing", "Staying"))
    for question, seconds in ((staying, 900), (closing, 600), (returning, 300)):
        snooze(world, question, seconds)
    expect(rows).to_have_text(["Returning", "Closing", "Staying"])
    snooze(world, returning, 0.5)
    world.agent.post(f"/elicitations/{closing['id']}/cancel").raise_for_status()
    expect(rows).to_have_text(["Staying"])


def test_bringing_back_reports_failure_and_slides_nothing_under_a_finger(
    world: World, tabs: Tabs, wire: Wire
) -> None:
    first, second = world.ask("First"), world.ask("Second")
    snooze(world, first)
    snooze(world, second)
    page = visit(tabs, world, wire, "/inbox/snoozed", has_touch=True, viewport={"width": 390, "height": 720})
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 1)
    box = page.get_by_role("button", name="Bring back").first.bounding_box()
    spot = box["x"] + 20, box["y"] + 20
    failures = ["connectionreset"]
    page.route("**/snooze", lambda route: route.abort(failures.pop()) if failures else route.continue_())
    page.touchscreen.tap(*spot)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    with page.expect_response("**/snoozed/rows"):
        page.touchscreen.tap(*spot)
    expect(page.get_by_role("button", name="In your inbox")).to_be_visible()
    page.clock.run_for(900)
    page.touchscreen.tap(*spot)
    page.clock.resume()
    expect(page.locator("#snoozed a")).to_have_text(["Second"])
    assert [one["id"] for one in world.person.get("/inbox").json()["results"]] == [first["id"]]


def test_a_return_from_snooze_notifies_and_a_burst_is_gathered(world: World, tabs: Tabs, wire: Wire) -> None:
    old = world.ask("Old")
    world.ask("Newer")
    page = visit(tabs, world, wire, "/inbox")
    page.evaluate(NOTIFICATIONS)
    press(page, "Turn on desktop notifications")
    snooze(world, old, 0.6)
    page.wait_for_function("() => sent.length")
    page.clock.fast_forward(11_000)
    for number in range(4):
        world.ask(f"Burst {number}", danger=number == 1)
    page.wait_for_function("() => sent.at(-1).body.endsWith('Burst 3')")
    on_screen = {one["tag"]: (one["title"], one["body"]) for one in page.evaluate("sent")}
    assert list(on_screen.values()) == [
        (f"Back from snooze: {world.agent_name} asks", "Old"),
        ("Danger: 4 questions wait for you", "Latest: Burst 3"),
    ]


def test_a_tab_of_another_sign_in_says_so_and_cannot_act(world: World, tabs: Tabs) -> None:
    other = world.colleague()
    question = world.ask(schema=CONFIRMATION)
    page = tabs.open(world)
    sign_in_beside(page, other)
    expect(page.get_by_text("Someone else signed in.")).to_be_visible()
    expect_state(page, "ended")
    other.agent.post("/chats", json={"title": "Private", "people": [other.user]}).raise_for_status()
    press(card(page, question), "Confirm")
    expect(card(page, question).get_by_role("alert")).to_contain_text("Someone else has signed in")
    assert world.get(question)["status"] == "PENDING"
    expect(page.locator("#chat-list a")).to_have_count(1)
    press(page, "New chat")
    with page.expect_response("**/chats") as sent:
        press(page, "Start")
    assert sent.value.status == 403
    assert len(other.person.get("/chats").json()["results"]) == 2


def test_a_tab_works_again_once_its_own_person_is_back(world: World, tabs: Tabs) -> None:
    page = tabs.open(world)
    sign_in_beside(page, world.colleague())
    expect_state(page, "ended")
    sign_in_beside(page, world)
    expect_state(page, "live")
    press(page, "New chat")
    page.get_by_label("Call it").fill("Refunds")
    press(page, "Start")
    expect(page.get_by_role("heading", name="Refunds")).to_be_visible()


def test_a_revision_is_drawn_in_its_originals_place(world: World, tabs: Tabs) -> None:
    original, later = world.ask("Original"), world.ask("Later")
    revision = world.ask("Third", replaces=world.ask("Second", replaces=original["id"])["id"])
    cards = tabs.open(world, "/inbox").locator(".card")
    assert [one.get_attribute("data-elicitation-id") for one in cards.all()] == [revision["id"], later["id"]]
