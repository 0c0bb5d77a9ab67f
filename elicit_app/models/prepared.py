"""Queries that the ORM builds once. Building one costs about ten times as much as running it."""

from collections.abc import Callable
from functools import cache, wraps
from itertools import chain, count, islice
from typing import Any, ParamSpec

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Expression, Field, QuerySet
from django.db.models.expressions import ExpressionList

from elicit_app.models import rows

P = ParamSpec("P")


def prepared(build: Callable[P, QuerySet[Any, Any]]) -> Callable[P, list[Any]]:
    """Run the query that `build` gives, as a list of instances or, after `values_list`, of tuples.

    `build` gets stand-ins for its arguments, which are positional: values, or lists for `__in`. It may
    only pass them to the ORM, and whatever else it reads, such as the time, is read once and for all.
    `select_related` may follow the model's own foreign keys, if they are never null.
    """

    @cache
    def statement(lengths: tuple[int | None, ...]) -> _Statement:
        slots = map(_Slot, count())
        stand_ins = [next(slots) if n is None else ExpressionList(*islice(slots, n)) for n in lengths]
        return _Statement(build(*stand_ins))  # type: ignore[call-arg, arg-type]

    @wraps(build)
    def run(*arguments: Any) -> list[Any]:
        given = [_padded(one) if isinstance(one, list) else one for one in arguments]
        lengths = tuple(len(one) if isinstance(one, list) else None for one in given)
        values = chain.from_iterable(one if isinstance(one, list) else [one] for one in given)
        return [] if 0 in lengths else statement(lengths).run(list(values))

    return run  # type: ignore[return-value]


def _padded(values: list[Any]) -> list[Any]:
    """To a power of two, by repeating the last. Each length takes a statement of its own."""
    return values + values[-1:] * (2 ** (len(values) - 1).bit_length() - len(values))


class _Slot(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class _Statement:
    def __init__(self, found: QuerySet[Any, Any]) -> None:
        compiler: Any = found.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = compiler.as_sql()
        self._conversions = compiler.get_converters([column for column, *_ in compiler.select]).items()
        self._model = found.model
        joined: Any = found.query.select_related or ()
        self._links = [field for field in found.model._meta.concrete_fields if field.name in joined]
        self._gives_instances = found.query.default_cols

    def run(self, values: list[Any]) -> list[Any]:
        parameters = [values[one.position] if isinstance(one, _Slot) else one for one in self._parameters]
        found = rows.every(self._sql, *parameters)
        if self._gives_instances:
            return list(map(self._instance, found))
        return [tuple(rows.converted(row, self._conversions)) for row in found]

    def _instance(self, row: tuple[Any, ...]) -> Any:
        instance, *related = rows.build(row, self._model, *(link.related_model for link in self._links))
        for link, other in zip(self._links, related, strict=True):
            link.set_cached_value(instance, other)
        return instance
