"""`upload` and `fetch`, and what the other commands need to speak of a file or to answer with one."""

import mimetypes
import os
from argparse import ArgumentParser, Namespace
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any, NamedTuple

from elicit_app.cli import arguments, output
from elicit_app.cli.arguments import Command
from elicit_app.client import Client, Elicitation, File
from elicit_app.client.connection import id_of
from elicit_app.client.transfers import Source
from elicit_app.protocol import JSONObject, Limits
from elicit_app.protocol.errors import Invalid
from elicit_app.protocol.files import is_file_id
from elicit_app.schema import files, references

_DEEPEST_FIELD = 5


def upload(parser: ArgumentParser) -> Command:
    parser.add_argument("path")
    parser.add_argument("--name", help="what people see it as (default: its own name)")
    arguments.add_chat(parser)
    arguments.add_json(parser, "print its whole record, not only its id")

    def run(args: Namespace) -> int:
        file = arguments.reader().upload(args.path, name=args.name, chat_id=args.chat_id)
        return output.made(file, whole=args.json)

    return run


def fetch(parser: ArgumentParser) -> Command:
    add = parser.add_argument
    add("id", help="a file's, or a question's for the files of its answer")
    add("--to", default=".", metavar="PATH", help="a folder, or one file's new path (default: here)")
    add("--force", action="store_true", help="replace a file that is there")

    def run(args: Namespace) -> int:
        if args.to == "-":
            parser.error("--to takes a path, and nothing is written to stdout. For a file named -, write ./-")
        is_question = args.id.strip().startswith("elicit_")
        if not (is_question or is_file_id(args.id) or files.embedded(args.id)):
            raise Invalid.field("id", f"{args.id!r:.100} is not a file's id or a question's.")
        client = arguments.reader()
        wanted = client.get(args.id)._answer_files() if is_question else [args.id]
        if not wanted:
            raise Invalid.field("id", "The answer to that question holds no file.")
        if len(wanted) > 1 and args.force:
            parser.error("--force is for one file, since two of an answer's may have the same name")
        to = args.to if len(wanted) == 1 else os.path.join(args.to, "")
        for file in wanted:
            output.value(str(client.download(file, to, overwrite=args.force)))
        return 0

    return run


def in_words(file: File) -> str:
    return output.one_line(output.verbatim(files.in_words(file.name, file.media_type, file.size)))


class _FileField(NamedTuple):
    keys: tuple[str, ...]
    schema: JSONObject
    is_list: bool


def answer_with(client: Client, question: Elicitation, content: JSONObject, given: list[str]) -> None:
    """Puts each `[FIELD=]PATH` into `content`. Nothing is uploaded unless all can be read."""
    fields = _file_fields(question.schema or {})
    paths: dict[str, list[str]] = {}
    for text in given:
        name, path = _field_and_path(text, list(fields))
        Source.of(path)
        paths.setdefault(name, []).append(path)
        if len(paths[name]) > 1 and not fields[name].is_list:
            raise Invalid.field(name, "This field takes one file.")
    holders = {name: _holder(content, fields[name].keys) for name in paths}
    for name, listed in paths.items():
        field = fields[name]
        values = [id_of(value_for(client, question.chat_id, field.schema, path)) for path in listed]
        holders[name][field.keys[-1]] = values if field.is_list else values[0]


def _holder(content: JSONObject, keys: tuple[str, ...]) -> JSONObject:
    """The object that the last key belongs in. It is made if it is missing."""
    holder: Any = content
    for key in keys[:-1]:
        holder = holder.setdefault(key, {}) if isinstance(holder, dict) else None
    if not isinstance(holder, dict) or keys[-1] in holder:
        raise Invalid.field(".".join(keys), "Both --content and --file answer this field.")
    return holder


def value_for(client: Client, chat_id: str, schema: JSONObject, path: str) -> File | str:
    """What a file field with this schema takes for the file: its upload, or else a data URL."""
    source = Source.of(path)
    # By its name, as a browser's picker goes. One with an unknown ending may be anything.
    media_type, packing = mimetypes.guess_type(source.name)
    # For `rows.csv.gz` the guess is of what is inside.
    media_type, wanted = None if packing else media_type, files.media_types(schema)
    if media_type and wanted and not any(fnmatchcase(media_type, one) for one in wanted):
        raise Invalid.field(
            "file", f"{source.name} is {media_type}, and this field takes {' or '.join(wanted)}."
        )
    if schema["format"] == files.FILE_ID:
        return client.upload(path, chat_id=chat_id)
    return _data_url(source, media_type or "application/octet-stream", schema)


def _data_url(source: Source, media_type: str, schema: JSONObject) -> str:
    most = files.most_embedded(schema)
    with source.opened() as file:
        if (size := source.size_of(file)) > most:
            over = f"{source.name} is {files.size_in_words(size)}, and this field holds at most"
            raise Invalid.field("file", f"{over} {files.size_in_words(most)}. {files.INSTEAD}")
        content = b"".join(source.pieces(file, size))
    name = source.name.encode(errors="replace").decode()
    named, bare = files.spellings(files.Embedded(name, media_type, content))
    return bare if "pattern" in schema or len(named) > schema.get("maxLength", len(named)) else named


def _field_and_path(text: str, names: list[str]) -> tuple[str, str]:
    if not names:
        advice = "For one in a list's rows, put the id from `upload` in --content."
        raise Invalid.field("file", f"That question has no file field that --file reaches. {advice}")
    if name := next((name for name in names if text.startswith(f"{name}=")), None):
        return name, text.removeprefix(f"{name}=")
    listed = f"The file fields are: {', '.join(names)}."
    if len(names) > 1:
        raise Invalid.field("file", f"Name the field, as FIELD=PATH. {listed}")
    if "=" in text and not os.path.lexists(os.path.expanduser(text)):
        raise Invalid.field("file", f"{text} is no file, and does not start with a field's name. {listed}")
    return names[0], text


def _file_fields(root: JSONObject) -> dict[str, _FileField]:
    """By their dotted names. Read from the schema itself, since the light client compiles no form."""

    def with_items(part: JSONObject) -> list[Any]:
        return [*references.in_place(part), part.get("items")]

    found: dict[str, _FileField] = {}
    places: list[tuple[tuple[str, ...], Any]] = [((), root)]
    # The list grows as it is read, and quickly under a schema that refers to itself.
    for keys, schema in islice(places, Limits.schema_nodes):
        parts = list(references.reached(root, with_items, start=schema))
        if keys and (one := next((part for part in parts if part.get("format") in files.FORMATS), None)):
            found.setdefault(".".join(keys), _FileField(keys, one, any("items" in part for part in parts)))
        elif len(keys) < _DEEPEST_FIELD:
            for part in references.reached(root, references.in_place, start=schema):
                inner = references.as_dict(part.get("properties"))
                places += [((*keys, key), inner[key]) for key in inner]
    return found
