import re
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from playwright.sync_api import expect

from tests.dialects.attune_forms import ANSWERS, FIELDS, definition, field
from tests.support.browser import press
from tests.support.server import eventually
from tests.support.typed_numbers import CASES

HOST = "window.sent = []; window.sendPrompt = (text) => sent.push(text); 0"


class Widget:
    def __init__(self, agent, page, form, host):
        self.agent, self.page, self.form = agent, page, form
        self.rendered = agent.call("elicitation_render_widget", form=form, message="Before I go on")
        self.requests = []
        page.on("request", lambda request: self.requests.append(request.url))
        page.set_content(self.rendered["html"])
        page.evaluate(host)

    def field(self, path):
        return self.page.locator(f'.field[data-path="{path}"]').first

    def pick(self, path, *labels):
        for label in labels:
            self.field(path).get_by_label(label, exact=True).check()

    def type(self, path, text):
        self.field(path).locator("textarea, input:not([type=radio])").fill(text)

    def sent(self):
        return self.page.evaluate("sent")

    def responses(self, text=None):
        [text] = [text] if text else eventually(self.sent)
        given = {"form": self.form, "answers": text, "instance_id": self.rendered["instance_id"]}
        collected = self.agent.call("elicitation_collect_response", **given)
        assert collected["success"], collected
        return collected["responses"]


@pytest.fixture
def show(agent, tabs):
    return lambda *fields, host=HOST: Widget(agent, tabs.blank(), definition(*fields), host)


def test_every_type_of_field_comes_back_in_its_own_shape(show):
    widget = show(*FIELDS)
    assert widget.rendered["field_ids"] == list(FIELDS)
    for id in ("text_input", "textarea", "number", "date"):
        widget.type(id, str(ANSWERS[id]))
    for id in ("single_select", "boolean", "decision", "pushback", "progress", "deliberation", "confirm"):
        widget.pick(id, ANSWERS[id])
    widget.pick("multi_select", *ANSWERS["multi_select"])
    widget.pick("triage.a", "Fix")
    widget.pick("triage.Typo", "Skip")
    widget.pick("assumption_review.os", "Edit")
    widget.type("assumption_review.os", "Linux and macOS")
    widget.pick("assumption_review.UTC", "Accept")
    for _ in range(2):
        press(widget.page, "Move Safety up")
    expect(widget.page.locator(".ranks .dropped")).to_have_css("border-top-style", "dashed")
    widget.page.get_by_role("button", name="Confirm").dblclick()
    assert widget.responses() == ANSWERS
    expect(widget.field("text_input").locator("textarea")).to_be_disabled()
    assert widget.requests == []


def test_it_carries_every_colour_that_it_uses(agent):
    html = agent.call("elicitation_render_widget", form=definition(*FIELDS))["html"]
    used = set(re.findall(r"var\((--[\w-]+)", html))
    assert "--accent" in used
    assert used <= set(re.findall(r"(--[\w-]+):", html))


def test_nothing_is_sent_until_each_field_is_sound(show):
    widget = show(
        "decision", "number", "text_input", field("triage", required=False), field("date", required=False)
    )
    widget.type("text_input", "far too long")
    for typed, problem in [("1,234", "could mean"), ("many", "Enter a number"), ("6", "5 or less")]:
        widget.type("number", typed)
        press(widget.page, "Confirm")
        expect(widget.field("number")).to_contain_text(problem)
    expect(widget.field("decision")).to_contain_text("This is required")
    expect(widget.field("text_input")).to_contain_text("8 or fewer")
    assert widget.sent() == []
    widget.pick("decision", "SQLite")
    widget.type("number", " 2,5 ")
    widget.type("text_input", "v2")
    widget.field("text_input").locator("textarea").press("Enter")
    assert widget.responses() == {"decision": "SQLite", "number": 2.5, "text_input": "v2"}


def test_a_shown_default_is_sent_and_a_cleared_one_does_not_come_back(show):
    paths = field("text_input", max_length=40, path_kind="file", path_options=["a.py"], default="b.py")
    widget = show(
        field("number", default=3, required=False), field("triage", default=ANSWERS["triage"]), paths
    )
    widget.type("number", "")
    press(widget.page, "Confirm")
    expect(widget.field("number")).to_contain_text("This is required")
    widget.type("number", "0")
    press(widget.page, "Confirm")
    assert widget.responses() == {"number": 0, "triage": ANSWERS["triage"], "text_input": "b.py"}


@pytest.mark.parametrize(("locale", "mark"), [("en-US", "."), ("tr-TR", ","), ("ar-EG", ".")])
def test_numbers_are_read_as_the_server_reads_them(tabs, locale, mark):
    expected = {typed: result for typed, its_mark, whole, result in CASES if its_mark == mark and not whole}
    source = Path(finders.find("elicit/widget/answers.js")).read_text("utf-8")
    page = tabs.blank(locale=locale)
    page.add_script_tag(content=re.sub(r"(?m)^(import .*|export )", "", source))
    read = "(typed) => { try { return readNumber({}, typed); } catch (refusal) { return refusal; } }"
    assert {typed: page.evaluate(read, typed) for typed in expected} == expected


@pytest.mark.parametrize(("locale", "shown"), [("en-US", "1.125"), ("tr-TR", "1,125")])
def test_a_default_number_is_shown_with_the_browsers_mark_and_sent_as_it_is(agent, tabs, locale, shown):
    widget = Widget(agent, tabs.blank(locale=locale), definition(field("number", default=1.125)), HOST)
    expect(widget.field("number").locator("input")).to_have_value(shown)
    press(widget.page, "Confirm")
    assert widget.responses() == {"number": 1.125}


def test_an_irreversible_act_takes_two_steps(show):
    widget = show(field("confirm", consequences=[{"label": "Drops it", "severity": "irreversible"}]))
    widget.pick("confirm", "Abort")
    press(widget.page, "I understand")
    widget.pick("confirm", "Approve")
    expect(widget.page.get_by_role("button", name="Confirm")).to_be_hidden()
    press(widget.page, "I understand")
    assert widget.sent() == []
    press(widget.page, "Confirm")
    assert widget.responses() == {"confirm": "Approve"}


def test_declining_sends_no_answers(show):
    widget = show(field("boolean", default="Yes"))
    press(widget.page, "Decline")
    assert eventually(widget.sent) == ['I decline to answer the form "Release".']


def test_text_stays_text(show):
    markup = '</script><img src=x onerror="alert(1)"> ```\n``` {{ 7 }}'
    widget = show(field("single_select", id="__proto__", text=markup, options=[markup]), "textarea")
    widget.page.get_by_role("radio").check()
    widget.type("textarea", markup)
    press(widget.page, "Confirm")
    assert widget.responses() == {"__proto__": markup, "textarea": markup}
    assert (widget.page.locator("img").count(), widget.sent()[0].count("```")) == (0, 2)


def test_without_a_host_the_block_can_be_copied(show):
    widget = show("boolean", host="0")
    widget.pick("boolean", "No")
    press(widget.page, "Confirm")
    expect(widget.page.get_by_role("status")).to_contain_text("Copy it")
    assert widget.responses(widget.page.locator(".unsent").inner_text()) == {"boolean": "No"}


def button(widget, name):
    return widget.page.get_by_role("button", name=name, exact=True)


def test_a_button_that_just_came_or_moved_sends_nothing_and_says_so(agent, tabs):
    page = tabs.blank()
    page.clock.install(time=0)
    page.clock.pause_at(60)
    risky = field("confirm", consequences=[{"label": "Drops it", "severity": "irreversible"}])
    widget = Widget(agent, page, definition(risky), HOST)

    def is_ignored(name):
        button(widget, name).click(force=True)
        expect(page.get_by_role("status")).to_contain_text("Nothing was sent")
        page.clock.run_for(1000)
        return widget.sent() == []

    assert is_ignored("Decline")
    # The field's error pushes the buttons down.
    press(page, "I understand")
    assert is_ignored("Decline")
    widget.pick("confirm", "Approve")
    assert is_ignored("I understand")
    first_step = button(widget, "I understand").bounding_box()
    button(widget, "I understand").dblclick()
    assert button(widget, "I understand").bounding_box() == first_step
    assert is_ignored("Confirm")
    press(page, "Confirm")
    assert widget.responses() == {"confirm": "Approve"}


def test_it_shows_that_it_is_sending_and_keeps_its_buttons_in_place(show):
    slow = "window.sent = []; window.sendPrompt = (text) => new Promise((done) => sent.push(done)); 0"
    widget = show(field("boolean", default="Yes"), host=slow)
    place = button(widget, "Confirm").bounding_box()
    button(widget, "Confirm").dblclick()
    expect(widget.page.get_by_role("status")).to_have_text("Sending…")
    button(widget, "Decline").click(force=True)
    widget.page.evaluate("sent[0]()")
    expect(widget.page.get_by_role("status")).to_have_text("Your answers were sent.")
    assert (widget.page.evaluate("sent.length"), button(widget, "Confirm").bounding_box()) == (1, place)
