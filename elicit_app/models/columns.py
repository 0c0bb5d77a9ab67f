"""Column types and defaults that several tables use."""

import json
import secrets
import time
from typing import TYPE_CHECKING, Any

from django.db import models
from django.utils.deconstruct import deconstructible

from elicit_app.protocol import jsontext


@deconstructible
class NewId:
    """Makes opaque ids that sort by creation time, which keeps indexes compact and paging simple."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    def __call__(self) -> str:
        return f"{self.prefix}_{time.time_ns() // 1000:013x}{secrets.randbits(44):011x}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NewId) and other.prefix == self.prefix


def id_column(prefix: str) -> "models.CharField[str, str]":
    return models.CharField(primary_key=True, max_length=40, default=NewId(prefix), editable=False)


class JSONText(models.Field):
    """JSON stored as text. PostgreSQL's `jsonb` would reorder a form's fields and rewrite its numbers."""

    if TYPE_CHECKING:
        # Null is one more JSON value, not a type of its own.
        def __get__(self, instance: Any, owner: Any) -> Any: ...

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return None if value is None else json.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else jsontext.dumps(value)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)


def person_or_agent(name: str) -> models.CheckConstraint:
    only_person = models.Q(user__isnull=False, agent__isnull=True)
    only_agent = models.Q(user__isnull=True, agent__isnull=False)
    return models.CheckConstraint(
        name=name, condition=only_person | only_agent, violation_error_message="Choose a person or an agent."
    )
