import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elicit_app.rendering.literal import prose, verbatim
from elicit_app.rendering.text import rich


def shown(text):
    return html.unescape(re.sub("<[^>]*>", "", rich(text))).strip()


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "![tracker](https://example.com/pixel.png)",
        "[x](javascript:alert(1))",
        "[x](data:text/html,hi)",
        "[x](/accounts/logout/)",
        "<details ontoggle=alert(1)>",
        "<details><summary><img src=x></summary></details>",
    ],
)
def test_agent_text_makes_no_element_that_runs_or_fetches(text):
    drawn = rich(text)
    assert not any(
        part in drawn for part in ("<script", "<img", 'href="j', 'href="d', 'href="/', "<details on")
    )


def test_a_details_block_folds_and_its_body_is_markdown():
    drawn = rich(
        "Done.\n\n<details>\n<summary>Raw **answer**</summary>\n\n"
        '```json\n{"a": "</details>"}\n```\n\n</details>'
    )
    assert "<details><summary>Raw <strong>answer</strong></summary><pre" in drawn
    assert drawn.endswith("&lt;/details&gt;&quot;}\n</code></pre></details>")


def test_details_tags_are_always_balanced():
    assert rich("<details><summary>a</summary>b").count("</details>") == 1
    assert "</details>" not in rich("</details> and `<details>`")


def test_plain_text_is_not_markdown():
    assert rich("rm *.log *.tmp <b>", "plain") == '<p class="plain">rm *.log *.tmp &lt;b&gt;</p>'


@pytest.mark.parametrize(
    "text",
    [
        '[note]: https://example.com "drop the table"',
        '[more](https://example.com "drop the table")',
        "| Step |\n|---|\n| back up | drop the table |",
        "```sh then drop the table\nls\n```",
    ],
)
def test_no_part_of_a_question_vanishes(text):
    assert "drop the table" in shown(text)


@pytest.mark.parametrize("hidden", ["\u202e", "\u200b", "\r", "\x1b", "\xa0", "\u3164", "\U000e0041"])
def test_verbatim_text_shows_what_cannot_be_seen(hidden):
    assert verbatim(f"é{hidden}<") == f'é<span class="unseen">U+{ord(hidden):04X}</span>&lt;'


@pytest.mark.parametrize("word", ["می\u200cخواهم", "שלום\u200f", "v2\u200e", "ه\u200d", "\u061c١٢"])
def test_a_scripts_joiners_and_direction_marks_are_shown_only_in_code(word):
    assert (prose(word), shown(word)) == (word, word)
    assert "U+" in verbatim(word)
    assert "U+" in shown(f"`{word}`")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("שלום\n\nHello", '<p dir="rtl">שלום</p>\n<p>Hello</p>'),
        ("`npm ci` נכשל", '<p dir="rtl"><code>'),
        ("- א\n- b\n- 3", '<ul dir="rtl">\n<li>א</li>\n<li dir="ltr">b</li>\n<li>3</li>'),
        ("> نعم\n>\n> no", '<blockquote dir="rtl">\n<p>نعم</p>\n<p dir="ltr">no</p>'),
        ("| א |\n|---|\n| b |", '<tbody>\n<tr>\n<td class="" dir="ltr">b</td>'),
        ("<details><summary><b>יומן</b></summary>x", '<summary dir="rtl">'),
        ("+ שלום", '<p class="plain" dir="rtl">'),
        ("ada: yes, “<כן>!”", "<p>ada: yes, “<bdi>&lt;כן&gt;!</bdi>”</p>"),
    ],
)
def test_each_block_runs_the_way_of_its_first_letter(text, expected):
    assert expected in rich(text)


NAMES = r"""
logs/*/tmp/* and src/**/gen/**/*.js
pkg/__init__.py
__init__ and __main__
_private_ or _id and class_
C:\work\app\.cache
D:\data\*.bak
\\nas\share\_old
C:\temp\
*.py and *.js
*.log and tmp*
*old and tmp*
*cache*
'*cache*'
rm -rf * and ls *
a*b*c
2**8 and 3**2
f(*args, **kwargs) and g(**a, b**2)
**/node_modules/**
**/test and old**
**.js and docs/**
**src/**
**build**/**cache**
***.py**
~/a and ~/b
a~~ and b~~c~~
file~~1~~.bak
a&amp;b&copy;.txt &#35;
https://example.com/a%20b/%E2%82%AC?x=1&copy=2&amp;y=_z_
https://example.com/logs/*/old/*
https://xn--80ak6aa92e.com/
app/[id]/[slug](group)/page.tsx
handlers[name]() and [x]()
pages/[a](https://example.com)
[doc](https://example.com/a\_b)
<name>/<user@example.com>/<https://example.com>
src/<details>/x
backup-`date`.tar
`pwd`/build
List`1 and Map`2
#tmp#
日志/*备份*/旧 报告**草稿**.txt
""".strip().split("\n")
PLACES = (
    "{}",
    "Delete {} now?",
    "Delete ({}).",
    "First\n{}\nlast",
    "- {}\n- other",
    "1. {}",
    "> {}",
    "## {}",
    "**Note:** {} is **gone**",
    "| Path | Size |\n|---|---|\n| {} | 1 |",
    "<details><summary>{}</summary>Body</details>",
)


@pytest.mark.parametrize("name", NAMES)
def test_a_path_glob_or_identifier_keeps_every_character(name):
    for place in PLACES:
        assert name in shown(place.format(name)), place


@pytest.mark.parametrize(
    "text",
    [
        "*",
        "+ aws_instance.web",
        "* * * * * /bin/backup",
        "* * * * *",
        ">=3.11",
        ">out.txt",
        ">> app.log",
        "> quoted\n>=3.11",
        "#",
        "# count #",
        "name\n--",
        "_____",
        "3. staging\n7. production",
        "007. bond",
        "~~~old~~~",
        "```*.py\nx\n```",
        "| Glob | Size |\n|---|---|\n| *.(js|ts) |",
        "| Step |\n|---|\n| rm | * |",
        "| Step |\n|---|\n| keep | keep |",
        "> " * 40 + "deep",
    ],
)
def test_a_block_that_would_lose_a_word_is_shown_as_written(text):
    assert shown(text) == text
    assert rich(f"**Before**\n\n{text}").startswith("<p><strong>Before</strong></p>")


def test_a_plans_signs_are_not_bullets():
    assert shown("- db.old\n+ web\n- db.prod") == "- db.old+ web- db.prod"


def test_an_escaped_bar_in_a_cell_keeps_its_backslash():
    assert r"<code>grep a\|b</code></td>" in rich("| Run |\n|---|\n| `grep a\\|b` |")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ship **billing 2.4**?", "Ship <strong>billing 2.4</strong>?"),
        ("✅**Done**", "✅<strong>Done</strong>"),
        ("**Note:** x", "<strong>Note:</strong> x"),
        ("(**Bob**'s)—**now**", "(<strong>Bob</strong>&#x27;s)—<strong>now</strong>"),
        ("Is it *really* so?", "Is it *<em>really</em>* so?"),
        ("***all*** ~~old~~", "<em><strong>all</strong></em> <s>old</s>"),
        ("**pkg/__init__.py**", "<p><strong>pkg/__init__.py</strong></p>"),
        ("**delete *.log**", "<p><strong>delete *.log</strong></p>"),
        ("**/etc/hosts**", "**<strong>/etc/hosts</strong>**"),
        ("**`rm -rf *`**", "<p><strong><code>rm -rf *</code></strong></p>"),
        ("`a`/`b`, `C:\\`", "<code>a</code>/<code>b</code>, <code>C:\\</code>"),
        (
            "请**确认**删除，**注意：**不可恢复",
            "请<strong>确认</strong>删除，<strong>注意：</strong>不可恢复",
        ),
        ("See [the **plan**](https://example.com/a_(b)).", 'nofollow">the <strong>plan</strong></a>.'),
        ("**[plan](https://example.com)**", '<p><strong><a href="https://example.com"'),
        ("**https://example.com/a**", "https://example.com/a</a></strong>"),
        ("<https://example.com>", '<a href="https://example.com"'),
        ("* a\n  - b\n\n+ c", "<li>a\n<ul>\n<li>b</li>"),
        ("1. a\n1. b", "<ol>\n<li>a</li>\n<li>b</li>"),
        ("9) a\n   1. x\n10) b", '<ol start="9">'),
        ("- [ ] a\n  ```sh\n  ls\n  ```", '<li>[ ] a<pre title="sh">'),
        ("> a\n>\n> > b", "<blockquote>\n<p>b</p>"),
        ("Title\n===\n\n---\n## Part", "<h1>Title</h1>\n<hr />\n<h2>Part</h2>"),
        ("|a|b|\n|-|-:|\n|1|2|\n| 3| |", '<td class="right">2</td>'),
        ("a | b\r\n--- | ---\r\n1 | 2", '<td class="">2</td>'),
        ("``` python\nx = 1", '<pre title="python">'),
        ("<details>\nBody\n</details>", "<details><summary>Details</summary><p>Body</p>"),
        ("<details><summary><b>Log</b></summary>x", "<summary><strong>Log</strong></summary>"),
    ],
)
def test_ordinary_markdown_is_drawn(text, expected):
    assert expected in rich(text)


_PIECES = ["a", "b1", "é", "*", "**", "_", "__", "~", "~~", ".", "-", "?", "#", "$", "%20", "&amp;", "&lt;"]
_PIECES += ["[x]", "(y)", "()", "<z>", "{a,b}", ">", "|", "!", "=", "@", "+"]
_segments = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=3).map("".join)
_paths = st.builds(
    str.join,
    st.sampled_from(["/", "\\", "\\\\"]),
    st.lists(_segments, min_size=2, max_size=3),
    # Whatever is wrapped in a pair of these is meant to be bold or struck out.
).filter(lambda path: not re.match(r"\W*(\*\*|~~)[^/\\.]", path))


@settings(max_examples=400)
@given(paths=st.lists(_paths, min_size=1, max_size=4), place=st.sampled_from(PLACES))
def test_no_made_up_path_loses_a_character(paths, place):
    text = " ".join(paths)
    assert text in shown(place.format(text))
