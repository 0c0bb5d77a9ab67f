"""A compiled form, and its `x-elicit` keys, as parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from elicit_app.cards.attached import FieldFiles
from elicit_app.cards.parts import Badge, Choice, Code, Input, Item, Items, Note, Part, Prose
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.schema import summary
from elicit_app.schema.fields import Field, Option
from elicit_app.schema.hints import ON_OPTIONS, all_hints
from elicit_app.schema.inline import POINTER, RECURSIVE, TYPE_NAME
from elicit_app.schema.modern import rewritten
from elicit_app.schema.options import humanize
from elicit_app.schema.reading import starting_fields
from elicit_app.schema.secrets import shown_schema
from elicit_app.schema.typed import patterns

_ACTIONS = {"end_turn": "Ends the turn", "new_session": "Starts a new session"}
_DORMANT = "only with some answers"
_STORED = "Hidden on screen, but stored with your answer. The agent gets it, and staff can read it."
_TOO_LARGE = "This form is too large to draw. Read what it must look like and answer in JSON, or decline it."
# zod bounds every integer by what JavaScript can hold.
_NO_REAL_BOUND = 2**53 - 1


def evidence(hints: JSONObject) -> Iterator[Part]:
    """The keys that read the same on a form, a field and an option."""
    if "command" in hints:
        yield Code(hints["command"], "command")
    if hints.get("diff"):
        yield Code(hints["diff"], "diff")
    if hints.get("progress"):
        yield _items("Progress", hints["progress"], "status", "note")
    if hints.get("consequences"):
        yield _items("Consequences", hints["consequences"], "severity", "effect")
    if hints.get("rationale"):
        yield Note(hints["rationale"], "Why:")
    if hints.get("tradeoff"):
        yield Note(hints["tradeoff"], "Tradeoff:")
    if hints.get("endorsed_by"):
        yield Note(", ".join(hints["endorsed_by"]), "Backed by")
    if hints.get("preview"):
        yield Code(hints["preview"], "preview")


def _items(title: str, listed: list[JSONObject], grade: str, ungraded: str) -> Items:
    items = [
        Item(humanize(one.get(grade) or ungraded), one["label"], one.get("detail", "")) for one in listed
    ]
    return Items(title, tuple(items))


class Inputs:
    """Describes the fields of one question. `chosen` are the options that its stored answer picked."""

    def __init__(
        self, text_format: str, chosen: Sequence[tuple[Field, Option]] = (), files: FieldFiles | None = None
    ) -> None:
        self._files = files or FieldFiles()
        self.text_format = text_format
        self._chosen = {(field.name, option.index) for field, option in chosen}
        self._placed: set[Part] = set()

    def of_form(self, form: Field) -> tuple[Input, ...]:
        return self._inner(form) if form.kind == "group" else (self.of_field(form),)

    def of_field(self, field: Field) -> Input:
        has_own_rows = field.item and field.new_row and not field.is_table
        rows = tuple(map(self.of_field, (field.item, *field.children))) if field.item and has_own_rows else ()
        files = self._files.defaults(field)
        return Input(
            control=field,
            label=field.label,
            badges=tuple(Badge(text) for text in (field.hints.get("tag"), _fixed_value(field)) if text),
            marks=tuple(_marks(field)),
            parts=tuple(self._about(field)),
            default=", ".join(file.in_words for file in files) or _default(field),
            choices=tuple(self._choice(field, option) for option in field.options),
            inputs=_columns(rows[0]) if rows else self._inner(field.item or field),
            rows=rows,
            files=files,
        )

    def unplaced(self, form: Field) -> tuple[Part, ...]:
        """After `of_form`: evidence from corners of the schema that no field draws, such as a `then`."""
        found = []
        for inner, is_root in all_hints(form.schema, is_root=True):
            if not is_root:
                found += self._in_words({key: inner[key] for key in inner.keys() - ON_OPTIONS})
        return tuple(dict.fromkeys(part for part in found if part not in self._placed))

    def _place(self, given: JSONObject) -> list[Part]:
        parts = self._in_words(given)
        self._placed.update(parts)
        return parts

    def _in_words(self, given: JSONObject) -> list[Part]:
        context = [Prose(given["context"], self.text_format, "context")] if given.get("context") else []
        return [*context, *evidence(given)]

    def _inner(self, group: Field) -> tuple[Input, ...]:
        if group.kind not in ("group", "tuple"):
            return ()
        fields = starting_fields(group)
        shown = [self.of_field(child) for child in fields if not child.shown_by]
        possible = group.conditions.possible if group.conditions else []
        in_force = {child.key: child.schema for child in fields}
        dormant = [self.of_field(child) for child in possible if child.schema != in_force.get(child.key)]
        return (*shown, *(replace(one, is_dormant=True, marks=(_DORMANT, *one.marks)) for one in dormant))

    def _about(self, field: Field) -> Iterator[Part]:
        if field.description:
            yield Note(field.description)
        # The top level's keys are the question's own.
        if field.path:
            yield from self._place(field.hints)
        if field.is_table or field.kind in ("list", "files"):
            assert field.item
            yield from self._about(field.item)
        elif field.kind in ("multi", "ranking"):
            items = field.schema["items"]
            yield from [Note(items["description"])] if items.get("description") else []
            yield from self._place(items.get("x-elicit", {}))
        if field.kind == "ranking":
            yield Note(_how_to_rank(field))
        if field.uncompiled:
            yield Note(_TOO_LARGE)
        if field.kind == "json":
            yield Code(_expected_shape(field), "shape", "What it must look like")
        if field.kind == "text":
            yield from _how_to_spell(field)
        if field.is_secret and field.kind in ("text", "number", "json"):
            yield Note(_STORED)

    def _choice(self, field: Field, option: Option) -> Choice:
        parts: list[Part] = [Note(option.description)] if option.description else []
        parts += evidence(option.hints) if option.hints else ()
        action = option.hints.get("action", "")
        if action == "new_session":
            parts.append(Code(option.hints["prefill"], "prefill", "This will be sent as your next message:"))
        return Choice(
            index=option.index,
            label=option.label,
            badges=tuple(_badges(field, option)),
            parts=tuple(parts),
            is_default=option.picked,
            is_chosen=(field.name, option.index) in self._chosen,
            action=action,
            detail=self.of_field(option.field) if option.field else None,
            follow_ups=tuple(map(self.of_field, option.follow_ups)),
        )


def _columns(row: Input) -> tuple[Input, ...]:
    return row.inputs if row.control.kind == "group" and not row.parts else (row,)


def _fixed_value(field: Field) -> str:
    if field.read_only:
        return summary.describe(field, field.initial) if "const" in field.schema else "Not set"
    return summary.describe(field, field.schema["const"]) if "const" in field.schema else ""


def _badges(field: Field, option: Option) -> Iterator[Badge]:
    if option.is_position:
        yield Badge("Your approach")
    if option.recommended:
        yield Badge(_advice(field, option), is_advice=True)
    if action := option.hints.get("action"):
        yield Badge(_ACTIONS[action])


def _advice(field: Field, option: Option) -> str:
    if "position" in field.hints and not option.is_position:
        return "The agent’s alternative"
    return "Suggested" if field.hints.get("widget") == "buttons" else "Recommended"


def _marks(field: Field) -> Iterator[str]:
    if not field.needs_input and field.kind not in ("boolean", "const"):
        yield "optional"
    if field.read_only:
        yield "read-only"
    elif limits := _limits(field):
        yield limits
    if field.kind == "json":
        yield "JSON"


def _limits(field: Field) -> str:
    """Those that a person would want to know before typing."""
    is_list = field.kind in ("multi", "list", "rows", "files")
    keys = ("minItems", "maxItems") if is_list else ("minimum", "maximum")
    low, high = (_real_bound(field.schema.get(key)) for key in keys)
    verb = "Choose " if field.kind == "multi" else ""
    if low is not None and high is not None:
        return f"{verb}{low}" if low == high else f"{verb}{low} to {high}"
    if low is not None:
        return f"{verb}{low} or more"
    if high is not None:
        return f"{verb}{high} or fewer" if is_list else f"{high} or less"
    return "Choose any" if verb else ""


def _real_bound(bound: object) -> float | None:
    """In a part that an old draft ignores, it can be anything."""
    return bound if isinstance(bound, int | float) and abs(bound) < _NO_REAL_BOUND else None


def _default(field: Field) -> str:
    is_said_elsewhere = field.options or field.kind in ("group", "tuple", "const")
    return summary.describe(field, field.initial) if field.has_default and not is_said_elsewhere else ""


def _how_to_rank(field: Field) -> str:
    sentences = ["Best first."]
    if (kept := field.schema.get("maxItems", len(field.options))) < len(field.options):
        sentences.append(f"Only the top {kept} are sent.")
    if "recommended" in field.hints:
        sentences.append("The starting order is the agent’s suggestion.")
    return " ".join(sentences)


def _how_to_spell(field: Field) -> Iterator[Part]:
    """A refusal says a simple pattern in words. Any other has to be read as it is."""
    pattern = field.schema.get("pattern")
    if isinstance(pattern, str) and pattern and not field.format and not patterns.in_words(pattern):
        yield Code(pattern, "shape", "The pattern that it must match")


def _expected_shape(field: Field) -> str:
    if field.schema.get(RECURSIVE):
        return "The same shape as the part of the form that holds this field."
    if field.uncompiled:
        return jsontext.pretty(shown_schema(field.uncompiled))
    shape = jsontext.pretty(rewritten(shown_schema(field.schema), _as_asked))
    return shape.replace(f'"{RECURSIVE}": true', '"$ref": "(the same shape again)"')


def _as_asked(schema: JSONObject) -> JSONObject:
    return {key: value for key, value in schema.items() if key not in (POINTER, TYPE_NAME)}
