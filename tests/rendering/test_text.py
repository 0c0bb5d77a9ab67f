import pytest

from elicit_app.rendering.text import rich, verbatim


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
    html = rich(text)
    assert not any(
        part in html for part in ("<script", "<img", 'href="j', 'href="d', 'href="/', "<details on")
    )


def test_a_details_block_folds_and_its_body_is_markdown():
    html = rich(
        "Done.\n\n<details>\n<summary>Raw **answer**</summary>\n\n"
        '```json\n{"a": "</details>"}\n```\n\n</details>'
    )
    assert "<details><summary>Raw <strong>answer</strong></summary><pre" in html
    assert html.endswith("&lt;/details&gt;&quot;}\n</code></pre></details>")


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
    assert "drop the table" in rich(text)


@pytest.mark.parametrize("hidden", ["\u202e", "\u200b", "\r", "\x1b", "\xa0", "\u3164", "\U000e0041"])
def test_verbatim_text_shows_what_cannot_be_seen(hidden):
    assert verbatim(f"é{hidden}<") == f'é<span class="unseen">U+{ord(hidden):04X}</span>&lt;'
