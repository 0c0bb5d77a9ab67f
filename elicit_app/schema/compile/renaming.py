"""A new row is the blank row under other names. To copy that is much quicker than to compile it again."""

import copy
from dataclasses import replace

from elicit_app.schema import work
from elicit_app.schema.fields import Conditions, Field, Option


class Renamer:
    """Copies fields whose names begin with `old`, so that they begin with `new`."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new
        # Each original is kept beside its copy, so that its id is not used again.
        self._copies: dict[int, tuple[Field, Field]] = {}

    def field(self, original: Field) -> Field:
        if id(original) not in self._copies:
            self._copies[id(original)] = self._copy(original), original
        return self._copies[id(original)][0]

    def _copy(self, original: Field) -> Field:
        work.spend(15 + len(original.options) * 0.1)
        field = copy.copy(original)
        field.name = self._name(original.name)
        field.children = self._fields(original.children)
        field.item = original.item and self.field(original.item)
        field.read_only = original.read_only and self.field(original.read_only)
        field.conditions = original.conditions and self._conditions(original.conditions)
        if original.shown_by:
            field.shown_by = (self._name(original.shown_by[0]), original.shown_by[1])
        if new_row := original.new_row:
            field.new_row = lambda id: self.field(new_row(id))
        if any(option.field or option.follow_ups for option in original.options):
            # `replace` leaves behind what was cached of the old options.
            return replace(field, options=list(map(self._option, original.options)))
        return field

    def _fields(self, originals: list[Field]) -> list[Field]:
        return list(map(self.field, originals))

    def _name(self, name: str) -> str:
        return self._new + name.removeprefix(self._old)

    def _option(self, option: Option) -> Option:
        work.spend(6)
        opened = option.field and self.field(option.field)
        return replace(option, field=opened, follow_ups=self._fields(option.follow_ups))

    def _conditions(self, original: Conditions) -> Conditions:
        return Conditions(
            lambda content: self._fields(original.fields_for(content)),
            lambda: self._fields(original.possible),
            original.keys,
            original.tested,
            original.rounds,
        )
