"""Single values, as people type them and as schemas want them."""

import pytest
from playwright.sync_api import expect

from tests.chat.forms.cards import TEXT, WHOLE, Asked, paste
from tests.support.browser import press
from tests.support.world import form

pytestmark = pytest.mark.browser_only

NUMBER = {"type": "number"}
TIME, MOMENT = ({**TEXT, "format": name} for name in ("time", "date-time"))
DRAFT = "http://json-schema.org/draft-0{}/schema#".format


def test_a_decimal_is_one_number_box_that_keeps_its_digits(ask):
    asked = ask(form(price={"anyOf": [NUMBER, TEXT]}))
    asked["Price"].fill("-abc")
    asked.refuse()
    expect(asked["Price"]).to_have_accessible_description("Enter a number.")
    asked["Price"].fill("12345678901234567890.10")
    assert asked.confirm() == {"price": "12345678901234567890.10"}


def test_numbers_follow_the_browsers_conventions(world, tabs):
    rate = {**NUMBER, "default": 1.125}
    schema = form(amount=NUMBER, count=WHOLE, rate=rate, rows={"items": form(cell=rate), "default": [{}]})
    asked = Asked(world, tabs.open(world, locale="tr-TR"), schema)
    expect(asked["Rate"]).to_have_value("1,125")
    expect(asked["Cell"]).to_have_value("1,125")
    asked["Amount"].fill("1.500")
    asked["Count"].fill("٤٢")
    asked.refuse()
    expect(asked.card.get_by_text("could mean 1500 or 1,500")).to_be_visible()
    asked["Amount"].fill("1,500")
    assert asked.confirm() == {"amount": 1.5, "count": 42, "rate": 1.125, "rows": [{"cell": 1.125}]}
    assert asked.record["changes"] == []


def test_an_english_point_other_digits_and_links_are_read(ask):
    links = {"type": "array", "items": {**TEXT, "format": "uri"}}
    asked = ask(form(amount=NUMBER, count=WHOLE, links=links))
    asked["Amount"].fill("1.500")
    asked["Count"].fill("४२")
    typed = ["https://example.org/wiki/Köln", "https://bücher.example/", "https://example.org/?f[a]=1"]
    for number, link in enumerate(typed, 1):
        asked[f"Links {number}"].fill(link)
        press(asked.card, "Add item")
    sent = [
        "https://example.org/wiki/K%C3%B6ln",
        "https://xn--bcher-kva.example/",
        "https://example.org/?f%5Ba%5D=1",
    ]
    assert asked.confirm() == {"amount": 1.5, "count": 42, "links": sent}


def test_a_time_is_spelled_as_its_schema_takes_it(world, tabs):
    schema = form(
        exact=TIME,
        utc={**TIME, "pattern": "Z$"},
        local={**TIME, "pattern": r"^\d\d:\d\d$"},
        bare={**TEXT, "pattern": r"^([01]\d|2[0-3]):[0-5]\d$"},
        stamp={**MOMENT, "pattern": r"\.\d{3}Z$"},
    )
    asked = Asked(world, tabs.open(world, timezone_id="Asia/Kolkata", locale="en-US"), schema)
    asked["Exact"].press_sequentially("093015A")
    asked["Utc"].fill("09:30")
    asked["Local"].fill("09:30")
    asked["Bare"].and_(asked.card.locator("[type=time]")).fill("09:30")
    asked["Stamp"].fill("2027-01-04T09:30")
    assert asked.confirm() == {
        "exact": "09:30:15+05:30",
        "utc": "04:00:00Z",
        "local": "09:30",
        "bare": "09:30",
        "stamp": "2027-01-04T04:00:00.000Z",
    }


def test_a_default_time_has_a_picker_and_is_no_change(world, tabs):
    schema = form(
        naive={**MOMENT, "default": "2027-01-04T09:30:00"},
        daily={**TIME, "default": "09:30:00"},
        there={**TIME, "default": "20:00:00.5Z"},
    )
    asked = Asked(world, tabs.open(world, timezone_id="Asia/Kolkata"), schema)
    expect(asked.card.locator("[type=date]")).to_have_value("2027-01-04")
    expect(asked["Daily"]).to_have_attribute("type", "time")
    expect(asked["There"]).to_have_value("01:30:00")
    sent = {"naive": "2027-01-04T09:30:00+05:30", "daily": "09:30:00+05:30", "there": "20:00:00.5Z"}
    assert asked.confirm_untouched() == sent


def test_an_empty_default_is_sent_exactly_and_one_that_does_not_fit_is_not(ask):
    nullable = {"anyOf": [TEXT, {"type": "null"}]}
    fitting = {"tags": [], "note": None, "title": "", "subtitle": ""}
    shapes = {"tags": {"type": "array", "items": TEXT}, "note": nullable, "title": TEXT, "subtitle": nullable}
    misfits = {
        "count": {**WHOLE, "minimum": 1, "default": 0},
        "day": {**TEXT, "format": "date", "default": "today"},
        "picks": {"type": "array", "items": {"enum": ["a", "b"]}, "default": ["z"]},
    }
    asked = ask(form([], **{key: {**shapes[key], "default": fitting[key]} for key in shapes}, **misfits))
    assert [text for text in asked.question["warnings"] if "default" in text] == [
        f"The default {value} does not fit '{key}', so it is neither shown nor sent."
        for key, value in (("count", "0"), ("day", '"today"'), ("picks", '["z"]'))
    ]
    expect(asked["Count"]).to_have_value("")
    expect(asked["Day"]).to_have_attribute("type", "date")
    expect(asked["a"]).not_to_be_checked()
    assert asked.confirm_untouched() == fitting


def test_a_read_only_value_is_shown_and_sent(ask):
    asked = ask(form([], invoice={**TEXT, "default": "INV-7", "readOnly": True}))
    expect(asked.card.locator("form.answer")).to_contain_text("INV-7")
    expect(asked.card.locator(".fields").get_by_role("textbox")).to_have_count(0)
    assert asked.confirm_untouched() == {"invoice": "INV-7"}


def test_a_secret_is_masked_and_kept_off_the_page(ask, page):
    asked = ask(
        form(pin={**TEXT, "format": "password", "pattern": "^s3"}, key={**TEXT, "writeOnly": True}, why=TEXT)
    )
    expect(asked["Pin"]).to_have_attribute("type", "password")
    expect(asked.card.get_by_text("stored with your answer")).to_have_count(2)
    asked["Pin"].fill("wrong-s3cret")
    asked["Why"].fill("To deploy")
    paste(asked["Key"], "s3cret\nkey")
    asked.refuse()
    expect(asked.card.get_by_text("It must start with")).not_to_contain_text("s3cret")
    asked["Pin"].fill("s3cret ")
    asked.card.get_by_role("button", name="Show").first.click()
    expect(asked["Pin"]).to_have_attribute("type", "text")
    stored = page.evaluate("JSON.stringify(localStorage)")
    assert "To deploy" in stored and "s3cret" not in stored
    assert asked.confirm() == {"pin": "s3cret ", "key": "s3cret\nkey", "why": "To deploy"}
    assert "s3cret" not in page.content()


def test_a_reload_keeps_no_secret_and_says_so(ask, page):
    asked = ask(form(keys={"type": "array", "items": {**TEXT, "format": "password"}}))
    asked["Keys 1"].fill("s3cret")
    asked.reload()
    expect(asked.card.get_by_text("never kept in a draft")).to_be_visible()
    assert "s3cret" not in page.evaluate("JSON.stringify(localStorage)")


def test_an_old_draft_is_judged_as_it_is_drawn(ask):
    options = [{"const": "r", "title": "Red"}, {"const": "g", "title": "Green"}]
    asked = ask({"$schema": DRAFT(4), **form(colour={"oneOf": options})})
    asked["Green"].check()
    assert asked.confirm() == {"colour": "g"}

    size = {"type": "array", "prefixItems": [{**WHOLE, "maximum": 9}]}
    pair = {"type": "array", "items": [{**TEXT, "title": "Word"}, {"type": "boolean", "title": "Loud"}]}
    fields = form(["pair"], size=size, pair=pair, most={"$ref": "#/definitions/whole", "maximum": 9})
    asked = ask({"$schema": DRAFT(7), **fields, "definitions": {"whole": WHOLE}})
    asked["Word"].fill("hey")
    for label in ("Size 1", "Most"):
        asked[label].fill("10")
    asked.refuse()
    for label in ("Size 1", "Most"):
        expect(asked[label]).to_have_accessible_description("Must be 9 or less.")
        asked[label].fill("9")
    assert asked.confirm() == {"size": [9], "pair": ["hey", False], "most": 9}


def test_each_text_on_a_form_takes_its_own_direction(ask):
    asked = ask(form(where={"title": "סביבה", "enum": ["כן, לפרוס את v2 עכשיו!", "Later"]}, why=TEXT))
    asked["Why"].fill("כי כך")
    for text in (asked.card.get_by_text("סביבה"), asked.card.get_by_text("כן, לפרוס"), asked["Why"]):
        expect(text).to_have_css("direction", "rtl")
    expect(asked.card.locator(".option-name").last).to_have_css("direction", "ltr")


def test_a_search_ignores_case_accents_and_separators(ask):
    asked = ask(
        form(zone={"enum": ["America/New_York", "America/São_Paulo", *map("Zone {}".format, range(12))]})
    )
    for typed, found in (("new york", "America/New_York"), ("SAO-paulo", "America/São_Paulo")):
        asked["Search the options"].fill(typed)
        expect(asked.card.locator(".option:visible")).to_have_text([found])


def test_a_miss_is_told_in_words_at_its_box(ask):
    emails = {"type": "array", "items": {**TEXT, "format": "email"}}
    asked = ask(form(code={**TEXT, "pattern": r"^[A-Z]{3}-\d{4}$"}, to=emails))
    asked["Code"].fill("abc")
    asked["To 1"].fill("a@example.com, b@example.com")
    press(asked.card, "Add item")
    asked["To 2"].fill("nobody")
    asked.refuse()
    expect(asked["Code"]).to_have_accessible_description(
        "“abc” is not in the expected form. It must be 3 capital letters, then “-”, then 4 digits."
    )
    expect(asked["To 2"]).to_have_accessible_description("“nobody” is not an email address.")
    expect(asked["To 1"]).not_to_have_attribute("aria-invalid", "true")
