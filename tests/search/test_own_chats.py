"""A person's search of their own chats."""

import sqlite3

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connection
from playwright.sync_api import expect

from elicit_app.chat import search_page, timeline
from elicit_app.core import messages
from elicit_app.search import excerpts, finding, indexing
from tests.admin.test_rules import allow
from tests.support.browser import card, finish_requests
from tests.support.calls import shell
from tests.support.html import parse
from tests.support.team import Team, signed_in
from tests.support.world import form


def search(team, typed, **query):
    return parse(signed_in(team.person).get("/search", {"q": typed, **query}).text)


def headlines(page):
    return [one.text for one in page.select("#results .headline")]


def say(team, text):
    return messages.post(team.chat.id, text, by=team.asker)[0]


@pytest.mark.parametrize("most_listed", [10, 0], ids=["from the index", "by reading"])
def test_only_ones_own_chats_for_as_long_as_one_is_in_them(team, monkeypatch, most_listed):
    monkeypatch.setattr(finding, "MOST_LISTED", most_listed)
    Team("grace", "reviewer").ask("Their quokka?")
    team.ask("Feed the quokka?")
    say(team, "The **Quokka** is fed")
    other = Team("ada", "keeper")
    say(other, "A quokka elsewhere")

    assert headlines(search(team, "quokka")) == [
        "A quokka elsewhere",
        "The Quokka is fed",
        "Feed the quokka?",
    ]
    assert headlines(search(team, "quokka", chat=other.chat.id)) == ["A quokka elsewhere"]
    team.leave()
    assert headlines(search(team, "quokka")) == ["A quokka elsewhere"]


def test_the_id_on_a_card_finds_it_for_its_chats_people(team):
    question, outsider = team.ask("Feed the quokka?"), Team("grace", "reviewer")
    assert [headlines(search(one, question.id)) for one in (team, outsider)] == [["Feed the quokka?"], []]


def test_not_what_the_chat_hides(team):
    secret = team.ask(schema=form(pin={"type": "string", "writeOnly": True, "default": "aardvark"}))
    team.respond(secret, content={"pin": "bittern"})
    edited, deleted, pending = say(team, "caribou"), say(team, "dugong"), team.ask()
    remark = team.write(pending, "echidna")
    assert [len(headlines(search(team, typed))) for typed in ("caribou", "dugong", "echidna")] == [1, 1, 1]
    team.edit(edited, "fossa")
    team.delete(deleted)
    team.delete(remark)

    typed = ("aardvark", "bittern", "caribou", "dugong", "echidna", "fossa")
    assert [word for word in typed if headlines(search(team, word))] == ["fossa"]


def test_nor_what_was_deleted_while_the_index_is_behind(team, monkeypatch):
    edited, remark = say(team, "caribou"), team.write(team.ask(), "caribou")
    say(team, "caribou in 北京")
    assert len(headlines(search(team, "caribou"))) == 3
    team.edit(edited, "fossa")
    team.delete(remark)
    monkeypatch.setattr(indexing, "catch_up", lambda: False)
    assert headlines(search(team, "caribou")) == headlines(search(team, "京")) == ["caribou in 北京"]
    assert headlines(search(team, remark.about_id)) == ["Go ahead?"]


@pytest.mark.runs_once
def test_long_texts_in_other_chats_are_not_read(team):
    """Only SQLite can be told to refuse a long text."""
    say(team, "A quokka")
    say(Team("grace", "reviewer"), "lorem " * 17_000)
    assert indexing.catch_up()
    usual = connection.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 100_000)
    try:
        assert headlines(search(team, "quokka")) == headlines(search(team, "qu")) == ["A quokka"]
    finally:
        connection.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, usual)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Ran `rm -rf ~/build/*` **twice**", "Ran rm -rf ~/build/* twice"),
        ("Ran on ~/a/**/*.py, **/b/** and *cache*", "Ran on ~/a/**/*.py, **/b/** and *cache*"),
        ("Ran:\n```sh\necho **a** `b`\n```\nDone", "Ran: echo **a** `b` Done"),
        ("Ran **[the `job`](https://example.com)**, not jobs[0](x)", "Ran the job, not jobs[0](x)"),
    ],
)
def test_a_result_drops_no_character_of_a_path_or_a_glob(team, written, read):
    say(team, written)
    assert headlines(search(team, f'"{read}"')) == [read]


def test_a_message_that_became_a_card_is_one_result(team):
    question = team.ask("Feed the quokka?")
    team.edit(question.placeholder, "About the quokka")
    team.write(question, "Which quokka?")
    assert headlines(search(team, "quokka")) == ["Feed the quokka?"]


def test_a_result_shows_where_the_words_are_as_text(team):
    comment = "lorem " * 900 + "ask <b>Émile</b> first " + "ipsum " * 900
    team.respond(team.ask("Tidy up", call=shell("make clean")), "decline", comment=comment)

    (result,) = search(team, "clean emile").select("#results a")
    assert [mark.text for mark in result.select("mark")] == ["clean", "Émile"]
    assert "…lorem" in result.text and "ask <b>Émile</b> first" in result.text and len(result.text) < 500
    assert result.select_one(".chip").text == "Declined"


@pytest.mark.parametrize(
    ("text", "term", "match"),
    [
        ("Große Straße", "strasse", "Straße"),
        ("e\u0301te\u0301 x", "ete", "e\u0301te\u0301"),
        ("ﬁn", "i", "ﬁ"),
    ],
)
def test_a_match_is_marked_in_the_letters_that_were_written(text, term, match):
    stretches = excerpts.marked(text, [term])
    assert "".join(one.text for one in stretches) == text
    assert [one.text for one in stretches if one.is_match] == [match]


def test_pages_cover_every_match_once(team, monkeypatch):
    monkeypatch.setattr(search_page, "PAGE", 2)
    for n in range(5):
        say(team, f"quokka {n}")
    pages = [search(team, "quokka")]
    while older := pages[-1].select_one("[rel=next]"):
        pages.append(parse(signed_in(team.person).get(f"/search{older['href']}").text))
    assert [line for page in pages for line in headlines(page)] == [f"quokka {n}" for n in (4, 3, 2, 1, 0)]


def test_bad_input_and_an_unfinished_index_are_named(team, monkeypatch):
    assert "at most 200 characters" in search(team, "x" * 201).select_one(".column [role=alert]").text
    assert "Null characters" in search(team, "a\x00").select_one(".column [role=alert]").text
    assert "Find what was asked" in search(team, '""').text
    monkeypatch.setattr(indexing, "BATCH_ITEMS", 1)
    monkeypatch.setattr(indexing, "CATCH_UP_SECONDS", -1)
    team.ask()
    team.ask()
    assert "still being indexed" in search(team, "ahead").text


@pytest.mark.parametrize("later", [0, timeline.PAGE + 1])
def test_a_result_leads_to_the_card_of_a_call_that_a_rule_decided(team, later):
    allow(team)
    ruled = team.ask("", call=shell("git status"))
    for n in range(later):
        say(team, f"Line {n}")
    chat = parse(signed_in(team.person).get(search(team, "git").select_one("#results a")["href"]).text)
    assert chat.select_one(f"#{ruled.placeholder_id} .card")["data-elicitation-id"] == ruled.id


def test_a_link_shows_nothing_from_another_chat(team):
    theirs = say(Team("grace", "reviewer"), "Their quokka")
    for n in range(timeline.PAGE + 1):
        say(team, f"Line {n}")
    assert "quokka" not in signed_in(team.person).get(f"/chats/{team.chat.id}", {"at": theirs.id}).text


@pytest.mark.browser_only
def test_by_keyboard_on_a_phone_to_an_old_message_in_its_place(tabs, world):
    said = [world.say(f"Line {n}" if n != 8 else "The quokka is fed") for n in range(timeline.PAGE + 20)]
    page = tabs.open(world, viewport={"width": 360, "height": 640})
    page.locator("#menu").press("Enter")
    page.get_by_role("link", name="Search").press("Enter")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("QUOKKA\n")
    expect(page.locator("#results a")).to_be_focused()
    assert [one["id"] for one in Axe().run(page).response["violations"]] == []
    assert page.evaluate("(one => one.scrollWidth <= one.clientWidth)(document.querySelector('.scroller'))")
    page.keyboard.press("Enter")

    before, found, after = (page.locator(f"#{one['id']}") for one in said[7:10])
    expect(found).to_be_focused()
    for item in (before, found, after):
        expect(item).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("QUOKKA")


@pytest.mark.browser_only
def test_enter_pressed_again_after_opening_a_result_decides_nothing(tabs, world):
    question = world.ask("Feed the quokka?", schema=form())
    page = tabs.open(world, "/search?q=quokka")
    expect(page.locator("#results a")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(f"#{question['message_id']}")).to_be_focused()
    expect(card(page, question).get_by_role("button", name="Confirm")).to_be_enabled()
    page.keyboard.press("Enter")
    finish_requests(page)
    assert world.get(question)["status"] == "PENDING"
