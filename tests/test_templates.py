"""Templates stay readable: short lines, one element a line, and links by name."""

import re

import pytest

from tests.support.server import ROOT

pytestmark = pytest.mark.runs_once

LONGEST_LINE = 120
# Inline elements may share a line, as words do.
_BLOCK_ELEMENT = re.compile(
    r"<(article|d[dlt]|details|div|fieldset|form|h\d|header|li|nav|[ou]l|p|section|table|t[dhr])[ >]"
)
_SPELLED_PATH = re.compile(r'(href|action|src)="/')


def lines_where(is_wrong):
    templates = [path for top in ("templates", "elicit_app") for path in (ROOT / top).rglob("*.html")]
    assert templates
    return [
        f"{path.relative_to(ROOT)}:{number}"
        for path in templates
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if is_wrong(line)
    ]


def test_lines_are_short():
    assert lines_where(lambda line: len(line) > LONGEST_LINE) == []


def test_a_line_opens_at_most_one_block_element():
    assert lines_where(lambda line: len(_BLOCK_ELEMENT.findall(line)) > 1) == []


def test_links_use_the_names_of_urls():
    assert lines_where(_SPELLED_PATH.search) == []
