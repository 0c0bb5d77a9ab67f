"""A short reply sends what the person meant or nothing, with labels as agents write them."""

import re
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from elicit_app.errors import Invalid
from elicit_app.protocol import builders
from elicit_app.schema import labels, short_replies
from elicit_app.schema.compile import compile_form
from tests.schema.test_short_replies import one_of, read
from tests.support.schemas import TEXT, filled_forms

DECLINE = None


@pytest.mark.parametrize(
    ("labels", "text", "sent"),
    [
        (["Yes - keep them", "*No - delete them"], "yes", "Yes - keep them"),
        (["Yes please", "No thanks"], "n", "No thanks"),
        (["Deploy", "No thanks"], "n", "No thanks"),
        (["✅ Yes", "*❌ No"], "y", "✅ Yes"),
        (["**Yes**, ship it", "_No_"], "no", "_No_"),
        (["A) Yes", "*B) No"], "y", "A) Yes"),
        (["Yes", "Yes, and don't ask again", "No"], "y", "Yes"),
        (["Yes, all", "*Yes, the first", "No"], "y", "Yes, the first"),
        (["Yes", "No limit", "No - delete them"], "n", "No - delete them"),
        (["Ja", "Nein danke"], "n", "Nein danke"),
        (["Ja", "*Nein"], "y", "Ja"),
        (["Да", "*Нет"], "n", "Нет"),
        (["y", "*n"], "yes", "y"),
        (["y", "n"], "n", "n"),
        (["Go", "Rust"], "go", "Go"),
        (["Go", "*Rust"], "y", "Rust"),
        (["OK", "Cancel"], "ok", "OK"),
        (["*Deploy", "Don't deploy"], "y", "Deploy"),
        (["Yesterday", "*Today"], "yes", "Today"),
        (["*Norway", "Sweden"], "y", "Norway"),
        (["Y Combinator", "*Techstars"], "y", "Techstars"),
        (["*Postgres (no migration)", "SQLite"], "go", "Postgres (no migration)"),
        (["*Развернуть", "Подождать"], "go", "Развернуть"),
        (["Norway", "None", "No-op", "Cancel"], "n", DECLINE),
        (["2 replicas", "4 replicas"], "1", "2 replicas"),
        (["2 replicas", "4 replicas"], "#2", "4 replicas"),
        (["1 replica", "2 replicas"], "2", "2 replicas"),
        (["Python 3.2", "Python 2.7"], "2", "Python 2.7"),
        (["2", "1", "Unlimited"], "1", "1"),
    ],
)
def test_a_reply_with_one_meaning(labels, text, sent):
    assert read(one_of(*labels), text) == (("accept", {"x": sent}) if sent else ("decline", None))


@pytest.mark.parametrize(
    ("labels", "text", "advice"),
    [
        (["Yes, now", "Yes, tonight", "No"], "y", "1 for “Yes, now” or 2 for “Yes, tonight”"),
        (["Yes", "*Yes, always"], "y", "1 for “Yes, always” or 2 for “Yes”"),
        (["Yes", "No, never", "No, not yet"], "n", "2 for “No, never” or 3 for “No, not yet”"),
        (["Yes - keep them", "*No - delete them"], "go", "2 for “Yes - keep them”"),
        (["Deploy", "Don't deploy"], "n", "2 for “Don't deploy”. To decline"),
        (["Redis", "No cache"], "n", "2 for “No cache”"),
        (["Yes, with a backup", "No backup, just drop it", "Cancel"], "n", "2 for “No backup, just drop it”"),
        (["Yes", "No need to ask again"], "n", "declining"),
        (["Yes, once", "No limit"], "n", "declining"),
        (["No. 5", "No. 19"], "n", "declining"),
        (["n", "s"], "n", "declining"),
        (["👍", "*👎"], "y", "2 for “👍”"),
        (["Go", "*Rust"], "go", "2 for “Go” or 1 for “Rust”"),
        (["*x", "y"], "y", "2 for “y” or 1 for “x”"),
        (["*Отложить", "Развернуть"], "y", "Reply go"),
        (["2 replicas", "4 replicas"], "2", "#2 for “4 replicas” or 1 for “2 replicas”"),
        (["Scale to 2", "Scale to 3", "Scale to 4"], "3", "#3 for “Scale to 4”"),
        (["1. Patch", "*2. Rewrite"], "2", "#2 for “1. Patch”"),
        (["#2 Fix the build", "#7 Add a cache"], "#2", "Pick one from the list"),
    ],
)
def test_a_reply_with_two_meanings_says_what_to_type(labels, text, advice):
    with pytest.raises(short_replies.Ambiguous, match=re.escape(advice)):
        read(one_of(*labels), text)


def decision(*options, **keywords):
    return builders.form({"x": builders.choice(options, **keywords)})


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (one_of("Keep", "*Delete"), "They are old. Shall I keep the backups?"),
        (one_of("Keep", "*Delete"), "Keep the backups?" + " They are old." * 50),
        (one_of("Keep them", "*Delete them"), "Want me to keep them?"),
        (one_of("Keep them", "*Delete them"), "The backups are old, should I keep them?"),
        (one_of("Keep them", "*Delete them"), "Do you want to keep them, or not?"),
        (one_of("Keep", "*Delete"), "Keep them, though I could delete them?"),
        (one_of("Use MongoDB", "*Use Postgres"), "Want me to use MongoDB?"),
        (one_of("Cancel", "*Continue"), "Cancel the deploy?"),
        (one_of("Use MongoDB", "*Use Postgres"), "Use MongoDB?"),
        (decision("Keep", "Delete", title="Keep the backups?", recommended="Delete"), ""),
        (decision("Los", builders.option("cancel", "Lieber warten"), recommended="cancel"), ""),
        (decision("Go on", builders.end_turn("done", "That is all"), recommended="done"), ""),
        (decision("a", "b", recommended="a", default="b"), ""),
        (
            builders.form(
                {"x": builders.hinted(builders.multi(["Lint", "Skip tests"]), recommended=["Skip tests"])}
            ),
            "",
        ),
    ],
)
def test_a_yes_that_may_not_be_for_the_recommendation(schema, message):
    with pytest.raises(short_replies.Ambiguous):
        read(schema, "yes", message=message)


@pytest.mark.parametrize("message", ["Delete the backups?", "Keep or delete the backups?", "What now?"])
def test_a_yes_that_is_for_the_recommendation(message):
    assert read(one_of("Keep", "*Delete"), "y", message=message) == ("accept", {"x": "Delete"})


@pytest.mark.parametrize("text", ["y", "n"])
def test_a_checkbox_that_is_a_negative(text):
    def box(title):
        return builders.form({"x": builders.checkbox(title)})

    for title, message in (("Skip the deploy", "Deploy now?"), ("Do not deploy", "Do not deploy?")):
        with pytest.raises(short_replies.Ambiguous, match="is a negative"):
            read(box(title), text, message=message)
    assert read(box("Skip the tests"), text, message="Skip the tests?") == ("accept", {"x": text == "y"})


@pytest.mark.parametrize("title", ["Dry run", "Dry run?", "Back up the table first"])
def test_a_no_does_not_go_ahead_without_a_safeguard(title):
    with pytest.raises(short_replies.Ambiguous, match="going ahead without"):
        read(builders.form({"x": builders.checkbox(title)}), "n", message="Drop the users table?")


@pytest.mark.parametrize("title", ["Confirm", "Approved", "Answer", "I agree", "Drop it", "Users table"])
def test_a_no_unticks_a_checkbox_that_stands_for_the_question(title):
    schema = builders.form({"x": builders.checkbox(title)})
    assert read(schema, "n", message="May I drop the users table?") == ("accept", {"x": False})


def test_each_label_is_parsed_once():
    schema = one_of("*Deploy", *(f"Option number {number}" for number in range(2000)))
    labels._parse.cache_clear()
    short_replies.keys(schema, compile_form(schema), two_step=False, message="Which?")
    assert labels._parse.cache_info().misses == 2001


# Sorted by their sense here, so that the parser is not its own judge.
SAYS_YES = ["Yes", "Yes please", "Yes - keep them", "YES, delete them", "Yes: now"]
SAYS_NO = ["No", "No thanks", "No - delete them", "No, not yet", "NO!", "Nein"]
HOLDS_BACK = [
    *[
        "Don't deploy",
        "Don\u2019t",
        "Do not merge",
        "Not now",
        "Never",
        "Cancel",
        "Abort",
        "Skip",
        "Keep",
        "Reject",
    ],
    *["None", "No-op", "Do nothing", "Stop here", "Wait for CI", "I'd rather not", "Deploy: no", "Отмена"],
]
NEUTRAL = ["Yesterday", "Norway", "Notify", "Deploy", "Go", "ok", "2 replicas", "3 days", "Plan 1", "2", "8"]
DRESSES = ["{}", "{}", "**{}**", "`{}`", "🚫 {}", "{} (Recommended)", "B) {}", "[{}]", "- {}"]
WORDS = ["y", "yes", "go", "ok", "n", "no"]


@st.composite
def questions(draw):
    bare = draw(
        st.lists(
            st.sampled_from(SAYS_YES + SAYS_NO + HOLDS_BACK + NEUTRAL), min_size=1, max_size=5, unique=True
        )
    )
    sense = {draw(st.sampled_from(DRESSES)).format(label): label for label in bare}
    advised = draw(st.lists(st.sampled_from(list(sense)), max_size=2, unique=True))
    other = draw(st.booleans())
    if draw(st.booleans()):
        field = builders.hinted(builders.multi(list(sense), other=other), recommended=advised or None)
    else:
        field = builders.choice(list(sense), recommended=next(iter(advised), None), other=other)
    return builders.form({"x": field}), sense


def each_reply(key):
    first, dash, last = key.partition("\u2013")
    return map(str, range(int(first), int(last) + 1)) if dash else [key]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(questions())
def test_what_is_sent_agrees_with_the_reply_and_every_key_on_offer_works(question):
    schema, sense = question
    form = compile_form(schema)
    offered = [text for key in short_replies.keys(schema, form, two_step=False) for text in each_reply(key)]
    for text in [*WORDS, "1", "2", "3", *offered]:
        assert short_replies.looks_short(text)
        try:
            reply = short_replies.read(schema, form, text, two_step=False)
        except Invalid:
            assert text not in offered
            continue
        picked = reply.content["x"] if reply.content else []
        meant = {sense[label] for label in ([picked] if isinstance(picked, str) else picked)}
        if text in ("n", "no"):
            assert meant <= set(SAYS_NO)
            assert meant or not set(sense.values()) & set(SAYS_NO)
        elif text in WORDS:
            assert meant and meant.isdisjoint(SAYS_NO + HOLDS_BACK)
        elif text.isdigit():
            holders = {label for label in sense.values() if text in label.split()}
            assert not holders or meant <= holders
    assert set(short_replies.keys(schema, form, two_step=True)) <= {"n"}


PIECES = st.sampled_from([*WORDS, *"()[].,:?#-*_ \n12²٣✅", "(y)", "(n)", " or ", "recommended", "Нет"])
SCRAPS = st.lists(PIECES | TEXT, max_size=4).map("".join) | st.lists(PIECES, max_size=3).map("".join)


@st.composite
def odd_questions(draw):
    names = draw(st.lists(SCRAPS, min_size=1, max_size=4, unique=True))
    hints = {"recommended": draw(st.sampled_from([None, *names]))}
    limits = draw(
        st.dictionaries(st.sampled_from(["minItems", "maxItems"]), st.sampled_from([0, 1, 2.0, 3.0, 9]))
    )
    picks = [
        builders.hinted(one, **hints) for one in (builders.choice(names), builders.multi(names, **limits))
    ]
    return builders.form({"x": draw(st.sampled_from([*picks, builders.checkbox(names[0])]))})


@st.composite
def any_forms(draw):
    """A short reply fills a lone field, so a field is often taken out of its form."""
    schema, _ = draw(filled_forms())
    return draw(
        st.sampled_from([*(builders.form({"x": one}) for one in schema["properties"].values()), schema])
    )


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(odd_questions() | any_forms(), SCRAPS, SCRAPS, st.booleans())
def test_no_question_or_reply_breaks_the_reader(schema, message, typed, two_step):
    form = compile_form(schema)
    short_replies.keys(schema, form, two_step=two_step, message=message)
    for text in [*WORDS, "1", "#2", "1,2", typed]:
        with suppress(Invalid):
            short_replies.read(schema, form, text, two_step=two_step, message=message)
