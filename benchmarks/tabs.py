"""What open pages add to a trip. The tabs are Chromium's, so whatever their scripts fetch is counted."""

import asyncio
from collections import defaultdict
from pathlib import Path
from statistics import mean

from playwright.async_api import BrowserContext, Page, async_playwright, expect

from benchmarks import report, servers
from benchmarks.drivers import RestDriver
from tests.support import browser, tools
from tests.support.world import World

ROUNDS = 4
# The page, how many tabs of it one person has open, and the most that a trip may cost against none.
SETUPS = {
    "no tab": ("", 0, 1.0),
    "one chat tab": ("/chats/{}", 1, 2.5),
    "ten chat tabs": ("/chats/{}", 10, 5.0),
    "one inbox tab": ("/inbox", 1, 2.5),
    "ten inbox tabs": ("/inbox", 10, 5.0),
}
# Seconds after each step, and trips in a round. At a person's pace no two events share any work.
PACES = {"at a person's pace": (0.4, 6), "back to back": (0.012, 40)}


async def measure(folder: Path) -> None:
    with servers.elicit(folder / "elicit") as first:
        costs: dict[tuple[str, str], list[float]] = defaultdict(list)
        async with async_playwright() as playwright:
            chromium = await playwright.chromium.launch(
                executable_path=tools.find("Chromium"), args=browser.OPTIONS
            )
            for _ in range(ROUNDS):
                for name, (path, count, _) in SETUPS.items():
                    # A new person each time, so that no tab has to hold a long history.
                    world = World(first.server)
                    async with await chromium.new_context() as context:
                        pages = await _open(context, world, path.format(world.chat_id), count)
                        for pace, (pause, trips) in PACES.items():
                            costs[pace, name].append(await _cpu_per_trip(world, pages, pause, trips))
    for pace in PACES:
        for name, (_, count, limit) in SETUPS.items():
            if count:
                measured = f"Server CPU per trip {pace}, {name} against none"
                report.ratio(measured, mean(costs[pace, name]), mean(costs[pace, "no tab"]), limit)


async def _open(context: BrowserContext, world: World, path: str, count: int) -> list[Page]:
    await context.add_cookies([{"name": "elicit_session", "value": world.session, "url": world.server.url}])
    pages = [await context.new_page() for _ in range(count)]
    for page in pages:
        await page.goto(world.server.url + path)
        await expect(page.locator("#connection")).to_have_attribute("data-state", "live")
    return pages


async def _cpu_per_trip(world: World, pages: list[Page], pause: float, trips: int) -> float:
    driver = await RestDriver().connect(world.server.port, world)
    await driver.unwatched_trip(0.4)
    before = servers.cpu_seconds(world.server.process.pid)
    for _ in range(trips):
        await driver.unwatched_trip(pause)
    # For the last receipt.
    await asyncio.sleep(0.4)
    spent = servers.cpu_seconds(world.server.process.pid) - before
    for page in pages:
        # Ten tabs on the server's own cores take a while to draw all that they were sent.
        await expect(page.locator(".card").last).to_contain_text("Collected by the agent", timeout=60_000)
        await expect(page.locator('[data-status="PENDING"]')).to_have_count(0, timeout=60_000)
    return spent / trips
