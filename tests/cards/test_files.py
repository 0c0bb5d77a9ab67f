"""Files on every surface, and what a page's pickers may post, without a browser."""

import asyncio
import base64
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from elicit_app.chat.cards import CardView, Viewer
from elicit_app.core import answer_text, messages, payloads, uploads
from elicit_app.http import detours
from elicit_app.integrations.email import letter
from elicit_app.integrations.telegram import drawing
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.models import Elicitation
from elicit_app.schema.compile import compile_form
from elicit_app.storage import blobs, content
from tests.admin.pages import address
from tests.integrations.telegram import bot_api
from tests.support.calls import shell
from tests.support.files import png
from tests.support.html import parse
from tests.support.team import Team, signed_in
from tests.support.world import CONFIRMATION, form

STORED = {"type": "string", "format": "file-id"}
EMBEDDED = {"type": "string", "format": "data-url"}
NAME = '<img src=x onerror="a()"> *b*.txt'


def store(team, data=b"Hello", name="a.txt"):
    upload = uploads.Upload(team.chat.id, name, content.of(io.BytesIO(data)), team.answerer, None)
    reserved = uploads.reserve(upload)
    blobs.write(reserved.id, io.BytesIO(data))
    return uploads.confirm(upload, reserved).id


def data_url(media_type, data):
    return f"data:{media_type};name=a.png;base64,{base64.b64encode(data).decode()}"


def fresh(question):
    return Elicitation.objects.get(pk=question.id)


def drawn(team, question, **where):
    return parse(CardView(fresh(question), Viewer(team.answerer), **where).render())


def respond(team, question, posted):
    """As the gateway does, which runs a view again after its detour."""
    url = f"/questions/{question.id}/respond"
    post = partial(signed_in(team.person).post, url, posted, headers={"accept": "application/json"})
    reply = post()
    if hasattr(reply, "detour"):
        with ThreadPoolExecutor() as apart:
            outcome = apart.submit(asyncio.run, detours.outcome(reply.detour)).result()
        return post(**{detours.OUTCOME: outcome})
    return reply


def confirm(team, question, *picked):
    """Each of `picked` is the entries of the next field. Gives the content, or the problems."""
    fields = zip(compile_form(question.schema).children, picked, strict=False)
    posted = {"action": "accept", "shape": "", **{field.name: json.dumps(one) for field, one in fields}}
    reply = respond(team, question, posted)
    return fresh(question).content if reply.status_code == 200 else reply.json()["error"]["message"]


@pytest.mark.parametrize("place", ["question", "thread"])
def test_a_name_stays_text_and_a_messenger_names_the_file_and_cannot_accept(team, root, place):
    ids = [store(team, b"<script>a()</script>", NAME)]
    question = team.ask(schema=CONFIRMATION, attachments=ids if place == "question" else [])
    if place == "thread":
        messages.post(team.chat.id, "", by=team.asker, about=question, attachments=ids)
    message = bot_api.parse(**drawing.card(Offer(fresh(question)), TelegramMessage(), "ada"))
    assert NAME in message["text"] and message["buttons"] == {}
    pages = [drawn(team, question), parse(root.get(address(question)).text)]
    team.respond(fresh(question), content={})
    for page in (*pages, drawn(team, question)):
        [shown] = page.select(".attachment")
        assert (shown.select_one(".file-name").text, shown.pre.text) == (NAME, "<script>a()</script>")
        assert not shown.select("img, script")


def test_a_mail_and_a_row_of_the_inbox_say_that_there_is_a_file(team):
    question = team.ask("", call=shell("ls"), attachments=[store(team)])
    assert (
        "Attached: a.txt"
        in letter.compose([payloads.card(question)], total=1, to="a@b.c", delivery_id="1").body
    )
    row = drawn(team, question, in_inbox=True).article
    assert row.select_one(".not-shown").text == "Not shown: a file" and row.has_attr("data-partial")


def test_no_page_or_summary_holds_the_data_of_a_data_url(team, root):
    first, second = (data_url("image/png", png(size, size)) for size in (200, 300))
    question = team.ask(schema=form(logo={**EMBEDDED, "default": first}))
    pages = [str(drawn(team, question))]
    team.respond(question, content={"logo": second})
    pages += [str(drawn(team, question)), answer_text.in_words(fresh(question))]
    pages += [root.get(url).text for url in (address(question), "/admin/elicit/elicitation/")]
    assert all("a.png" in page and "base64" not in page for page in pages)


@pytest.mark.parametrize(
    ("data", "served"),
    [
        (png(), ("image/png", "inline")),
        (b"<html><script>a()</script>", ("application/octet-stream", "attachment")),
    ],
    ids=["a raster", "a page"],
)
def test_a_data_url_is_served_as_what_it_is_and_not_as_what_it_claims(team, data, served):
    question = team.respond(
        team.ask(schema=form(logo=EMBEDDED)), content={"logo": data_url("image/png", data)}
    )
    reply = signed_in(team.person).get(drawn(team, question).img["src"])
    assert (reply["Content-Type"], reply["Content-Disposition"].split(";")[0]) == served
    assert reply.content == data and "sandbox" in reply["Content-Security-Policy"]


def test_a_secret_file_is_neither_named_nor_offered(team):
    secret = {**EMBEDDED, "writeOnly": True, "default": data_url("image/png", png())}
    question = team.ask(schema=form(key=secret, other={**STORED, "writeOnly": True}))
    pending = str(drawn(team, question))
    answer = confirm(team, question, [{"default": 0}], [{"id": store(team, name="a.png")}])
    assert answer["key"] == secret["default"]
    for page in (pending, str(drawn(team, question))):
        assert "a.png" not in page and "/files/" not in page


def test_what_a_picker_cannot_have_meant_is_refused_by_its_cause(team):
    question = team.ask(schema=form(one=STORED, small={**EMBEDDED, "maxLength": 104}, a=EMBEDDED, b=EMBEDDED))
    own, half = {"id": store(team)}, {"id": store(team, bytes(500_000))}
    elsewhere = {"id": store(Team(agent="other")), "name": "b.txt"}
    for picked, cause in [
        ([[{"name": "b.txt"}]], "“b.txt” is not uploaded"),
        ([[elsewhere]], "“b.txt” is no longer on the server"),
        ([[own, own]], "only one file"),
        ([[{"default": 0}]], "could not be read"),
        ([["file"]], "could not be read"),
        ([[], [own]], "“a.txt” is over the limit of 3 bytes"),
        ([[], [], [half], [half]], "Together, the files in this form are over the limit"),
    ]:
        assert cause in confirm(team, question, *picked)


def test_picked_files_take_one_query_and_are_read_on_the_threads_for_files(team, monkeypatch):
    question = team.ask(schema=form(notes={"type": "array", "items": EMBEDDED}))
    picked = [{"id": store(team, name=f"{n}.txt")} for n in range(5)]
    read, readers = blobs.read, set()
    monkeypatch.setattr(
        blobs, "read", lambda *file: readers.add(threading.current_thread().name) or read(*file)
    )
    with CaptureQueriesContext(connection) as queries:
        assert len(confirm(team, question, picked)["notes"]) == 5
    assert [name.partition("_")[0] for name in readers] == ["elicit-files"]
    # One before the detour, and one after it.
    assert sum('FROM "elicit_file"' in query["sql"] for query in queries) == 2


@pytest.mark.parametrize("text", ["any words", "file_1", "data:;base64,?", "data:,a%ff", "https://a.b/c.png"])
def test_what_was_typed_when_a_data_url_had_a_text_box_still_opens_and_exports(team, root, text):
    fields = {
        "one": {**EMBEDDED, "default": text},
        "all": {"type": "array", "items": EMBEDDED, "default": [text]},
    }
    question = team.ask(schema=form(**fields))
    assert len(drawn(team, question).select(".file file-picker")) == 2
    answer = {"one": text, "all": [text]}
    assert confirm(team, question, [{"default": 0}], [{"default": 0}]) == answer
    typed = {"one": "typed then", "all": [text, "so"]}
    Elicitation.objects.filter(pk=question.id).update(content=typed, closed_at=timezone.now())
    exports = [root.get(f"/admin/elicit/elicitation/export.{kind}").getvalue() for kind in ("csv", "jsonl")]
    shown = [drawn(team, question).select_one(".summary").text, root.get(address(question)).text]
    assert ["typed then" in one for one in (*shown, *map(bytes.decode, exports))] == [True] * 4


def test_a_name_gives_way_to_a_pattern(team):
    question = team.ask(schema=form(note={**EMBEDDED, "pattern": "^data:text/plain;base64,"}))
    assert confirm(team, question, [{"id": store(team)}]) == {"note": "data:text/plain;base64,SGVsbG8="}


def test_the_largest_data_url_fits_the_budget_of_a_form_with_conditions(team):
    rules = [
        {"if": {"properties": {"n": {"const": n}}, "required": ["n"]}, "then": form(**{f"more{n}": STORED})}
        for n in range(8)
    ]
    schema = {
        **form(["dump"], dump=EMBEDDED, n={"type": "integer"}, tick={"type": "boolean"}),
        "allOf": rules,
    }
    question = team.ask(schema=schema)
    page = drawn(team, question)
    most, group = int(page.select_one(".file file-picker")["data-bytes"]), page.select_one("[data-group]")
    posted = {
        page.select_one(".file [type=hidden]")["name"]: json.dumps([{"id": store(team, bytes(most))}]),
        "shape": f"{group['data-group']} {group['data-shape']}",
    }
    reply = respond(team, question, {"action": "accept", **posted})
    assert reply.status_code == 200, reply.text
    assert drawn(team, question).select_one(".attachment .file-facts").text == "760.6 KiB"


def test_the_composer_never_answers_with_files_and_says_which_has_gone(team):
    question = team.ask(schema=CONFIRMATION)

    def say(*ids):
        sent = {"text": "y", "target": question.id, "attachments": " ".join(ids)}
        return signed_in(team.person).post(
            f"/chats/{team.chat.id}/say", sent, headers={"accept": "application/json"}
        )

    assert "file 2 is no longer on the server" in say(store(team), "file_0").json()["error"]["message"]
    assert (say(store(team)).status_code, fresh(question).status) == (200, "PENDING")
