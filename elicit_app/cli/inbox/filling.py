"""Fill in a form field by field, holding what a browser would post, so that the same decoder reads it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from elicit_app.cards.card import Card
from elicit_app.cards.parts import Input
from elicit_app.cli import output
from elicit_app.cli.inbox import cards
from elicit_app.cli.inbox.prompts import Back, Entry, Picks, Prompt
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import ElicitError, Invalid
from elicit_app.schema import short_replies
from elicit_app.schema.controls import untouched
from elicit_app.schema.decode import read_answer
from elicit_app.schema.fields import Field, Option

_ASKABLE = ("text", "number", "boolean", "const", "choice", "multi", "ranking", "list", "group")


class ShortReply(Exception):
    """A word such as `y` or `n` settled the whole question."""

    def __init__(self, reply: short_replies.Reply) -> None:
        self.reply = reply


def fits_a_terminal(form: Field) -> bool:
    return all(field.kind in _ASKABLE for field in form.walk())


class Filler:
    def __init__(
        self, schema: JSONObject, card: Card, ask: Callable[[Prompt], str], *, message: str, is_script: bool
    ) -> None:
        self.schema = schema
        self.form = card.form
        self._ask = ask
        self._message = message
        self._is_script = is_script
        self.two_step = card.two_step
        self._described = {one.control.name: one for one in _all_inputs(card.inputs)}
        self.posted = untouched(card.form)
        # The names of the fields that the person has filled in.
        self.asked: set[str] = set()
        self._is_inside_option = False

    def ask(self, prompt: Prompt) -> str:
        # An answer of several fields is shown again before it is sent.
        runs_on = prompt.takes_typeahead or len(self.asked) > 1
        return self._ask(prompt._replace(can_go_back=self._is_inside_option, takes_typeahead=runs_on))

    def _title(self, field: Field, *notes: str) -> str:
        return cards.title(self._described[field.name], *notes)

    def content(self) -> JSONObject:
        """Ask for every field, then again for those at fault, until the answer is valid."""
        fields = everything = _in_turn(self.form) if self.form.kind == "group" else [self.form]
        while True:
            for field in fields:
                self._fill(field)
            try:
                return read_answer(self.schema, self.form, self.posted, _local_zone())
            except Invalid as error:
                if not self.form.inputs and self.form.kind == "group":
                    raise
                output.out(f"! {output.explain(error)}")
                named = [f"{problem.field}." for problem in error.problems]
                faulty = [
                    one for one in everything if any(name.startswith(f"{one.dotted}.") for name in named)
                ]
                is_askable = faulty and not any(one.shown_by or one.kind == "const" for one in faulty)
                fields = faulty if is_askable else everything

    def _fill(self, field: Field) -> None:
        if field.shown_by and str(field.shown_by[1]) not in self.posted[field.shown_by[0]]:
            return
        held = self.posted.get(field.name, [])
        if field.kind != "const" and (field.kind != "group" or field.switched):
            self.asked.add(field.name)
        match field.kind:
            case "const":
                output.out(self._title(field))
            case "boolean":
                self.posted[field.name] = self._tick(field, self._title(field), bool(held))
            case "group":
                self._group(field, held)
            case "list":
                self.posted[field.name] = self._list(field, held)
            case "choice" | "multi" | "ranking":
                self._choose(field)
            case _:
                self.posted[field.name] = [self.ask(Prompt(self._title(field), default=held[0]))]

    def _choose(self, field: Field) -> None:
        """Pick, then fill in what the picks open. Going back from there offers the list again."""
        asked, was_inside = set(self.asked), self._is_inside_option
        while True:
            picks = self._pick(field, self.posted.get(field.name, []))
            self.posted[field.name] = [str(option.index) for option in picks]
            self._is_inside_option = True
            try:
                for option in picks:
                    if option.field:
                        self._fill(option.field)
                return
            except Back:
                self.asked = set(asked)
            finally:
                self._is_inside_option = was_inside

    def _group(self, field: Field, held: list[str]) -> None:
        if field.switched:
            self.posted[field.name] = self._tick(field, self._title(field, "include it?"), bool(held))
            if not self.posted[field.name]:
                return
        else:
            output.out(self._title(field))
        for child in _in_turn(field):
            self._fill(child)

    def _tick(self, field: Field, title: str, ticked: bool) -> list[str]:
        prompt = Prompt(title, [Entry("Yes"), Entry("No")], default="1" if ticked else "2")
        while True:
            word = self.ask(prompt).strip().lower()
            if word in ("1", "y", "yes"):
                return ["on"]
            # A person's no may be meant for the whole question. A script's is written for this prompt.
            is_no = word in ("n", "no") and (self._is_script or not self._is_ambiguous(field, word))
            if word == "2" or is_no:
                return []
            self._refuse(field, word, "Reply y or n.")

    def _list(self, field: Field, held: list[str]) -> list[str]:
        """Each row that it holds is offered for editing, then more are taken until a blank one."""
        output.out(self._title(field, "one on each line; a blank line ends it"))
        rows = [self.ask(Prompt(f"{number}.", default=text)) for number, text in enumerate(held, 1)]
        while (text := self.ask(Prompt(f"{len(rows) + 1}.", takes_typeahead=True))).strip():
            rows += text.split("\n")
        return list(filter(str.strip, rows))

    def _pick(self, field: Field, held: list[str]) -> list[Option]:
        is_ranking = field.kind == "ranking"
        numbered = not field.is_numeric
        places = {str(option.index): place for place, option in enumerate(field.options)}
        entries = list(map(cards.entry, self._described[field.name].choices))
        how, example = {"multi": ("any", "1,3"), "ranking": ("best first", "2,1")}.get(field.kind, ("", ""))
        prompt = Prompt(
            self._title(field, how and (f"{how}, such as {example}" if numbered else f"{how}, with commas")),
            entries,
            default=Picks.of(entries, [] if is_ranking else [places[one] for one in held], numbered=numbered),
            many=field.kind != "choice",
            ordered=is_ranking,
            optional=not field.needs_input,
            numbered=numbered,
        )
        how_many = "numbers" if prompt.many else "one number"
        advice = f"{how_many} from 1 to {len(entries)}" if numbered else "an option as it is written"
        while (picks := self._read_picks(field, reply := self.ask(prompt))) is None:
            self._refuse(field, reply.strip(), f"Reply with {advice}.")
        return picks + [option for option in field.options if is_ranking and option not in picks]

    def _read_picks(self, field: Field, reply: str) -> list[Option] | None:
        picks = _named(field, reply)
        if not picks or isinstance(reply, Picks) or (self._is_script and picks[0].label == reply.strip()):
            return picks
        # A label such as "Go" is a short reply as well, which may mean another option.
        return None if self._is_ambiguous(field, reply) else picks

    def _is_ambiguous(self, field: Field, reply: str) -> bool:
        return isinstance(self._read_short(field, reply), short_replies.Ambiguous)

    def _refuse(self, field: Field, reply: str, reason: str) -> None:
        """Say why a reply is no pick, unless it is a short reply to the whole question."""
        match self._read_short(field, reply):
            case short_replies.Reply() as short:
                raise ShortReply(short)
            case short_replies.Ambiguous() as error if self._is_script:
                # To ask again would take the next line, which is meant for something else.
                raise ElicitError(f"{error.message} That question is still waiting.")
            case short_replies.Ambiguous() as error:
                how = " Reply 1 for Yes or 2 for No." if field.kind == "boolean" else ""
                reason = f"{error.message}{how} /decline refuses the question."
            case Invalid() as error:
                reason = error.message
        output.out(f"! {output.one_line(reason)}")

    def _read_short(self, field: Field, reply: str) -> short_replies.Reply | Invalid | None:
        """What it is as a short reply, or why it cannot be used."""
        try:
            short_replies.by_number(field, reply.strip())
            if field is not short_replies.subject(self.form):
                return None
            return short_replies.read(
                self.schema, self.form, reply, two_step=self.two_step, message=self._message
            )
        except Invalid as error:
            return error


def _all_inputs(inputs: Iterable[Input]) -> Iterator[Input]:
    for described in inputs:
        yield described
        yield from _all_inputs(described.inputs)
        for choice in described.choices:
            yield from _all_inputs(choice.opens)


def _in_turn(group: Field) -> list[Field]:
    """The schema's order, except that a note comes right after the choice that reveals it."""
    return [
        one
        for child in group.children
        if not child.shown_by
        for one in (child, *(note for option in child.options for note in option.follow_ups))
    ]


def _named(field: Field, reply: str) -> list[Option] | None:
    """The options that a reply names, by number or by label."""
    if isinstance(reply, Picks) and reply.places:
        return [field.options[place] for place in reply.places]
    if not (reply := reply.strip()):
        return None if field.kind == "choice" and field.needs_input else []
    try:
        if numbered := short_replies.by_number(field, reply):
            return numbered
    except Invalid:
        return None
    places: dict[str, list[int]] = {}
    for place, option in enumerate(field.options):
        places.setdefault(option.label.strip().casefold(), []).append(place)
    is_one = field.kind == "choice" or reply.casefold() in places
    found = [places.get(name.strip().casefold(), []) for name in ([reply] if is_one else reply.split(","))]
    if any(len(alike) != 1 for alike in found):
        return None
    return [field.options[place] for place in dict.fromkeys(alike[0] for alike in found)]


def _local_zone() -> tzinfo:
    """With its rules where the system has them: a later date may have another offset than today."""
    with suppress(OSError, ValueError, KeyError):
        if name := os.environ.get("TZ"):
            return ZoneInfo(name.removeprefix(":"))
        with open("/etc/localtime", "rb") as file:
            return ZoneInfo.from_file(file)
    return datetime.now().astimezone().tzinfo or UTC
