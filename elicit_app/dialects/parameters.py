"""Read a tool's parameters, gathering every problem under that tool's own names."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from elicit_app.protocol import JSONObject, Limits, jsontext
from elicit_app.protocol.errors import MOST_PROBLEMS, Invalid, Problem

_TEN_YEARS = 10 * 365 * 86400
_LONGEST_NAME = 100


def quoted(values: Iterable[Any], most: int = 20) -> str:
    """Values as a message lists them."""
    shown = [
        text if len(text := jsontext.dumps(value)) <= 80 else text[:79] + "…"
        for value in islice(values, most + 1)
    ]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def unused_label(wanted: str, labels: Iterable[str]) -> str:
    """A label for an option that we add, which the asker may have used too."""
    taken = {" ".join(label.split()) for label in labels}
    while wanted in taken:
        wanted += "…"
    return wanted


class Reading(list[Problem]):
    """The problems of one call. Reading stops once it has met too many of them, or too many entries."""

    _entries = 0

    def append(self, problem: Problem) -> None:
        super().append(problem)
        if len(self) > MOST_PROBLEMS:
            raise Invalid(self)

    def take(self, where: str, entries: int) -> None:
        self._entries += entries
        if self._entries > Limits.schema_nodes:
            reason = f"With this, the call is over the limit of {Limits.schema_nodes} entries in its lists."
            raise Invalid([*self, Problem(where, reason)])


class Parameters:
    """One JSON object. A parameter that is absent, null or wrong reads as empty, so that reading goes on.

    Models often send a list, an object, a number or a flag as JSON text. Those are decoded.
    """

    def __init__(self, given: Any, where: str = "", problems: Reading | None = None) -> None:
        self.where = where
        self.problems = Reading() if problems is None else problems
        self._faulty: set[str] = set()
        given = _decoded(given)
        self.is_object = isinstance(given, dict)
        if not self.is_object:
            self.problems.append(Problem(where or "body", "Must be a JSON object."))
        pairs = given.items() if self.is_object else ()
        self.given: JSONObject = {name: value for name, value in pairs if value is not None}

    def __contains__(self, name: str) -> bool:
        return name in self.given

    def spelling(self, *names: str) -> str:
        """Whichever of a parameter's names was used."""
        return next((name for name in names if name in self), names[0])

    def report(self, name: str, message: str) -> None:
        if self.is_object:
            self._faulty.add(name.partition("[")[0])
            self.problems.append(Problem(self._path(name), message))

    def is_sound(self, name: str) -> bool:
        """Whether further checks of this parameter would say something new."""
        return name not in self._faulty

    def finish(self) -> None:
        if self.problems:
            raise Invalid(self.problems)

    def refuse_unknown(self, known: Collection[str]) -> None:
        for name in self.given:
            if name not in known:
                self.report(name, f"Unknown key. The keys here are: {', '.join(known)}.")

    def text(self, name: str, *, needed: str = "") -> str:
        """With `needed`, which says what to send, it may not be blank."""
        value = self.given.get(name, "")
        if not isinstance(value, str):
            self.report(name, "Must be a string.")
            return ""
        if needed and not value.strip():
            self.report(name, f"Required: {needed}.")
        return value

    def word(self, name: str, words: Collection[str], default: str | None = None) -> str:
        """One of `words`, in any letter case. Required, unless there is a `default`."""
        value = self.given.get(name, default)
        if isinstance(value, str) and (value == default or (value := value.strip().lower()) in words):
            return value
        start = "Required" if value is None else f"{quoted([self.given[name]])} is not known"
        self.report(name, f"{start}. Use one of: {', '.join(words)}.")
        return ""

    def flag(self, name: str, default: bool = False) -> bool:
        if isinstance(value := _decoded(self.given.get(name, default)), bool):
            return value
        self.report(name, "Must be true or false.")
        return default

    def number(self, name: str) -> float | None:
        if name not in self or is_number(_decoded(self.given[name])):
            return _decoded(self.given.get(name))
        self.report(name, "Must be a number.")
        return None

    def count(self, name: str) -> int | None:
        value = self.number(name)
        if value is not None and (value < 1 or value % 1):
            self.report(name, "Must be a whole number, 1 or more.")
            return None
        return None if value is None else int(value)

    def timeout(self, name: str, *, per_second: int = 1) -> float | None:
        """In seconds. Absent or 0 means no deadline."""
        value = self.number(name) or 0
        if not 0 <= value <= _TEN_YEARS * per_second:
            unit = "seconds" if per_second == 1 else "milliseconds"
            self.report(name, f"Give {unit}, up to ten years. Leave it out to wait without a deadline.")
            return None
        return value / per_second or None

    def items(self, name: str) -> list[Any]:
        if isinstance(value := _decoded(self.given.get(name, [])), list):
            self.problems.take(self._path(name), len(value))
            return value
        self.report(name, "Must be a JSON array.")
        return []

    def mapping(self, name: str) -> JSONObject:
        if isinstance(value := _decoded(self.given.get(name, {})), dict):
            return value
        self.report(name, "Must be a JSON object.")
        return {}

    def keyed(self, name: str) -> "Parameters":
        """An object whose keys the asker chose."""
        found = self.mapping(name)
        self.problems.take(self._path(name), len(found))
        return Parameters(found, self._path(name), self.problems)

    def labels(self, name: str) -> list[str]:
        """A list of strings that a person can tell apart."""
        found = []
        for index, label in enumerate(self.items(name)):
            if isinstance(label, str) and label.strip():
                found.append(label)
            else:
                self.report(f"{name}[{index}]", "Must be a string that is not blank.")
        self.distinct(name, found)
        return found

    def objects(self, name: str, *, bare: str = "") -> list["Parameters"]:
        """A list of objects. With `bare`, a plain string stands for an object with only that key."""
        return [
            Parameters(
                {bare: item} if bare and isinstance(item, str) else item,
                self._path(f"{name}[{index}]"),
                self.problems,
            )
            for index, item in enumerate(self.items(name))
        ]

    def distinct(self, name: str, values: Iterable[str], what: str = "label") -> None:
        # A page collapses white space, so labels that differ only in that look alike.
        seen = Counter(" ".join(value.split()) if what == "label" else value for value in values)
        for value, times in seen.items():
            if value and times > 1:
                self.report(name, f"{times} entries have the {what} {quoted([value])}. Give each its own.")

    def _path(self, name: str) -> str:
        name = name[:_LONGEST_NAME]
        return f"{self.where}.{name}" if self.where else name


def _decoded(value: Any) -> Any:
    try:
        return jsontext.loads(value) if isinstance(value, str) else value
    except Invalid:
        return value
