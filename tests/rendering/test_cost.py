"""The work and the output of drawing a text follow its size. Work is counted in calls, and never timed."""

import html
import re
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from elicit_app.cards.gist import gist
from elicit_app.cli import output
from elicit_app.protocol import jsontext
from elicit_app.rendering import budget, text
from elicit_app.rendering.literal import prose, verbatim
from elicit_app.rendering.parts import diff_lines
from elicit_app.rendering.text import rich

pytestmark = pytest.mark.runs_once

PADDED_TABLE = "|a" * 256 + "\n" + "|-" * 256 + "\n" + "a\n" * 256 + "\n"
PLAN = "## Step\n\nRun `make test`, then **read** [the log](https://example.com/log).\n\n- one\n- two\n\n"
PIECES = [*"[]()*`|>-#:@\n a“”\x7f\u202eש", "> ", "- ", "1. ", "**", "```", "|-", "\n\n", "](", "a@b.co"]
PIECES += ["http://a.b", "<details>", "<summary>", "</summary>", "</details>", "[a]: ", "mailto:"]
SNIPPET = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
REPEATS = st.lists(st.tuples(SNIPPET, st.sampled_from([1, 30, 200])), min_size=1, max_size=3)


@pytest.fixture(autouse=True)
def nothing_kept():
    # The first link compiles the patterns for all.
    rich("http://a.b a@b.co mailto:a@b.co //a.b")
    text._kept.clear()


def measured(draw, *arguments):
    """The result, and how many functions were called for it."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        return draw(*arguments), calls
    finally:
        sys.setprofile(None)


def as_plain(written):
    return f'<p class="plain">{html.escape(written)}</p>'


@settings(max_examples=60)
@given(REPEATS)
@example([("|a", 99), ("\n", 1), ("|-", 99), ("\na", 99)])
@example([("> # h\na\n", 200)])
@example([(">\n" * 30 + "> # h\na\n", 60)])
@example([("[ ", 1000)])
def test_the_cost_of_markdown_follows_its_size(repeats):
    written = "".join(snippet * times for snippet, times in repeats)
    drawn, calls = measured(rich, written)
    assert calls < 5000 + 250 * len(written)
    assert len(drawn.encode()) < 2000 + 25 * len(written)


@pytest.mark.parametrize("tables", [1, 30])
def test_markdown_that_costs_too_much_is_shown_whole_and_is_tried_only_once(tables):
    written = PADDED_TABLE * tables
    assert rich(written) == as_plain(written)
    assert measured(rich, written)[1] < 20


def test_long_ordinary_markdown_is_still_drawn():
    rows = "".join(f"| service-{number} | eu-west-1 | {number} |\n" for number in range(500))
    assert rich(f"| Name | Region | Count |\n|---|---|---|\n{rows}").count("<td") == 1500
    assert rich(PLAN * 150).count("<h2>") == 150


def test_a_page_shares_one_budget_and_a_later_view_draws_what_it_put_off():
    plans = [f"# Plan {number}\n\n{PLAN * 20}" for number in range(6)]

    def view():
        with budget.page() as page:
            page.left = 70_000
            return [rich(one) for one in (*plans, "Go **on**?")], page.put_off

    drawn, put_off = view()
    assert put_off and "<h1>" in drawn[0] and drawn[-2] == as_plain(plans[-1])
    assert "<strong>" in drawn[-1]
    assert [view()[1] for _ in plans][-1] == 0


def test_the_texts_of_a_real_page_share_a_budget(db, team, root):
    question = team.ask()
    for number in range(12):
        team.write(question, f"{number}\n\n{PADDED_TABLE}")
    root.get(f"/admin/elicit/elicitation/{question.id}/change/")
    assert 0 < len(text._kept) < 6


@given(st.text(st.sampled_from('aש1 .:/#-+=|_&>!](“”"\\'), max_size=12))
def test_a_line_with_no_markup_is_drawn_as_the_parser_would(written):
    with budget.parsing(written):
        parsed = text._as_markdown(written)
    assert rich(written) == parsed


@pytest.mark.parametrize("draw", [rich, prose, verbatim, diff_lines, output.safe])
@pytest.mark.parametrize("unit", ["\x7f", "a\x7f", "\u202e\u200b", "a“ש” ", "+\n-\n", "é", "1"])
def test_a_long_text_takes_no_call_for_each_character(draw, unit):
    written = unit * (60_000 // len(unit))
    drawn, calls = measured(draw, written)
    assert calls < 1000
    assert len(drawn.encode()) < 5 * len(written.encode()) + 300_000


@given(
    st.lists(st.tuples(st.sampled_from("aé<\x7f\x1b\u202e"), st.sampled_from([1, 7, 8, 300])), max_size=80)
)
def test_every_invisible_character_is_accounted_for(runs):
    written = "".join(character * times for character, times in runs)
    for draw in (prose, verbatim):
        shown = html.unescape(draw(written).replace('<span class="unseen">', "⟦").replace("</span>", "⟧"))
        marks = r"⟦U\+(\w+)(?: \N{MULTIPLICATION SIGN}(\d+))?⟧"
        assert not re.search("[\x7f\x1b\u202e]", shown)
        assert re.sub(marks, lambda mark: chr(int(mark[1], 16)) * int(mark[2] or 1), shown) == written


def test_json_on_a_terminal_parses_back_with_its_runs(capsys):
    output.emit("\x7f" * 20)
    assert capsys.readouterr().out == '"' + "\\u007f" * 20 + '"\n'


def test_a_gist_says_that_there_is_more():
    schema = {"x-elicit": {"command": f"ls{' ' * 20_000}; rm x"}}
    assert gist("Run?", "plain", None, schema, None) == "ls … — Run?"


def test_deep_json_is_not_multiplied_by_indenting():
    assert jsontext.pretty({"a": [1]}) == '{\n  "a": [\n    1\n  ]\n}'
    deep = jsontext.loads("[" * 30 + "0," * 9999 + "0" + "]" * 30)
    assert jsontext.pretty(deep) == jsontext.dumps(deep)
