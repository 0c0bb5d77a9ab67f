"""Random forms in a real browser. `FORM_EXAMPLES=200` makes a long run."""

import os

import pytest
from hypothesis import HealthCheck, Phase, given, settings

from elicit_app.protocol import jsontext
from tests.chat.forms.cards import Asked
from tests.chat.forms.entering import entered_forms
from tests.support.schemas import filled_forms

pytestmark = [pytest.mark.browser_only, pytest.mark.timeout(3600 if "FORM_EXAMPLES" in os.environ else 180)]


def examples(count):
    count = int(os.environ.get("FORM_EXAMPLES", count))
    return settings(max_examples=count, suppress_health_check=list(HealthCheck), phases=[Phase.generate])


def test_an_untouched_form_gives_back_its_defaults_and_no_changes(world, tabs):
    page = tabs.open(world, timezone_id="America/St_Johns")

    @examples(40)
    @given(filled_forms())
    def check(case):
        schema, value = case
        assert jsontext.same(Asked(world, page, schema).confirm_untouched(), value)

    check()


def test_a_valid_value_entered_comes_back_identical_across_a_reload(world, tabs):
    page = tabs.open(world, "/inbox", timezone_id="UTC")

    @examples(10)
    @given(entered_forms())
    def check(case):
        shape, value = case
        asked = Asked(world, page, shape.schema)
        shape.enter(asked.card.locator("form.answer"), value)
        asked.reload()
        page.wait_for_load_state("networkidle")
        assert jsontext.same(asked.confirm(), value)

    check()
