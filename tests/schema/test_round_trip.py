from hypothesis import HealthCheck, given, settings

from elicit_app.protocol import Limits, jsontext
from elicit_app.schema import answers, summary
from elicit_app.schema.changes import changes
from elicit_app.schema.controls import untouched
from elicit_app.schema.decode import read_answer
from tests.support.schemas import check_schema, filled_forms


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(filled_forms())
def test_a_valid_value_put_through_the_form_comes_back_identical(case):
    schema, value = case
    form = check_schema(schema, Limits())
    content = read_answer(schema, form, untouched(form))
    assert jsontext.same(content, value), (content, value)
    assert list(content) == list(value)
    assert changes(form, content) == []
    assert all(option.picked for option in answers.picked_options(form, content))
    assert all(line.label and line.text for line in summary.summarize(form, content))
