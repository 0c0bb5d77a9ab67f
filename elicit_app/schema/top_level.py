"""Read a schema's own keywords, without the work of expanding its fields."""

from elicit_app.protocol import JSONObject
from elicit_app.schema.references import REFERENCES, as_list, reached


def keywords(schema: JSONObject) -> JSONObject:
    if schema.keys().isdisjoint(("allOf", *REFERENCES)):
        return schema
    parts = list(reached(schema, lambda part: as_list(part.get("allOf"))))
    return {key: value for part in reversed(parts) for key, value in part.items()}


def command(schema: JSONObject | None) -> str | None:
    return keywords(schema or {}).get("x-elicit", {}).get("command")
