"""What Telegram is sent for each shape of question, checked by the stand-in's rules."""

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from elicit_app.cards import parts
from elicit_app.integrations.messengers import body, markup
from elicit_app.integrations.telegram import drawing
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.models import Agent, Chat, Elicitation
from elicit_app.protocol import builders
from tests.integrations.telegram.bot_api import parse

pytestmark = pytest.mark.runs_once

PIECES = [
    *"<>&\"'*_`~|[]()#-\n \\\u202e🎉a",
    "```",
    "**",
    "1. ",
    "&amp;",
    "<details>",
    "</details>",
    "http://a.b",
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map("".join)


def offer(schema, message="Go?", name="agent", **columns):
    people = {"agent": Agent(name=name), "chat": Chat(title=name)}
    return Offer(Elicitation(message=message, schema=schema, **people, **columns))


def drawn(one, **state):
    return parse(**drawing.card(one, TelegramMessage(**state), "ada"))


@pytest.mark.parametrize(
    "fields",
    [
        {"a": builders.text(), "b": builders.text()},
        {"at": builders.text(format="date-time")},
        {"order": builders.ranking(["a", "b"])},
        {"pick": builders.choice(range(41))},
        {"pick": builders.choice([builders.new_session("a", prefill="/go")])},
        {"pick": builders.choice(["a", "b"]), "note": builders.note("pick", "a", default="sent unseen")},
        {"pick": builders.choice(["a"], description="x" * 4000)},
    ],
)
def test_what_cannot_be_shown_whole_gets_only_a_link(fields):
    one = offer(builders.form(fields))
    assert drawn(one)["buttons"] == {}
    assert drawing.question_in(drawn(one)["text"]) == one.question.id


def test_the_evidence_is_shown_beside_the_buttons():
    options = [
        builders.option("a", "Keep", tradeoff="Costs more", preview="x = 1"),
        builders.end_turn("b", "Stop"),
    ]
    fields = {"pick": builders.choice(options, recommended="a", rationale="Safer"), "env": {"const": "prod"}}
    effects = [{"label": "Rows go", "severity": "irreversible"}]
    message = drawn(offer(builders.form(fields, context="Disk is full", diff="-a\n+b", consequences=effects)))
    for words in ("Disk is full", "-a\n+b", "Irreversible · Rows go", "Keep (Recommended)", "Costs more"):
        assert words in message["text"]
    for words in ("x = 1", "Safer", "Env: prod", "Ends the turn"):
        assert words in message["text"]
    assert list(message["buttons"]) == ["Keep", "Stop", "Decline", "Cancel"]


def test_what_has_no_button_is_shown_all_the_same():
    options = ["a", builders.new_session("b", prefill="/start over")]
    fields = {"pick": builders.choice(options), "note": builders.note("pick", "a", "Why not b?")}
    message = drawn(offer(builders.form(fields)))
    assert "Why not b?" in message["text"] and "<pre>/start over</pre>" in message["html"]
    assert list(message["buttons"]) == ["a", "Decline", "Cancel"]


def test_a_link_leads_with_the_command_and_keeps_the_warning():
    schema = builders.command("rm -rf ~/.ssh", context="x" * 4000)
    text = drawn(offer(schema, "Clean up build output", danger=True))["text"]
    assert "may not be reversible. Read it before you agree.\n\nrm -rf ~/.ssh — Clean up build output" in text


def test_markdown_becomes_telegrams_tags_and_hides_no_address():
    text = "# Plan\n**Drop** `a<b`\nsee [docs](http://x.example/)\n\n3. one\n4. two\n\n```\n a & b\n```"
    assert markup.rich(text, "markdown") == (
        "<b>Plan</b>\n\n<b>Drop</b> <code>a&lt;b</code>\nsee docs (http://x.example/)\n\n"
        "3. one\n4. two\n\n<pre> a &amp; b</pre>"
    )
    assert markup.rich("**a** <b>", "plain") == "**a** &lt;b&gt;"


@settings(max_examples=100)
@given(TEXT)
def test_any_text_makes_a_message_that_telegram_reads(text):
    one = offer(
        builders.form({"pick": builders.choice([f"x{text}"], description=text)}, context=text), text, text
    )
    assert len(drawn(one)["buttons"]) == 3
    thread = body.whole([parts.Thread((parts.Remark(text, text, "markdown"),))], {})
    assert parse(f"Thread {thread}")["html"].count("<blockquote>") == 1


def test_the_fullest_message_still_fits_in_every_state():
    long = "🎉" * 400
    labels = [f"{number} {long[:8]}" for number in range(40)]
    schema = builders.form({"pick": builders.multi(labels)}, source=long)
    columns = {"name": long, "tool_name": long, "danger": True, "expires_at": timezone.now()}
    spare = 3196 - markup.length(offer(schema, "x", **columns).body)
    one = offer(schema, "x" * (1 + spare), **columns)
    assert (one.kind, offer(schema, "x" * (2 + spare), **columns).kind) == ("multi", "link")
    assert "🚨 Confirm" in drawn(one, picks=list(range(40)), is_armed=True)["buttons"]
    closing = {"status": "ACCEPTED", "content": {"pick": labels}, "comment": long, "closed_by": long}
    vars(one.question).update(closing, responded_by_id=1, closed_at=timezone.now())
    closed = drawn(Offer(one.question))["text"]
    assert "Answered" in closed and "x" * spare in closed
