"""Keys and short replies, and the stray ones that must decide nothing."""

import pytest
from playwright.sync_api import expect

from elicit_app.cli.demo import TOUR
from elicit_app.protocol import builders
from tests.support.browser import card, expect_status, finish_requests, press
from tests.support.hands import TIME_TO_SEE_MS, composer, expect_marked, expect_said
from tests.support.server import eventually
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.browser_only

PICK = builders.form({"x": builders.choice(["a", "b", "c"])})
MULTI = builders.form({"x": builders.multi(["a", "b", "c"])})
HANDOFF = builders.form(
    {"x": builders.choice([builders.new_session("work", prefill="y"), builders.end_turn("stop")])}
)


def targeted(world, page, **fields):
    """Ask, and wait until a person could have seen that the composer names the question."""
    question = world.ask(**fields)
    expect_marked(page, question)
    page.wait_for_timeout(TIME_TO_SEE_MS)
    return question


def reply(page, text):
    composer(page).fill(text)
    composer(page).press("Enter")


def expect_undecided(world, page, question):
    finish_requests(page)
    assert world.get(question)["status"] == "PENDING"


@pytest.mark.parametrize(
    ("schema", "text", "status", "content"),
    [
        (CONFIRMATION, "go", "ACCEPTED", {}),
        (CONFIRMATION, "n", "DECLINED", None),
        (PICK, "2", "ACCEPTED", {"x": "b"}),
        (MULTI, "1,3", "ACCEPTED", {"x": ["a", "c"]}),
    ],
)
def test_a_short_reply_answers_the_targeted_question(world, page, schema, text, status, content):
    question = targeted(world, page, schema=schema)
    reply(page, text)
    outcome = world.wait(question)
    assert (outcome["status"], outcome["content"], len(world.messages())) == (status, content, 1)
    expect(composer(page)).to_have_value("")


def test_a_question_that_arrives_mid_keystroke_is_not_answered(world, page):
    composer(page).press("y")
    question = world.ask(schema=CONFIRMATION)
    expect(card(page, question)).to_be_visible()
    expect(composer(page)).to_be_focused()
    expect_marked(page, question)
    page.wait_for_timeout(TIME_TO_SEE_MS)
    page.keyboard.press("Enter")
    eventually(lambda: world.messages()[-1]["text"] == "y")
    assert world.get(question)["status"] == "PENDING"


def test_a_reply_meant_for_a_replaced_question_does_not_pass_to_the_new_one(world, page):
    old = targeted(world, page, schema=CONFIRMATION)
    composer(page).press("y")
    new = world.ask(schema=CONFIRMATION, replaces=old["id"])
    expect(card(page, new)).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#composer").get_by_role("alert")).to_contain_text("already closed")
    assert world.get(new)["status"] == "PENDING"


@pytest.mark.parametrize("event", [{"isComposing": True}, {"keyCode": 229}])
def test_enter_during_composition_sends_nothing(world, page, event):
    question = world.ask()
    for box in (card(page, question).get_by_label("Answer"), composer(page)):
        box.fill("にほん")
        box.dispatch_event("keydown", {"key": "Enter", **event})
    expect_undecided(world, page, question)
    assert len(world.messages()) == 1
    card(page, question).get_by_label("Answer").dispatch_event("keydown", {"key": "Enter"})
    assert world.wait(question)["content"] == {"answer": "にほん"}


def test_an_empty_required_text_is_refused_in_place(world, page):
    shown = card(page, world.ask())
    shown.get_by_label("Answer").press("Enter")
    expect(shown.get_by_text("This field is required.")).to_be_visible()
    expect_status(shown, "PENDING")


def test_escape_arms_and_only_a_second_cancels(world, page):
    question = world.ask(schema=PICK)
    card(page, question).get_by_role("radio").first.focus()
    for key in ("Escape", "2", "Escape"):
        page.keyboard.press(key)
    expect(page.get_by_text("Press Esc again")).to_be_visible()
    expect_undecided(world, page, question)
    page.keyboard.press("Escape")
    assert world.wait(question)["status"] == "CANCELLED"


def test_a_repeated_enter_does_not_reach_the_next_card(world, page):
    first, second = world.ask(schema=PICK), world.ask(schema=PICK)
    card(page, first).get_by_role("radio").first.press("Enter")
    expect_status(card(page, first), "ACCEPTED")
    page.keyboard.press("Enter")
    expect_undecided(world, page, second)


def test_a_command_takes_two_deliberate_steps(world, page):
    question = targeted(world, page, schema=builders.command("rm -rf ./build\u202e"), danger=True)
    shown = card(page, question)
    expect(shown.locator(".command")).to_have_text("rm -rf ./buildU+202E")
    reply(page, "y")
    expect(page.get_by_text("A short reply cannot pass")).to_be_visible()
    understand, run = (shown.get_by_role("button", name=name) for name in ("I understand", "Run"))
    understand.press("Enter")
    expect(run).to_be_hidden()
    understand.dblclick()
    expect(run).to_be_enabled()
    run.press("Enter")
    expect_undecided(world, page, question)
    run.click()
    assert world.wait(question)["status"] == "ACCEPTED"


def test_the_server_insists_on_the_first_step(world, page):
    question = world.ask(schema=CONFIRMATION, danger=True)
    script = """async id => (await import('/static/elicit/js/server.js'))
        .request(`/questions/${id}/respond`, {action: 'accept'})"""
    assert page.evaluate(script, question["id"])["status"] == 400
    assert world.get(question)["status"] == "PENDING"


def test_changing_a_dangerous_form_takes_back_the_first_step(world, page):
    shown = card(page, world.ask(schema=PICK, danger=True))
    expect(shown.locator(".send-now")).to_have_count(0)
    press(shown, "I understand")
    shown.get_by_label("b", exact=True).check()
    expect(shown.get_by_role("button", name="Confirm")).to_be_hidden()


def test_keyboard_mode_is_saved_and_answers_with_one_key(world, tabs):
    page = tabs.open(world, "/settings")
    press(page, "Turn on keyboard mode")
    expect(page.get_by_text("Keyboard mode is on.")).to_be_visible()
    question, dangerous = world.ask(schema=PICK), world.ask(schema=PICK, danger=True)
    page = tabs.open(world)
    expect(card(page, dangerous).get_by_role("radio")).to_have_count(3)
    card(page, question).get_by_role("button", name="a", exact=True).press("3")
    assert world.wait(question)["content"] == {"x": "c"}


def test_control_o_expands_history_and_a_question_mark_gives_help(world, page):
    question = world.ask(schema=PICK)
    world.respond(question, content={"x": "a"})
    expect_status(card(page, question), "ACCEPTED")
    page.keyboard.press("Control+o")
    expect(card(page, question).locator(".offered")).to_be_visible()
    card(page, question).press("?")
    expect(page.get_by_role("dialog", name="Keyboard")).to_be_visible()


@pytest.mark.parametrize(("button", "launch"), [("Compact & run", "compact"), ("Run directly", "direct")])
def test_a_handoff_queues_its_prefill_once_and_never_as_a_short_reply(world, page, button, launch):
    other = targeted(world, page, schema=CONFIRMATION)
    question = world.ask(schema=HANDOFF)
    shown = card(page, question)
    shown.get_by_label("work", exact=True).check()
    expect(shown.locator(".follow-up pre")).to_have_text("y")
    expect(shown.get_by_role("button", name="Confirm")).to_be_hidden()
    shown.get_by_role("button", name=button).dblclick()
    handoff = world.wait(question)["handoff"]
    assert (handoff["action"], handoff["launch"], handoff["status"]) == ("new_session", launch, "queued")
    repeats = {
        way: world.respond(question, content={"x": "work"}, launch=way).status_code
        for way in ("compact", "direct")
    }
    assert repeats == {"compact": 409, "direct": 409, launch: 200}
    assert [message["text"] for message in world.messages() if message["role"] == "user"] == ["y"]

    world.agent.post(
        f"/elicitations/{question['id']}/handoff", json={"status": "failed", "error": "No session."}
    )
    expect(composer(page)).to_have_value("y")
    expect(page.get_by_text("The new session did not start")).to_be_visible()
    composer(page).press("Enter")
    expect(page.locator(".item.own")).to_have_count(2)
    assert world.get(other)["status"] == "PENDING"
    page.reload()
    expect(composer(page)).to_have_value("")


def test_a_cancelled_handoff_and_an_ended_turn_queue_nothing(world, page):
    cancelled, ended = world.ask(schema=HANDOFF), world.ask(schema=HANDOFF)
    for question, option, button in ((cancelled, "work", "Cancel"), (ended, "stop", "Confirm")):
        card(page, question).get_by_label(option, exact=True).check()
        press(card(page, question), button)
    assert [world.wait(one)["handoff"] for one in (cancelled, ended)] == [None, {"action": "end_turn"}]
    assert len(world.messages()) == 2


def test_typing_meant_for_a_withdrawn_card_reaches_no_other(world, page):
    other, question = targeted(world, page, schema=PICK), world.ask()
    card(page, question).get_by_label("Answer").fill("scale to ")
    world.agent.post(f"/elicitations/{question['id']}/cancel")
    expect_status(card(page, question), "CANCELLED")
    page.keyboard.type("2 replicas\n")
    expect_undecided(world, page, other)


def test_a_digit_picks_the_option_that_is_that_number(world, page):
    question = world.ask(schema=builders.form({"n": builders.choice([2, 4, 8])}, compact=True))
    card(page, question).get_by_role("button", name="8").press("2")
    assert world.wait(question)["content"] == {"n": 2}


def test_enter_after_a_search_picks_what_was_found_and_not_the_default(world, page):
    regions = builders.choice([*(f"us-{n}" for n in range(14)), "eu-west"], default="us-0")
    question = world.ask(schema=builders.form({"region": regions}))
    card(page, question).get_by_role("searchbox").press_sequentially("eu-west\n\n")
    assert world.wait(question)["content"] == {"region": "eu-west"}


def test_enter_on_an_empty_multi_select_ticks_and_does_not_send(world, page):
    question = world.ask(schema=MULTI)
    card(page, question).get_by_label("b", exact=True).press("Enter")
    expect_undecided(world, page, question)
    page.keyboard.press("Enter")
    assert world.wait(question)["content"] == {"x": ["b"]}


def test_a_short_reply_does_not_drop_a_comment_on_the_card(world, page):
    question = targeted(world, page, schema=CONFIRMATION)
    composer(page).fill("y")
    press(card(page, question), "Comment")
    page.keyboard.type("staging only")
    composer(page).press("Enter")
    expect(page.get_by_text("Answer there")).to_be_visible()
    assert world.get(question)["status"] == "PENDING"


def test_a_digit_picks_the_option_that_shows_it_after_a_search(world, page):
    names = [f"{'eu' if number % 2 else 'us'}-{letter}" for number, letter in enumerate("abcdefghijklmn")]
    question = world.ask(schema=builders.form({"region": builders.choice(names)}))
    card(page, question).get_by_role("searchbox").fill("eu")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("3")
    expect_said(page, "No option here is number 3")
    expect(card(page, question).get_by_role("radio", checked=True)).to_have_count(0)
    badge = card(page, question).locator(".option", has_text="eu-d").locator("kbd")
    expect(badge).to_have_attribute("data-digit", "4")
    page.keyboard.type("4\n")
    assert world.wait(question)["content"] == {"region": "eu-d"}


def test_what_is_typed_after_picking_ones_own_answer_goes_in_its_box(world, page):
    question = world.ask(**dict(TOUR)["type-your-own"])
    card(page, question).get_by_role("radio").first.focus()
    page.keyboard.type("32 files of 1 MB\n")
    assert world.wait(question)["content"] == {"format": "2 files of 1 MB"}


def test_a_second_digit_corrects_the_first_beside_an_optional_note(world, page):
    schema = builders.form({"x": builders.choice(["delete", "keep"]), "why": builders.note("x", "delete")})
    question = world.ask(schema=schema)
    card(page, question).get_by_role("radio").first.focus()
    page.keyboard.type("12\n")
    assert world.wait(question)["content"] == {"x": "keep"}


def test_escape_in_a_filled_box_loses_nothing(world, page):
    question = world.ask()
    box = card(page, question).get_by_label("Answer")
    box.fill("A long thought")
    for _ in range(3):
        page.keyboard.press("Escape")
    expect_said(page, "Use Cancel")
    expect_undecided(world, page, question)
    expect(box).to_have_value("A long thought")


def test_a_key_does_not_decide_a_card_that_is_out_of_view(world, tabs):
    for number in range(30):
        world.say(f"Line {number}")
    question = world.ask(schema=CONFIRMATION)
    page = tabs.open(world)
    page.keyboard.press("ArrowUp")
    page.locator(".scroller").evaluate("it => it.scrollTo(0, 0)")
    page.keyboard.press("Enter")
    expect_said(page, "out of view")
    expect(card(page, question)).to_be_in_viewport()
    expect_undecided(world, page, question)
