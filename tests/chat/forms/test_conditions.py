"""Fields that follow the answers so far."""

import pytest
from playwright.sync_api import expect

from tests.chat.forms.cards import TEXT, WHOLE, paste
from tests.support.browser import card, expect_status, press
from tests.support.conditional import BACKUP, PURGE, VIA, ZONE, when
from tests.support.hands import SlowNetwork
from tests.support.world import form

pytestmark = pytest.mark.browser_only


def test_a_field_comes_goes_and_returns_with_what_was_typed(ask):
    asked = ask(VIA)
    expect(asked["To"]).to_have_count(0)
    asked["mail"].check()
    asked["To"].fill("ada")
    asked["none"].check()
    expect(asked["To"]).to_have_count(0)
    asked.reload()
    asked["mail"].check()
    expect(asked["To"]).to_have_value("ada")
    asked["none"].check()
    expect(asked["To"]).to_have_count(0)
    assert asked.confirm() == {"via": "none"}
    expect(asked.card.locator(".draft")).to_be_hidden()


def test_options_follow_and_a_pick_never_becomes_another(ask):
    asked = ask(ZONE)
    expect(asked.card.get_by_role("radio")).to_have_count(2)
    asked["aws"].check()
    asked["a2"].check()
    asked["gcp"].check()
    expect(asked["g2"]).not_to_be_checked()
    expect(asked["a2"]).to_have_count(0)
    asked.refuse()
    expect(asked["g1"]).to_be_focused()
    asked["g1"].check()
    asked.reload()
    expect(asked["g1"]).to_be_checked()
    assert asked.confirm() == {"cloud": "gcp", "zone": "g1"}


def test_what_is_hidden_sends_no_default_and_no_false(ask):
    assert ask(BACKUP).confirm_untouched() == {"backup": False}
    asked = ask(PURGE)
    asked["copy"].check()
    assert asked.confirm() == {"mode": "copy"}


def test_each_row_follows_its_own_answers(ask):
    asked = ask(form(jobs={"type": "array", "items": BACKUP, "default": [{}, {"backup": True}]}))
    press(asked.card, "Add item")
    press(asked.card, "Add item")
    asked["Backup"].nth(2).check()
    expect(asked["Keep days"]).to_have_count(2)
    asked["Keep days"].last.fill("7")
    asked.reload()
    expect(asked["Keep days"].last).to_have_value("7")
    kept = [{"backup": True, "keep_days": days} for days in (30, 7)]
    assert asked.confirm() == {"jobs": [{"backup": False}, *kept, {"backup": False}]}


def test_a_required_mark_follows_without_disturbing_the_typing(ask, page):
    both = {"user": ["host"], "host": ["user"]}
    asked = ask({**form([], user=TEXT, host=TEXT), "dependentRequired": both})
    expect(asked.card.get_by_text("optional")).to_have_count(2)
    asked["User"].press_sequentially("ada")
    expect(asked["Host"]).to_have_attribute("aria-required", "true")
    asked["Host"].press("d")
    expect(asked.card.get_by_text("optional")).to_have_count(0)
    page.keyboard.type("b1")
    assert asked.confirm() == {"user": "ada", "host": "db1"}


def test_a_type_and_a_default_follow(ask):
    limits = {
        "then": form(limit={"type": "integer", "default": 5}),
        "else": form(limit={**TEXT, "default": "5"}),
    }
    asked = ask({**form(by={"enum": ["count", "name"], "default": "name"}), "if": when(by="count"), **limits})
    with asked.page.expect_response("**/fields"):
        asked["count"].check()
    expect(asked.card.locator("input.number")).to_have_value("5")
    assert asked.confirm() == {"by": "count", "limit": 5}


def test_a_default_that_was_never_shown_is_never_sent(ask, page):
    asked = ask(BACKUP)
    page.route("**/fields", lambda route: route.abort())
    asked["Backup"].check()
    expect(asked.card.get_by_text("cannot follow your answers")).to_be_visible()
    asked.refuse()
    expect(asked.card.get_by_text("your answers change this form")).to_be_visible()
    expect_status(asked.card, "PENDING")
    page.unroute("**/fields")
    expect(asked["Keep days"]).to_have_value("30")
    expect(asked.card.get_by_text("cannot follow your answers")).to_be_hidden()
    assert asked.confirm() == {"backup": True, "keep_days": 30}


def test_a_field_that_is_only_reworded_keeps_what_is_half_typed(ask):
    day = {**TEXT, "format": "date"}
    rule = {"if": when(soon=True), "then": form(day={"description": "This week"})}
    asked = ask({**form(day=day, soon={"type": "boolean"}), **rule})
    asked["Day"].press_sequentially("0304")
    asked["Soon"].check()
    expect(asked.card.get_by_text("This week")).to_be_visible()
    press(asked.card, "Confirm")
    expect(asked.card.get_by_text("Finish the date")).to_be_visible()


def test_edits_to_one_branchs_rows_stay_out_of_the_others(ask):
    def hosts(name):
        return form(hosts={"items": form(name=TEXT, port=WHOLE), "default": [{"name": name, "port": 1}]})

    asked = ask(
        {**form(live={"type": "boolean"}), "if": when(live=True), "then": hosts("prod"), "else": hosts("dev")}
    )
    asked["Port"].fill("11")
    asked["Live"].check()
    expect(asked["Name"]).to_have_value("prod")
    assert asked.confirm() == {"live": True, "hosts": [{"name": "prod", "port": 1}]}


def test_a_secret_of_several_lines_returns_whole(ask):
    rule = {"if": when(sign=True), "then": form(key={**TEXT, "writeOnly": True})}
    asked = ask({**form(sign={"type": "boolean", "default": True}), **rule})
    paste(asked["Key"], "BEGIN\nabc\nEND")
    asked["Sign"].uncheck()
    expect(asked["Key"]).to_have_count(0)
    asked["Sign"].check()
    expect(asked["Key"]).to_be_visible()
    assert asked.confirm() == {"sign": True, "key": "BEGIN\nabc\nEND"}


def test_a_field_that_comes_late_takes_back_i_understand(world, page):
    shown = card(page, world.ask(schema=BACKUP, danger=True))
    slow = SlowNetwork(page, "**/fields")
    shown.get_by_label("Backup").check()
    press(shown, "I understand")
    expect(shown.locator(".second-step")).to_be_visible()
    slow.next().continue_()
    expect(shown.get_by_text("fields on this card have changed")).to_be_visible()
    expect(shown.locator(".second-step")).to_be_hidden()


@pytest.mark.parametrize("path", ["/inbox", "/chats/{chat}"])
def test_the_fields_of_a_restored_draft_leave_the_question_in_sight(world, page, path):
    more = form(**dict.fromkeys(["host", "port", "user"], TEXT))
    schema = {**form(live={"type": "boolean"}), "if": when(live=True), "then": more}
    shown = card(page, world.ask(schema=schema))
    shown.get_by_label("Live").check()
    expect(shown.get_by_label("Host")).to_be_visible()
    page.mouse.move(0, 0)
    page.goto(world.server.url + path.format(chat=world.chat_id))
    expect(shown.get_by_label("Host")).to_be_visible()
    expect(shown.locator(".question")).to_be_in_viewport()
