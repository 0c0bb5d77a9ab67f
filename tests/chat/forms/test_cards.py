"""Filling in cards in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.support.browser import card, expect_status, press
from tests.support.world import CONFIRMATION, form

pytestmark = pytest.mark.browser_only

TEXT = {"type": "string"}


def confirm(world, shown, question):
    press(shown, "Confirm")
    expect_status(shown, "ACCEPTED")
    return world.get(question)["content"]


def test_false_zero_and_an_untouched_default_are_answers(world, page):
    fields = {
        "wipe": {"type": "boolean"},
        "retries": {"type": "integer"},
        "keep": {"type": "boolean", "default": True},
    }
    seats = {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": None}
    question = world.ask(schema=form(list(fields), **fields, seats=seats))
    shown = card(page, question)
    expect(shown.get_by_label("Keep")).to_be_checked()
    expect(shown.get_by_label("Wipe")).not_to_be_checked()
    expect(shown.get_by_label("Seats")).to_have_value("")
    shown.get_by_label("Retries").fill("0")
    assert (
        json.dumps(confirm(world, shown, question))
        == '{"wipe": false, "retries": 0, "keep": true, "seats": null}'
    )


def test_labels_are_shown_and_values_returned(world, page):
    team = {"enum": ["q7", "q9"], "enumNames": ["Billing", "Support"]}
    cities = {"type": "array", "items": {"enum": ["Paris, TX", "Paris"]}}
    question = world.ask(schema=form(team=team, cities=cities))
    shown = card(page, question)
    for label in ("Billing", "Paris, TX", "Paris"):
        shown.get_by_label(label, exact=True).check()
    assert confirm(world, shown, question) == {"team": "q7", "cities": ["Paris, TX", "Paris"]}
    expect(shown.locator(".summary")).to_contain_text("Billing")
    expect(shown.get_by_text("Support", exact=True)).to_be_hidden()
    shown.get_by_text("Details").click()
    expect(shown.get_by_text("Support", exact=True)).to_be_visible()
    expect(shown.get_by_text('"team": "q7"')).to_be_visible()


def test_a_date_time_carries_the_persons_offset(world, tabs):
    question = world.ask(schema=form(at={**TEXT, "format": "date-time"}))
    shown = card(tabs.open(world, timezone_id="Asia/Kolkata"), question)
    shown.get_by_label("At", exact=True).fill("2027-01-04T09:30")
    assert confirm(world, shown, question) == {"at": "2027-01-04T09:30:00+05:30"}


def test_a_half_typed_date_is_not_dropped(world, page):
    shown = card(page, world.ask(schema=form(day={**TEXT, "format": "date"})))
    shown.get_by_label("Day").press("1")
    press(shown, "Confirm")
    expect(shown.get_by_text("Finish the date")).to_be_visible()
    expect_status(shown, "PENDING")


def test_errors_stand_beside_their_fields_and_typing_is_kept(world, page):
    emails = {"type": "array", "items": {**TEXT, "format": "email"}}
    question = world.ask(
        schema=form(["name", "year"], name=TEXT, year={"type": "integer", "minimum": 2000}, to=emails)
    )
    shown = card(page, question)
    shown.get_by_label("Year").fill("1999")
    shown.get_by_label("To 1").fill("a@example.com, nobody")
    press(shown, "Confirm")
    expect(shown.get_by_label("Name")).to_have_accessible_description("This field is required.")
    expect(shown.get_by_label("Name")).to_be_focused()
    expect(shown.get_by_label("Year")).to_have_accessible_description("Must be 2000 or more.")
    expect(shown.locator('[data-path="to"]')).to_contain_text("“nobody” is not an email address")
    expect(shown.get_by_label("Year")).to_have_value("1999")
    shown.get_by_label("Name").fill("Q1")
    shown.get_by_label("Year").fill(" 2027 ")
    shown.get_by_label("To 1").fill("a@example.com, b@example.com")
    assert confirm(world, shown, question) == {
        "name": "Q1",
        "year": 2027,
        "to": ["a@example.com", "b@example.com"],
    }


def test_rows_and_maps_are_edited_with_jsonform_loaded_only_then(world, page):
    expect(card(page, world.ask())).to_be_visible()
    assert page.locator("script[src*=jsonform]").count() == 0
    row = form(
        ["sku"], sku={"type": "integer"}, size={"enum": [0, 1], "enumNames": ["Small", "Large"]}, note=TEXT
    )
    question = world.ask(
        schema=form(
            lines={"type": "array", "items": row}, env={"type": "object", "additionalProperties": TEXT}
        )
    )
    shown = card(page, question)
    lines, env = shown.get_by_role("group", name="Lines"), shown.get_by_role("group", name="Env")
    press(lines, "Add item")
    press(shown, "Confirm")
    expect(lines.get_by_label("Sku")).to_have_accessible_description("This field is required.")
    lines.get_by_label("Sku").fill("9007199254740993")
    lines.get_by_label("Size").select_option(label="Small")
    press(env, "Add item")
    env.get_by_label("Name").fill("a.b")
    env.get_by_label("Value").fill("1")
    page.reload()
    expect(lines.get_by_label("Sku")).to_have_value("9007199254740993")
    assert confirm(world, shown, question) == {
        "lines": [{"sku": 9007199254740993, "size": 0}],
        "env": {"a.b": "1"},
    }


def test_an_optional_pick_can_be_cleared_and_an_optional_group_included(world, page):
    question = world.ask(schema=form(tier={"enum": ["a", "b"]}, extras=form(insured={"type": "boolean"})))
    shown = card(page, question)
    shown.get_by_label("a", exact=True).check()
    press(shown, "Clear this choice")
    expect(shown.get_by_label("Insured")).to_be_hidden()
    shown.get_by_label("Fill this in").check()
    assert confirm(world, shown, question) == {"extras": {"insured": False}}


def test_a_recommendation_is_first_and_not_chosen(world, page):
    shown = card(page, world.ask(schema=builders.form({"db": builders.choice(["a", "b"], recommended="b")})))
    expect(shown.locator(".option").first).to_contain_text("Recommended")
    expect(shown.locator(":checked")).to_have_count(0)
    borders = shown.locator(".option").evaluate_all(
        "all => all.map(one => getComputedStyle(one).borderColor)"
    )
    assert borders[0] == borders[1]


def test_a_simple_choice_takes_one_click(world, page):
    question = world.ask(schema=builders.form({"db": builders.choice(["a", "b"])}))
    card(page, question).locator(".send-now").last.click()
    assert world.wait(question)["content"] == {"db": "b"}


def test_a_note_is_sent_only_with_its_pick(world, page):
    question = world.ask(
        schema=builders.form({"v": builders.choice(["ok", "redo"]), "why": builders.note("v", "redo", "Why")})
    )
    shown = card(page, question)
    shown.get_by_label("redo", exact=True).check()
    shown.get_by_label("Why").fill("Too long")
    shown.get_by_label("ok", exact=True).check()
    assert confirm(world, shown, question) == {"v": "ok"}


def test_an_edited_default_shows_in_the_summary(world, page):
    question = world.ask(schema=form(tag={**TEXT, "default": "v1"}))
    shown = card(page, question)
    shown.get_by_label("Tag").fill("v2")
    confirm(world, shown, question)
    expect(shown.locator(".summary")).to_contain_text("v2 changed from v1")


@pytest.mark.parametrize(
    ("button", "status", "content"),
    [("Confirm", "ACCEPTED", {}), ("Decline", "DECLINED", None), ("Cancel", "CANCELLED", None)],
)
def test_each_button_carries_the_comment(world, page, button, status, content):
    question = world.ask(schema=CONFIRMATION)
    shown = card(page, question)
    press(shown, "Comment")
    shown.get_by_label("Comment").fill("<b>why</b>")
    press(shown, button)
    outcome = world.wait(question)
    assert (outcome["status"], outcome["content"], outcome["comment"]) == (status, content, "<b>why</b>")
    assert outcome["channel"] == "web"
    expect(shown.get_by_text("<b>why</b>")).to_be_visible()


def test_url_mode_shows_the_whole_link_and_fetches_nothing(world, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    url = f"{world.server.url}/healthz?state={'x' * 300}"
    question = world.ask(url=url)
    shown = card(page, question)
    expect(shown.get_by_text(url)).to_be_visible()
    expect(shown.get_by_role("link")).to_have_attribute("href", url)
    assert confirm(world, shown, question) == {}
    assert url not in requested


def test_agent_text_stays_text_everywhere_on_a_card(world, page):
    evil = '"><img src=x onerror=alert(1)>'
    option = builders.option(evil, evil, description=evil, preview=evil, tradeoff=evil, endorsed_by=[evil])
    fields = {
        evil: builders.choice([option], description=evil, rationale=evil),
        "t": builders.text(default=f"</textarea>{evil}"),
    }
    consequences = [{"label": evil, "severity": evil, "detail": evil}]
    schema = builders.form(fields, context=evil, diff=evil, source=evil, consequences=consequences)
    question = world.ask(evil, schema=schema, tool_name=evil)
    shown = card(page, question)
    shown.get_by_role("radio").check()
    expect(page.locator("main img")).to_have_count(0)
    assert confirm(world, shown, question) == {evil: evil, "t": f"</textarea>{evil}"}
    expect(page.locator("main img")).to_have_count(0)


def test_a_very_deep_form_is_still_drawn(world, page):
    levels = {f"d{n}": form(inner={"$ref": f"#/$defs/d{n + 1}"}) for n in range(30)}
    question = world.ask(schema={**form(top={"$ref": "#/$defs/d0"}), "$defs": {**levels, "d30": TEXT}})
    assert confirm(world, card(page, question), question) == {}


def test_a_cleared_default_is_said_to_be_cleared(world, page):
    question = world.ask(schema={**form(cc={**TEXT, "default": "all"}), "description": "Who gets a copy."})
    shown = card(page, question)
    expect(shown.get_by_text("Who gets a copy.")).to_be_visible()
    shown.get_by_placeholder("Left blank, the agent may use: all").clear()
    assert confirm(world, shown, question) == {}
    expect(shown.locator(".summary")).to_contain_text("(blank) changed from all")


def test_a_question_for_the_agent_survives_a_reload(world, page):
    shown = card(page, world.ask())
    press(shown, "Ask back")
    page.keyboard.type("Which clu")
    page.reload()
    expect(shown.locator(".ask-back input")).to_have_value("Which clu")


def test_a_card_of_over_a_megabyte_arrives_live_and_holds_up_no_other(world, page):
    picks = {name: {"enum": list(range(2000))} for name in "abc"}
    large = world.ask(schema=form(rows={"items": form(**picks, day={**TEXT, "format": "date"})}))
    expect(card(page, world.ask())).to_be_attached()
    assert card(page, large).evaluate("it => it.outerHTML.length") > 2**20


def test_where_a_comment_goes_stays_in_sight_while_it_is_written(world, page):
    world.ask(call={"name": "refund", "arguments": {}, "comment_on_approval": False})
    page.set_viewport_size({"width": 360, "height": 740})
    page.get_by_role("button", name="Comment").click()
    box = page.locator(".card [name=comment]")
    box.fill("Only half of it.")
    promise = "Goes to the agent only if you decline or cancel"
    expect(page.get_by_text(promise)).to_be_in_viewport(ratio=1)
    expect(box).to_have_accessible_description(promise)
