"""File fields: which values they take, which stored files an answer names, and how a file is put in words."""

import base64

import pytest

from elicit_app.schema import answers, files, short_replies, validate
from elicit_app.schema.compile import compile_form
from elicit_app.schema.controls import untouched
from elicit_app.schema.decode import read_answer
from elicit_app.schema.fields import BLANK
from elicit_app.schema.summary import summarize
from tests.support.world import form

EMBEDDED = {"type": "string", "format": "data-url"}
STORED = {"type": "string", "format": "file-id"}
HELLO = "data:text/plain;name=h%C3%A9%2C1.txt;base64,aGVsbG8="


def many(field, **more):
    return {"type": "array", "items": field, **more}


def problems(field, value, required=("x",)):
    schema = form(required, x=field)
    return [tuple(one) for one in validate.problems(schema, compile_form(schema), {"x": value})]


@pytest.mark.parametrize(
    "url",
    [
        HELLO,
        "data:,hello",
        "data:;base64,aGVsbG8",
        "DATA:Text/Plain;charset=utf-8;name=my notes.txt;BASE64,aGVs\r\nbG8%3D",
        "data:text/plain,%68ello",
    ],
)
def test_a_data_url_is_taken_however_a_program_spells_it(url):
    assert problems(EMBEDDED, url) == []
    assert files.embedded(url)[1:] == ("text/plain", b"hello")


@pytest.mark.parametrize(
    "text", ["hello", "data:image/png;base64", "data:;base64,a", "data:;base64,a*bc", ""]
)
def test_other_text_is_refused_at_its_place(text):
    assert [field for field, _ in problems(EMBEDDED, text)] == ["x"]
    assert [field for field, _ in problems(many(form(["y"], y=EMBEDDED)), [{"y": text}])] == ["x.0.y"]
    assert [field for field, _ in problems(many(STORED), ["file_1", text])] == ["x.1"]


def test_an_optional_field_may_be_sent_empty():
    assert problems(EMBEDDED, "", required=()) == []


@pytest.mark.parametrize(
    ("field", "default"),
    [
        (EMBEDDED, HELLO),
        (EMBEDDED, "logo.png"),
        (EMBEDDED, ""),
        (many(EMBEDDED), [HELLO, "logo.png", HELLO]),
        (many(STORED), []),
        ({"anyOf": [STORED, {"type": "null"}]}, None),
        (many(form(["y"], y=STORED)), [{"y": "file_1"}, {"y": "none yet"}]),
    ],
)
def test_an_untouched_default_is_sent_exactly_even_if_it_is_no_file(field, default):
    schema = form(["x"], x={**field, "default": default})
    compiled = compile_form(schema)
    assert all(one.misfit is BLANK for one in compiled.walk())
    assert read_answer(schema, compiled, untouched(compiled)) == {"x": default}


def test_stored_files_are_found_wherever_the_form_has_them():
    either = {"anyOf": [{"type": "string"}, STORED]}
    schema = {
        **form(
            one=STORED,
            rows=many(form(logs=many(STORED))),
            named={"type": "object", "additionalProperties": STORED},
            picked=either,
            typed=either,
            text={"type": "string"},
        ),
        "if": {"required": ["one"]},
        "then": {"properties": {"more": STORED}},
    }
    content = {
        "one": "file_1",
        "rows": [{"logs": ["file_2", "file_1"]}],
        "named": {"a": "file_3"},
        "picked": "file_4",
        "typed": "no file",
        "text": "file_5",
        "more": "file_6",
    }
    assert validate.problems(schema, compile_form(schema), content) == []
    assert answers.file_ids(compile_form(schema), content) == [
        (("one",), "file_1"),
        (("rows", 0, "logs", 0), "file_2"),
        (("rows", 0, "logs", 1), "file_1"),
        (("named", "a"), "file_3"),
        (("picked",), "file_4"),
        (("more",), "file_6"),
    ]


def test_the_largest_file_is_judged_and_described_without_its_data():
    size = files.most_embedded(EMBEDDED)
    url = "data:image/png;name=a.png;base64," + base64.b64encode(bytes(size)).decode()
    schema = form(["x"], x={"anyOf": [EMBEDDED, {"type": "integer"}]}, few=many(EMBEDDED))
    compiled = compile_form(schema)
    assert validate.problems(schema, compiled, {"x": url}) == []
    words = "a.png (image/png, 760.6 KiB)"
    assert [line.text for line in summarize(compiled, {"x": url, "few": [HELLO]})] == [
        words,
        "hé,1.txt (text/plain, 5 bytes)",
    ]
    assert answers.masked(compiled, {"x": url}) == {"x": f"(a data URL: {words})"}


@pytest.mark.parametrize("reply", ["y", "1", HELLO])
def test_a_short_reply_never_fills_one(reply):
    schema = form(["go"], go={"type": "boolean"}, log=STORED)
    assert short_replies.read(schema, compile_form(schema), reply, two_step=False) is None
