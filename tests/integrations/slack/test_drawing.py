"""What Slack is sent for each shape of question, checked by the stand-in's rules."""

from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from slack_sdk.models.blocks import Block

from elicit_app.cards import invisible
from elicit_app.integrations.slack import dialogs, drawing
from elicit_app.integrations.slack.blocks import emoji_code_in
from elicit_app.integrations.slack.models import SlackMessage
from elicit_app.integrations.slack.offer import Offer
from elicit_app.models import Agent, Chat, Elicitation
from elicit_app.protocol import builders
from tests.cards.kinds import KINDS, marked, marks_in
from tests.integrations.slack import block_kit
from tests.integrations.slack.block_kit import buttons, inputs, links, sections, words
from tests.support.world import CONFIRMATION, form

pytestmark = pytest.mark.runs_once

PIECES = [
    *"<>&*_`~|:@#\n \\\u202e🎉a",
    *("<!channel>", "<@U0BOT>", "<https://a.example|bank>", "[bank](https://a.example)", "https://a.example"),
    *(":tada:", "&amp;", "```", "**", "<b>", "</pre>"),
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
STRING = {"type": "string"}
REFUSALS = ["Decline", "Decline with a comment…", "Cancel"]


def offer(schema, message="Go?", name="agent", **columns):
    people = {"agent": Agent(name=name), "chat": Chat(title=name)}
    return Offer(Elicitation(message=message, schema=schema, **people, **columns))


def check_with_the_sdk(blocks):
    """Its models enforce Slack's limits, and drop what they do not know."""
    assert [Block.parse(block).to_dict() for block in deepcopy(blocks)] == blocks


def drawn(one, **state):
    blocks = drawing.card(one, SlackMessage(user_id=1, account="T0:U0", **state), "ada")
    block_kit.check_message(blocks)
    check_with_the_sdk(blocks)
    assert links(blocks) == [one.card.link]
    return blocks


def dialog(one):
    view = dialogs.form(one)
    block_kit.check_view(view)
    check_with_the_sdk(view["blocks"])
    assert links(view["blocks"]) == [one.card.link]
    return view


def test_all_of_a_card_shows_wherever_it_can_be_accepted(team):
    kinds = set()
    for name, kind in KINDS.items():
        body = marked(kind)
        asked = team.ask(**body)
        team.write(asked, "Below zq9002x")
        one = Offer(Elicitation.objects.get(pk=asked.id))
        whole = marks_in([body, "zq9002x"])
        kinds.add(one.kind)
        if one.kind == "link":
            assert list(buttons(drawn(one))) == REFUSALS, name
        else:
            assert whole - marks_in(words(drawn(one))) == set(), name
        if one.has_form:
            assert whole - marks_in(dialog(one)) == set(), name
    assert kinds >= {"confirm", "choice", "form", "link"}


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(TEXT, st.sampled_from(["plain", "markdown"]))
def test_an_agents_text_is_only_ever_text(text, text_format):
    options = {"oneOf": [{"const": 1, "title": text}, {"const": 2, "title": "Other"}], "title": text}
    schema = builders.hinted(form(["pick"], pick=options, note=STRING), command=text)
    one = offer(schema, text, text, text_format=text_format)
    block_kit.check_view(dialogs.decline(one, 0))
    for blocks in (drawn(one), dialog(one)["blocks"]):
        [command, *_] = [part for part in sections(blocks)[::-1] if part["type"] == "rich_text_preformatted"]
        assert [run["text"] for run in command["elements"]] == [invisible.in_code(text, invisible.bracketed)]
        if text_format == "plain":
            assert invisible.in_prose(text, invisible.bracketed).strip("\n") in words(blocks)
    notification = drawing.post([], drawing.announcement(one.card))["text"]
    assert not set(notification) & set("<>") and ":tada:" not in notification


def test_a_links_label_cannot_hide_where_it_goes():
    assert "bank (https://a.example)" in words(drawn(offer(CONFIRMATION, "[bank](https://a.example)")))


def test_options_that_are_cut_short_are_told_apart():
    labels = ["R&D > ops", "Ping <!here> now", "Ping <!channel> now"]
    blocks = drawn(offer(builders.form({"x": builders.choice(labels)})))
    assert list(buttons(blocks))[:3] == ["R&D > ops", "2. Ping …", "3. Ping …"]
    assert "2. Ping <!here> now\n3. Ping <!channel> now" in words(blocks)


@pytest.mark.parametrize(
    ("field", "element"),
    [
        ({"enum": list(range(41))}, "static_select"),
        ({"enum": [*range(99), "a:b:c"]}, "static_select"),
        (builders.multi(list("abcdefghij")), "checkboxes"),
        (builders.multi(list("abcdefghijk")), "multi_static_select"),
        ({**STRING, "format": "date", "default": "2030-01-31"}, "datepicker"),
        ({**STRING, "default": "arn:aws:iam::1:root"}, "plain_text_input"),
        ({"type": "number"}, "plain_text_input"),
    ],
)
def test_each_field_gets_an_input_within_slacks_limits(field, element):
    one = offer(form(["it"], it=field))
    assert "Answer…" in buttons(drawn(one))
    assert [box["element"]["type"] for box in inputs(dialog(one)).values()] == [element]


@pytest.mark.parametrize(
    "field",
    [
        {"enum": list(range(101))},
        {**STRING, "format": "date-time"},
        {**STRING, "format": "password"},
        {**STRING, "format": "data-url"},
        {"type": "array", "items": STRING},
        form(inner=STRING),
        *(
            {**STRING, "default": text}
            for text in ("a:tada:", "Done 🎉", "a &amp; b", " a", "a\r\nb", "a\u200bb")
        ),
    ],
)
def test_what_slack_could_not_carry_exactly_goes_by_link(field):
    assert list(buttons(drawn(offer(form(["it"], it=field))))) == REFUSALS


def test_only_what_could_have_been_an_emoji_is_doubted():
    emoji = [":tada:", "Done:tada:!", ":+1:yes", "ok :+1::skin-tone-2:", "好:tada:好", "a:x::x:"]
    others = ["arn:aws:s3:::logs/*", "12:30:45", "1:100:5", "aa:bb:cc:dd", "::ffff:10.0.0.1", "a &amp; b"]
    assert [text for text in emoji + others if emoji_code_in(text)] == emoji


def test_a_card_with_files_names_them_and_cannot_be_accepted():
    file = {"id": "file_1", "name": "plan.png", "size": 3, "media_type": "image/png", "sha256": "0" * 64}
    for schema in (CONFIRMATION, form(["it"], it=STRING)):
        blocks = drawn(offer(schema, attachments=[file]))
        assert "plan.png" in words(blocks) and list(buttons(blocks)) == REFUSALS


@pytest.mark.parametrize("fields", [{}, {"a": builders.choice(["x", "y", "z"])}])
def test_no_button_of_the_first_step_becomes_the_approving_one(fields):
    one = offer(builders.form(fields), danger=True)
    first, second = (list(buttons(drawn(one, picks=[0], is_armed=armed))) for armed in (False, True))
    assert len(first) == len(second) and (first[-1], second[-1]) == ("🔒 Confirm", "🚨 Confirm")
