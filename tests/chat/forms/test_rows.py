"""Rows, in django-jsonform's table and in the card's own controls."""

from decimal import Decimal

import pydantic
import pytest
from playwright.sync_api import expect

from tests.chat.forms.cards import TEXT, WHOLE
from tests.support.browser import card, press
from tests.support.hands import expect_said
from tests.support.world import form

pytestmark = pytest.mark.browser_only


class Line(pydantic.BaseModel):
    discount: int | None = 10
    note: str = "At the door"
    qty: int = pydantic.Field(le=99, title="Quantity")


class Gift(pydantic.BaseModel):
    card: str = "Enjoy"


class PricedLine(Line):
    price: Decimal = Decimal("1.50")


class GiftLine(Line):
    gift: Gift | None = None


def order(line, *rows):
    lines = (list[line], pydantic.Field(json_schema_extra={"default": list(rows)}))
    return pydantic.create_model("Order", lines=lines).model_json_schema()


def line(qty, **cells):
    return {"discount": 10, "note": "At the door", "qty": qty, **cells}


both_kinds = pytest.mark.parametrize(("model", "extra"), [(Line, {}), (GiftLine, {"gift": None})])


@both_kinds
def test_cleared_cells_stay_cleared_and_follow_their_row(ask, model, extra):
    asked = ask(order(model, line(1), line(2, discount=None), line(3), line(4)))
    expect(asked.card.locator(".rjf-form-group").first).to_have_count(int(model is Line))
    expect(asked["Discount"].nth(1)).to_have_value("")
    press(asked.rows().first, "Remove")
    press(asked.rows().last, "Move up")
    asked["Discount"].last.clear()
    asked["Note"].last.clear()
    press(asked.card, "Add item")
    expect(asked["Discount"].last).to_be_focused()
    asked["Quantity"].last.fill("5")
    asked.reload()
    expect(asked["Note"].nth(2)).to_have_value("")
    rows = [line(2, discount=None), line(4), {"discount": None, "qty": 3}, line(5)]
    assert asked.confirm() == {"lines": [row | extra for row in rows]}


@both_kinds
def test_a_prefilled_null_is_sent_unchanged(ask, model, extra):
    asked = ask(order(model, line(1, discount=None), {"qty": 2}))
    assert asked.confirm_untouched() == {"lines": [line(1, discount=None) | extra, line(2) | extra]}


@both_kinds
def test_an_error_stands_at_its_cell_until_that_cell_is_edited(ask, model, extra):
    asked = ask(order(model, *map(line, (1, 2, 3, 4))))
    asked["Quantity"].nth(2).fill("500")
    asked["Discount"].nth(3).fill("some")
    asked.refuse()
    expect(asked["Quantity"].nth(2)).to_be_focused()
    expect(asked["Quantity"].nth(2)).to_have_attribute("aria-invalid", "true")
    expect(asked.rows().nth(2).get_by_text("Must be 99 or less.")).to_be_in_viewport()
    expect(asked.rows().nth(2).get_by_text("Quantity", exact=True)).to_be_in_viewport(ratio=1)
    press(asked.rows().nth(3), "Move up")
    asked["Quantity"].nth(3).fill("50")
    expect(asked.card.get_by_text("Must be 99 or less.")).to_be_hidden()
    expect(asked["Discount"].nth(2)).to_have_accessible_description("Enter a whole number.")


@both_kinds
def test_a_row_removed_by_a_slip_can_be_brought_back(ask, model, extra):
    asked = ask(order(model, line(1), line(2), line(3)))
    asked["Note"].nth(1).fill("Ring twice")
    asked.rows().nth(1).get_by_role("button", name="Remove").dblclick()
    expect_said(asked.page, "Only one row was removed")
    expect(asked.rows()).to_have_count(2)
    press(asked.rows().nth(1), "Remove")
    press(asked.card, "Undo removal")
    press(asked.card, "Undo removal")
    assert asked.confirm() == {
        "lines": [row | extra for row in (line(1), line(2, note="Ring twice"), line(3))]
    }


def test_rows_that_have_not_loaded_are_not_sent(world, page):
    page.route("**/react-json-form*.js", lambda route: route.abort())
    question = world.ask(schema=order(Line, line(9)))
    press(card(page, question), "Confirm")
    expect_said(page, "some rows have yet to load")
    assert world.get(question)["status"] == "PENDING"


def test_a_row_added_in_another_tab_is_not_lost(ask, world, tabs, page):
    asked = ask(form(notes={"items": {"type": ["string", "null"]}}))
    other = card(tabs.visit(page.context.new_page(), world), asked.question)
    for shown, text in ((asked.card, "From the first"), (other, "From the second")):
        press(shown, "Add item")
        shown.locator(".row-list textarea").fill(text)
    asked.reload()
    expect(asked.card.locator(".kept")).to_contain_text("From the first")
    assert asked.confirm() == {"notes": ["From the second"]}


def test_too_few_rows_puts_the_focus_in_a_box(ask):
    asked = ask(form(lines={"items": form(sku=TEXT), "minItems": 3}))
    press(asked.card, "Add item")
    asked["Sku"].fill("a")
    asked.refuse()
    expect(asked.card.get_by_text("Give at least 3.")).to_be_visible()
    expect(asked["Sku"]).to_be_focused()


def test_short_rows_are_a_table_only_on_a_wide_screen(ask, page):
    asked = ask(order(PricedLine, line(1), line(2)))

    def tops():
        return {asked[label].last.bounding_box()["y"] for label in ("Discount", "Note", "Quantity", "Price")}

    assert len(tops()) == 1
    page.set_viewport_size({"width": 360, "height": 740})
    assert len(tops()) == 4
    asked["Price"].last.fill("0,10")
    assert [row["price"] for row in asked.confirm()["lines"]] == ["1.50", "0.10"]


def test_a_list_of_unions_and_a_map_beside_named_fields(ask):
    kinds = [form(do={"const": "wait"}, seconds=WHOLE), form(do={"const": "say"}, words=TEXT)]
    asked = ask({**form(steps={"type": "array", "items": {"oneOf": kinds}}), "additionalProperties": WHOLE})
    steps, others = (
        asked.card.get_by_role("group", name=name, exact=True) for name in ("Steps", "Other entries")
    )
    for kind, label, text in (("Say", "Words", "hi"), ("Wait", "Seconds", "3")):
        press(steps, "Add item")
        asked[kind].last.check()
        asked[label].last.fill(text)
    press(others, "Add item")
    asked["Name"].fill("retries")
    asked["Value"].fill("2")
    steps = [{"do": "say", "words": "hi"}, {"do": "wait", "seconds": 3}]
    assert asked.confirm() == {"steps": steps, "retries": 2}


def test_rows_in_a_draft_from_the_first_release_still_open(ask, page):
    kept, redrawn = ask(order(Line)), ask(order(PricedLine))
    drafts = {
        kept.question["id"]: '[{"f-0-0": "", "f-0-1": "Ring", "f-0-2": "7"}]',
        redrawn.question["id"]: '[{"qty": 7}]',
    }
    page.evaluate(
        """(drafts) => Object.entries(drafts).forEach(([id, rows]) => localStorage.setItem(
            `elicit:${document.body.dataset.user}:draft:${id}`,
            JSON.stringify({ entries: [["f-0", rows]], text: `Lines: ${rows}`, at: Date.now() }),
        ))""",
        drafts,
    )
    kept.reload()
    expect(redrawn.card.locator(".kept")).to_contain_text('Lines: [{"qty": 7}]')
    assert kept.confirm() == {"lines": [line(7, discount=None, note="Ring")]}
