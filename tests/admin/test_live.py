"""The admin against a real server: what it does to open waits and sockets, and how it works in a browser."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.admin.awkward import AWKWARD, stored
from tests.admin.pages import QUESTIONS
from tests.support.browser import press
from tests.support.server import eventually
from tests.support.world import api


def parked(pool, world, question):
    wait = pool.submit(world.agent.get, f"/elicitations/{question['id']}/wait?timeout=30")
    eventually(lambda: world.get(question)["agent_waiting"])
    return wait


def open_row(tabs, boss, listing, name):
    page = tabs.open(boss, f"/admin/{listing}/?q={name}")
    page.locator("#result_list tbody th a").click()
    return page


def test_cancelling_resumes_the_agent(tabs, boss, world):
    question = world.ask("Drop the table?")
    with ThreadPoolExecutor() as pool:
        wait = parked(pool, world, question)
        page = tabs.open(boss, QUESTIONS)
        page.get_by_text("More filters").click()
        page.get_by_label("Agent", exact=True).fill(world.agent_name)
        press(page, "Filter")
        page.get_by_role("link", name="Drop the table?").click()
        press(page, "Cancel question…")
        page.get_by_label("Reason").fill("Not on a Friday")
        press(page, "Cancel 1 question")
        expect(page.locator("#status")).to_have_text("Cancelled")
        outcome = wait.result().json()
    assert (outcome["status"], outcome["comment"], outcome["channel"]) == (
        "CANCELLED",
        "Not on a Friday",
        "admin",
    )


def test_deactivating_an_agent_ends_its_wait(tabs, boss, world):
    with ThreadPoolExecutor() as pool:
        wait = parked(pool, world, world.ask())
        page = open_row(tabs, boss, "elicit/agent", world.agent_name)
        page.get_by_label("Active", exact=True).uncheck()
        press(page, "Save")
        page.get_by_label("Go ahead anyway").check()
        press(page, "Save")
        assert wait.result(timeout=20).status_code == 401


def test_removing_a_member_closes_their_socket(tabs, boss, world):
    address = f"ws://127.0.0.1:{world.server.port}/ws/chats/{world.chat_id}"
    with connect(
        address, additional_headers={"Authorization": f"Bearer {world.user_key}"}, proxy=None
    ) as socket:
        page = open_row(tabs, boss, "elicit/chat", world.chat_id)
        page.get_by_label(world.user).uncheck()
        page.get_by_label(boss.user).and_(page.get_by_role("checkbox")).check()
        press(page, "Save")
        with pytest.raises(ConnectionClosed):
            while True:
                socket.recv(timeout=20)
    assert boss.person.get(f"/chats/{world.chat_id}").json()["people"] == [boss.user]


def test_a_key_is_made_used_and_revoked(tabs, boss):
    page = open_row(tabs, boss, "elicit/agent", boss.agent_name)
    press(page, "Save and make a key")
    press(page, "Make the key")
    secret = page.locator("#secret").inner_text()
    agent = api(boss.server, secret)
    assert agent.get("/chats").status_code == 200

    page.get_by_role("link", name="Done").click()
    page.get_by_role("link", name=secret[:10]).click()
    press(page, "Revoke…")
    press(page, "Revoke 1 key")
    expect(page.locator(".messagelist")).to_contain_text("Revoked 1 key")
    assert agent.get("/chats").status_code == 401


def test_an_export_of_many_chunks_arrives_whole(boss):
    asked = [boss.ask("x" * 100_000)["id"] for _ in range(8)]
    cookie = {"Cookie": f"elicit_session={boss.session}"}
    export = api(boss.server).get(
        f"{boss.server.url}{QUESTIONS}export.jsonl?chat={boss.chat_id}", headers=cookie
    )
    assert "content-length" not in export.headers
    assert [json.loads(line)["id"] for line in export.text.splitlines()] == asked[::-1]


def store_template(boss):
    return boss.server.django(f"result = Template.objects.create(name={boss.user!r}, **{AWKWARD!r}).pk")


def test_the_editor_keeps_any_schema_and_previews_changes(tabs, boss):
    page = tabs.open(boss, f"/admin/elicit/template/{store_template(boss)}/change/")
    preview = page.frame_locator("iframe")
    expect(preview.locator(".question")).to_contain_text("Deploy billing to eu?")
    press(page, "Save and continue editing")
    expect(page.locator(".messagelist")).to_contain_text("changed successfully")
    assert stored(boss.person.get(f"/templates/{boss.user}").json()) == stored(AWKWARD)

    page.get_by_label("Example").first.fill("search")
    rows = page.locator(".rows-rows")
    press(rows, "Add item")
    rows.get_by_label("Key in the answer").nth(5).fill("speed")
    rows.get_by_label("Kind").nth(5).select_option("One of the options")
    rows.get_by_label("Options, one a line").nth(5).fill("Slowly\nAt once")
    press(page, "Update preview")
    expect(preview.locator(".question")).to_contain_text("Deploy search to eu?")
    expect(preview.get_by_role("radio", name="At once")).to_be_visible()

    press(page, "Save")
    expect(page.locator("#result_list")).to_be_visible()
    added = {"speed": {"type": "string", "enum": ["Slowly", "At once"]}}
    expected = AWKWARD["form"] | {"properties": AWKWARD["form"]["properties"] | added}
    assert json.dumps(boss.person.get(f"/templates/{boss.user}").json()["form"]) == json.dumps(expected)


@pytest.mark.browser_only
def test_a_narrowed_picker_keeps_its_hidden_ticks_and_a_link_is_copied(tabs, boss):
    wanted, *_ = boss.server.django(
        f"result = [User.objects.create_user(f'{boss.user}-{{n}}').username for n in range(9)]"
    )
    path = f"/admin/elicit/chat/{boss.chat_id}/change/"
    page = tabs.open(boss, path, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("Find in People").fill(wanted.upper())
    page.get_by_label("Find in People").press("Enter")
    page.get_by_role("group", name="People").get_by_role("checkbox").check()
    press(page, "Save and continue editing")
    expect(page.locator(".messagelist")).to_contain_text("changed successfully")
    assert boss.person.get(f"/chats/{boss.chat_id}").json()["people"] == [boss.user, wanted]

    page.get_by_role("link", name="Invite people").click()
    expect(page.get_by_role("checkbox", name=boss.agent_name, checked=True)).to_have_count(1)
    page.get_by_label("Email addresses").fill(f"new-{boss.user}@example.com")
    press(page, "Invite")
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.locator(".copyable code").inner_text()
