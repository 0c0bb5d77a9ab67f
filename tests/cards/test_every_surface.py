"""Every kind of card goes through every surface, which shows all of it or else cannot accept it."""

import dataclasses
from datetime import timedelta

import pytest
from django.utils import timezone

from elicit_app import dialects
from elicit_app.chat.cards import CardView, Viewer
from elicit_app.cli.inbox import cards as terminal
from elicit_app.core import answering, inbox, payloads
from elicit_app.dialects import attune
from elicit_app.integrations.email import letter
from elicit_app.integrations.telegram import drawing
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.mcp import widget
from elicit_app.models import Elicitation, Profile
from elicit_app.protocol import builders
from tests.admin.pages import address
from tests.cards.kinds import CALLS, KINDS, marked, marks_in
from tests.dialects.attune_forms import FIELDS, definition, field
from tests.integrations.telegram import bot_api
from tests.support.calls import shell, tool
from tests.support.html import parse, words
from tests.support.team import signed_in
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.runs_once

PLACEHOLDER, THREAD = "Above zq9001x", "Below zq9002x"


def stored(question):
    return Elicitation.objects.get(pk=question.id)


def page_card(team, question):
    """Its visible text, and what new rows and answers bring. The raw schema does not count."""
    view = CardView(stored(question), Viewer(team.answerer))
    card = parse(view.render()).article
    for details in card.select("details details"):
        if details.summary.text == "Schema":
            details.decompose()
    # What the boxes of its editor would hold is not what the card shows.
    for editor in card.select("template.editor-source"):
        editor.decompose()
    rows = [parse(row.decode_contents()).get_text(" ") for row in card.select("template")]
    tables = [table["data-schema"] for table in card.select(".table")]
    return " ".join([card.get_text(" "), *rows, *tables, *after_each_pick(team, view)])


def after_each_pick(team, view):
    for choice in view.card.form.children if view.card.form.conditions else ():
        for option in choice.options:
            reply = signed_in(team.person).post(
                f"/questions/{view.card.id}/fields", {choice.name: option.index}
            )
            yield from (parse(group["html"]).get_text(" ") for group in reply.json()["groups"])


def telegram_message(question):
    return bot_api.parse(**drawing.card(Offer(question), TelegramMessage(), "ada"))


@pytest.fixture(params=KINDS)
def body(request):
    return marked(KINDS[request.param])


@pytest.fixture
def question(team, body):
    asked = team.ask(**body)
    team.edit(asked.placeholder, PLACEHOLDER)
    team.write(asked, THREAD)
    return stored(asked)


def test_every_surface_that_can_accept_shows_the_whole_card(team, root, body, question):
    drawn = {"pending card": page_card(team, question)}
    Profile.objects.update_or_create(user=team.person, defaults={"keyboard_mode": True})
    drawn["card in keyboard mode"] = page_card(team, question)
    drawn["admin, pending"] = words(root.get(address(question)).text, "#question")
    drawn["terminal"] = terminal.card(payloads.card(question), with_inputs=True)
    team.respond(question, "decline")
    drawn["closed card"] = page_card(team, question)
    drawn["admin, closed"] = words(root.get(address(question)).text, "#question")

    whole = marks_in([body, PLACEHOLDER, THREAD])
    assert [(surface, mark) for surface, shown in drawn.items() for mark in whole - marks_in(shown)] == []


def test_telegram_shows_the_whole_card_or_has_no_buttons(body, question):
    message = telegram_message(question)
    if message["buttons"]:
        assert marks_in([body, PLACEHOLDER, THREAD]) - marks_in(message["text"]) == set()
    assert message["text"].endswith(question.get_absolute_url())


@pytest.mark.parametrize(
    "kind", ["choice", "text", "decision", "command", "all evidence", "multi with tradeoffs", *CALLS]
)
def test_telegram_does_have_buttons_for_a_simple_card(team, kind):
    assert "Decline" in telegram_message(team.ask(**marked(KINDS[kind])))["buttons"]


def test_a_notice_gives_the_gist_and_only_the_link(team, question):
    card = payloads.card(question)
    mail = letter.compose([card], total=1, to="ada@example.com", delivery_id="delivery_1")
    assert f"> {card.gist}\n" in mail.body and f"Answer it: {card.link}\n" in mail.body
    assert ("may not be reversible" in mail.body) == card.danger
    assert inbox.snapshot(team.answerer)["newest"]["gist"] == card.gist


@pytest.mark.parametrize("kind", FIELDS)
def test_the_widget_shows_all_that_the_pending_card_does(team, kind):
    given = {**definition(field(kind, help_text="Some help")), "description": "More"}
    question = team.ask(**dialects.question("attune", {"form": given, "message": "Background"}))
    pending = parse(CardView(question, Viewer(team.answerer)).render()).article
    for only_in_a_chat in pending.select("header, footer, .actions, .comment, .later, .ask-back, .hearing"):
        only_in_a_chat.decompose()
    drawn = words(widget.render(attune.form_from_dict(given), "Background", "abcdef"), "main")
    assert set(pending.get_text(" ").split()) - set(drawn.split()) == set()


def test_a_card_cannot_be_changed(team):
    card = payloads.card(team.ask("Which?", builders.form({"pick": builders.choice(["a", "b"])})))
    for frozen in (card, *card.parts, *card.inputs[0].choices):
        with pytest.raises(dataclasses.FrozenInstanceError):
            frozen.label = "Changed"


@pytest.mark.parametrize("surface", ["page", "admin", "terminal"])
def test_what_an_option_does_and_a_default_are_said_in_words(team, root, surface):
    pick = builders.choice([builders.option("a"), builders.end_turn("b")], recommended="a", default="b")
    question = team.ask("Which?", builders.form({"pick": pick}, compact=True))
    shown = {
        "page": lambda: page_card(team, question),
        "admin": lambda: words(root.get(address(question)).text, "#question"),
        "terminal": lambda: terminal.card(payloads.card(question), with_inputs=True),
    }[surface]()
    assert [said for said in ("recommended", "ends the turn", "default") if said not in shown.lower()] == []


def test_the_admin_keeps_plain_context_plain_and_lists_defaults(team, root):
    fields = {"hosts": {"type": "array", "items": {"type": "string"}, "default": ["db1", "db2"]}}
    question = team.ask("Go?", builders.form(fields, context="**as typed**"), text_format="plain")
    shown = words(root.get(address(question)).text, "#question")
    assert "**as typed**" in shown and "Default: db1, db2" in shown


def test_someone_who_cannot_answer_still_reads_the_form(team):
    team.colleague("bob")
    question = team.ask(
        "Which?", builders.form({"pick": builders.choice(["Oslo", "Lima"])}), assignees=["bob"]
    )
    html = CardView(question, Viewer(team.answerer)).render()
    assert "Lima" in words(html, "article") and not parse(html).select("form.answer")


@pytest.mark.parametrize(
    ("fields", "gist"),
    [
        ({"schema": builders.command("rm -rf ~/.ssh")}, "rm -rf ~/.ssh — Clean up"),
        ({"schema": builders.command("ls" + " " * 900 + "\nrm \u202ex")}, "ls ⏎ rm ⟦U+202E⟧x — Clean up"),
        ({"schema": builders.command("x" * 900)}, "x" * 399 + "…"),
        ({"schema": {"allOf": [builders.command("reboot")]}}, "reboot — Clean up"),
        ({"url": "https://example.com/a"}, "https://example.com/a — Clean up"),
        ({"schema": CONFIRMATION}, "Clean up"),
        ({"call": shell("git status")}, "git status — Clean up"),
        ({"call": tool("Read", {"file_path": "/srv/a"})}, "Read: /srv/a — Clean up"),
    ],
)
def test_a_gist_leads_with_what_would_happen(team, root, fields, gist):
    question = team.ask("Clean\nup", **fields)
    assert payloads.card(question).gist == payloads.gist(question) == gist
    assert gist[:50] in words(root.get("/admin/elicit/elicitation/").text, "#result_list")
    assert gist[:50] in words(root.get("/admin/").text, "body")
    answering.snooze(question, timezone.now() + timedelta(hours=1), by=team.answerer)
    assert gist[:50] in words(signed_in(team.person).get("/inbox/snoozed").text, ".listing")


@pytest.mark.parametrize(
    ("message", "gist"),
    [
        ("Ship **v2** to **`prod`**, on **3** hosts?", "Ship v2 to `prod`, on 3 hosts?"),
        ("## **Release**\nShip it?", "Release: Ship it?"),
        ("# Ship it?\r\n\r\nAll tests pass.", "Ship it? All tests pass."),
        ("# Ship it", "Ship it"),
        ("Delete **/*.log and src/**/tmp/**?", None),
        ("Is 2**3**2 right, or `a **b** c`?", None),
        ("Do ~~not~~ open [the docs](https://example.com/x) for #4", None),
        ("Open https://example.com/?q=**a** as x-**k9**-q, or **a `b** c`", None),
        ("**Run**:\n\n    echo **done** > out", "Run: echo **done** > out"),
        ("Run\n```\n# wipe\nrm **a**", "Run ``` # wipe rm **a**"),
    ],
)
def test_a_gist_drops_only_the_marks_that_add_weight(team, message, gist):
    question = team.ask(message)
    assert payloads.card(question).gist == payloads.gist(question) == (gist or message)
    assert payloads.gist(team.ask(message, text_format="plain")) == " ".join(message.split())


def test_evidence_is_drawn_once(team):
    question = team.ask(**marked(KINDS["evidence on a field"]))
    assert page_card(team, question).count("A restart") == 1
