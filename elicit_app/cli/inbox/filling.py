"""Fill in a form field by field, holding what a browser would post, so that the same decoder reads it."""

from collections.abc import Callable

from elicit_app.cards.card import Card
from elicit_app.cards.inputs import Inputs
from elicit_app.cli import output
from elicit_app.cli.inbox import cards
from elicit_app.cli.inbox.habits import local_habits
from elicit_app.cli.inbox.picking import Picker
from elicit_app.cli.inbox.prompts import Back, Entry, Picks, Prompt
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import ElicitError, Invalid
from elicit_app.schema import controls, short_replies
from elicit_app.schema.decode import read_answer
from elicit_app.schema.fields import Field, Option
from elicit_app.schema.reading import Reading

_ASKABLE = (
    "text", "number", "boolean", "const", "choice", "multi", "ranking",
    "list", "tuple", "group", "file", "files",
)  # fmt: skip


class ShortReply(Exception):
    """A word such as `y` or `n` settled the whole question."""

    def __init__(self, reply: short_replies.Reply) -> None:
        self.reply = reply


def fits_a_terminal(form: Field) -> bool:
    return all(field.kind in _ASKABLE for field in form.walk())


class Filler:
    def __init__(
        self,
        schema: JSONObject,
        card: Card,
        ask: Callable[[Prompt], str],
        picker: Picker,
        *,
        message: str,
        is_script: bool,
    ) -> None:
        self.schema = schema
        self.form = card.form
        self._ask = ask
        self.picker = picker
        self._message = message
        self._is_script = is_script
        self.two_step = card.two_step
        self._describe = Inputs("plain").of_field
        self._habits = local_habits()
        # Under conditions a default can change, so only what the person entered is held.
        self.posted = {} if card.form.is_live else controls.untouched(card.form)
        # The names of the fields that the person has filled in.
        self.asked: set[str] = set()
        self._is_inside_option = False

    def ask(self, prompt: Prompt) -> str:
        # An answer of several fields is shown again before it is sent.
        runs_on = prompt.takes_typeahead or len(self.asked) > 1
        return self._ask(prompt._replace(can_go_back=self._is_inside_option, takes_typeahead=runs_on))

    def _title(self, field: Field, *notes: str) -> str:
        return cards.title(self._describe(field), *notes)

    def content(self) -> JSONObject:
        """Ask for every field that applies, then again for those at fault, until the answer is valid."""
        settled: set[str] = set()
        while True:
            if self.form.kind == "group":
                self._fill_group(self.form, settled)
            else:
                self._fill(self.form)
            try:
                return read_answer(self.schema, self.form, self.posted, self._habits)
            except Invalid as error:
                if self.form.asks_nothing:
                    raise
                output.out(f"! {output.explain(error)}")
                settled = self._faultless(error)

    def _faultless(self, error: Invalid) -> set[str]:
        """The names of the top-level fields that need not be asked again."""
        fields = self._fields_of(self.form)
        named = [f"{problem.field}." for problem in error.problems]
        faulty = [one for one in fields if any(name.startswith(f"{one.dotted}.") for name in named)]
        if not faulty or any(one.shown_by or one.kind == "const" or one.merges for one in faulty):
            return set()
        return {one.name for one in fields} - {one.name for one in faulty}

    def _fields_of(self, group: Field) -> list[Field]:
        if not group.conditions:
            return group.children
        return Reading(group, self.posted, self._habits).fields_of(group)

    def _fill_group(self, group: Field, settled: set[str]) -> None:
        """Each answer may change which fields are left."""
        while True:
            fields = self._fields_of(group)
            field = next((one for one in _in_turn(fields) if self._is_open(one, settled)), None)
            if field is None:
                return
            settled.add(field.name)
            if not field.shown_by or str(field.shown_by[1]) in self.posted[field.shown_by[0]]:
                self._fill(field)

    def _is_open(self, field: Field, settled: set[str]) -> bool:
        """A later answer can take away an option that was picked, and it is then asked again."""
        offered = {str(option.index) for option in field.options}
        has_lost_a_pick = bool(offered) and not offered.issuperset(self.posted.get(field.name, ()))
        return field.name not in settled or (has_lost_a_pick and not field.shown_by)

    def _held(self, field: Field) -> list[str]:
        return self.posted[field.name] if field.name in self.posted else controls.held(field)

    def _fill(self, field: Field) -> None:
        held = self._held(field)
        if field.kind != "const" and (field.kind not in ("group", "tuple") or field.switched):
            self.asked.add(field.name)
        match field.kind:
            case "const":
                output.out(self._title(field))
            case "boolean":
                self.posted[field.name] = self._tick(field, self._title(field), bool(held))
            case "group" | "tuple":
                self._group(field, held)
            case "list":
                self.posted[field.name] = self._list(field, held)
            case "choice" | "multi" | "ranking":
                self._choose(field)
            case "file" | "files":
                self.posted[field.name] = self.picker.pick(
                    self._describe(field), held, can_go_back=self._is_inside_option
                )
            case _:
                self.posted[field.name] = [self._type(field, self._title(field), held[0])]

    def _type(self, field: Field, title: str, held: str, *, takes_typeahead: bool = False) -> str:
        if field.kind == "number" and held == controls.text_of(field):
            held = held.replace(".", self._habits.decimal_mark)
        return self.ask(
            Prompt(title, default=held, is_secret=field.is_secret, takes_typeahead=takes_typeahead)
        )

    def _choose(self, field: Field) -> None:
        """Pick, then fill in what the picks open. Going back from there offers the list again."""
        asked, was_inside = set(self.asked), self._is_inside_option
        while True:
            picks = self._pick(field, self._held(field))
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
        self._fill_group(field, set())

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
        assert field.item
        rows = [self._type(field.item, f"{number}.", text) for number, text in enumerate(held, 1)]
        while (text := self._type(field.item, f"{len(rows) + 1}.", "", takes_typeahead=True)).strip():
            rows += text.split("\n")
        return list(filter(str.strip, rows))

    def _pick(self, field: Field, held: list[str]) -> list[Option]:
        is_ranking = field.kind == "ranking"
        numbered = not field.is_numeric
        places = {str(option.index): place for place, option in enumerate(field.options)}
        kept = [places[one] for one in held if one in places]
        entries = list(map(cards.entry, self._describe(field).choices))
        how, example = {"multi": ("any", "1,3"), "ranking": ("best first", "2,1")}.get(field.kind, ("", ""))
        prompt = Prompt(
            self._title(field, how and (f"{how}, such as {example}" if numbered else f"{how}, with commas")),
            entries,
            default=Picks.of(entries, [] if is_ranking else kept, numbered=numbered),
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


def _in_turn(fields: list[Field]) -> list[Field]:
    """The schema's order, except that a note comes right after the choice that reveals it."""
    return [
        one
        for child in fields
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
