import pytest

from elicit_app.errors import Invalid
from elicit_app.protocol import builders
from elicit_app.schema import short_replies
from elicit_app.schema.compile import compile_form

CONFIRM = builders.confirmation()
DECISION = builders.form({"x": builders.choice(["a", "b", "c"], recommended="c", other=True)})
PLAIN = builders.form({"x": builders.choice(["a", "b"])})
MULTI = builders.form({"x": builders.multi(["a", "b", "c"])})
SAFEST_FIRST = builders.form({"x": builders.choice(["No, keep them", "Yes, delete them"])})
SIZES = builders.form({"x": builders.choice([2, 4, 8])})
HANDOFF = builders.form({"x": builders.choice([builders.new_session("work", prefill="/work")])})


def read(schema, text, two_step=False, message=""):
    return short_replies.read(schema, compile_form(schema), text, two_step=two_step, message=message)


def one_of(*labels):
    """A label that is written with one star in front is the recommended one."""
    starred = [label for label in labels if label.startswith("*") and not label.startswith("**")]
    names = [label[1:] if label in starred else label for label in labels]
    return builders.form({"x": builders.choice(names, recommended=starred[0][1:] if starred else None)})


@pytest.mark.parametrize(
    ("schema", "text", "reply"),
    [
        (CONFIRM, " Y ", ("accept", {})),
        (CONFIRM, "n", ("decline", None)),
        (DECISION, "go", ("accept", {"x": "c"})),
        (DECISION, "1", ("accept", {"x": "c"})),
        (DECISION, "2", ("accept", {"x": "a"})),
        (MULTI, "1, 3", ("accept", {"x": ["a", "c"]})),
        (SAFEST_FIRST, "y", ("accept", {"x": "Yes, delete them"})),
        (SAFEST_FIRST, "n", ("accept", {"x": "No, keep them"})),
        (builders.form({"x": builders.checkbox()}), "no", ("accept", {"x": False})),
        (SIZES, "2", ("accept", {"x": 2})),
        (
            builders.form({"x": builders.hinted(builders.multi(["a", "b", "c"]), recommended=["c", "a"])}),
            "y",
            ("accept", {"x": ["a", "c"]}),
        ),
        (CONFIRM, "yes, but wait", None),
        (CONFIRM, "1", None),
        (builders.form({"x": builders.text()}), "y", None),
        (builders.form({"x": builders.checkbox(), "y": builders.checkbox()}), "y", None),
    ],
)
def test_short_replies(schema, text, reply):
    assert read(schema, text) == reply


@pytest.mark.parametrize(
    ("schema", "text", "cause"),
    [
        (PLAIN, "y", "Nothing is recommended"),
        (PLAIN, "3", "from 1 to 2"),
        (PLAIN, "0", "from 1 to 2"),
        (PLAIN, "1,2", "only one"),
        (SIZES, "1", "one of them: 2, 4, 8"),
        (DECISION, "4", "needs more"),
        (HANDOFF, "1", "needs more"),
    ],
)
def test_a_reply_is_never_guessed(schema, text, cause):
    with pytest.raises(Invalid, match=cause):
        read(schema, text)


def test_two_steps_can_be_refused_but_not_passed():
    assert read(CONFIRM, "n", two_step=True) == ("decline", None)
    with pytest.raises(Invalid, match="two deliberate steps"):
        read(CONFIRM, "y", two_step=True)


@pytest.mark.parametrize("text", ["y", " Yes! ", "go", "OK", "n", "no.", "2", "#2", "1, 3", "0.5", "-1"])
def test_what_looks_short(text):
    assert short_replies.looks_short(text)
    assert not short_replies.looks_short(f"{text} thanks")


@pytest.mark.parametrize(
    ("schema", "offered"),
    [
        (CONFIRM, "y n"),
        (DECISION, "y 1–3 n"),
        (PLAIN, "1–2 n"),
        (MULTI, "1,2 n"),
        (SAFEST_FIRST, "y 1–2 n"),
        (SIZES, "2 4 8 n"),
        (HANDOFF, "n"),
        (one_of("2 replicas", "4 replicas"), "1 #2 n"),
        (one_of("Deploy", "*Don't deploy"), "1–2"),
        (one_of("1.5", "2", "Unlimited"), "1.5 2 n"),
        (one_of("*Развернуть", "Подождать"), "go 1–2 n"),
        (builders.form({"x": builders.multi(["a", "b", "c"], minItems=3)}), "1,2,3 n"),
        (builders.form({"x": builders.multi(["a", "b", "c"], minItems=3.0)}), "1,2,3 n"),
        (one_of("(x).", "(y)."), "y 1–2 n"),
        (one_of("(y) ✅", "(x) ❌"), "y 1–2 n"),
        (builders.form({"x": builders.multi(["a", "b", "c"], maxItems=1)}), "1 n"),
        (builders.form({"x": builders.checkbox("Do not deploy")}), ""),
        (builders.form({"x": builders.text()}), ""),
    ],
)
def test_the_keys_on_offer(schema, offered):
    assert short_replies.keys(schema, compile_form(schema), two_step=False) == offered.split()


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        (PLAIN, "٢", "b"),
        (PLAIN, "#२", "b"),
        (MULTI, "۱، ۳", ["a", "c"]),
        (SIZES, "٢", 2),
        (one_of("1.5", "2.5"), "२.५", "2.5"),
        (one_of("٢", "٤", "٨"), "٢", "٢"),
        (one_of("٢", "٤", "٨"), "#2", "٤"),
    ],
)
def test_digits_of_any_script_pick_an_option(schema, text, value):
    assert short_replies.looks_short(text)
    assert read(schema, text) == ("accept", {"x": value})


@pytest.mark.parametrize("text", ["2", "٢"])
@pytest.mark.parametrize("labels", [("2 copies", "4 copies"), ("٢ نسخ", "٤ نسخ")])
def test_a_number_in_another_label_is_ambiguous_in_any_script(labels, text):
    with pytest.raises(short_replies.Ambiguous, match="#2"):
        read(one_of(*labels), text)
