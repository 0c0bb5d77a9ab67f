"""Turn what was typed and ticked into typed JSON. Validity is left to `validate`."""

from datetime import UTC, tzinfo
from typing import Any

from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Invalid, Problem
from elicit_app.schema import scalars, summary, validate
from elicit_app.schema.controls import Posted, table_row, text_of
from elicit_app.schema.fields import BLANK, Field, Option, Path, dotted

_EMPTY_WHEN_BLANK: dict[str, type] = {"multi": list, "list": list, "rows": list, "map": dict}


def read_answer(schema: JSONObject, form: Field, posted: Posted, zone: tzinfo | None = UTC) -> JSONObject:
    """The valid content that these controls hold. Raises `Invalid` with every problem at once."""
    reader = _Reader(zone)
    content = reader.read(form, posted, ())
    problems = reader.problems
    if content is not BLANK:
        unread = {problem.field for problem in problems}
        problems += [
            problem
            for problem in validate.problems(schema, form, content)
            if not any(_overlap(problem.field, field) for field in unread)
        ]
    if problems:
        raise Invalid(problems)
    return dict(content)


def _overlap(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


def _refuse_mistaken(field: Field, picked: Option, value: Any) -> None:
    """What is typed under one option must not read as another that means something else."""
    taken = summary.chosen(field, value) if picked.field and value is not BLANK else None
    if taken and taken is not picked and ("action" in taken.hints or isinstance(value, dict)):
        raise scalars.Unreadable(f"The agent would take this for “{taken.label}”. Pick that, or change this.")


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _Reader:
    def __init__(self, zone: tzinfo | None) -> None:
        self.zone = zone
        self.problems: list[Problem] = []

    def report(self, path: Path, message: str) -> Any:
        self.problems.append(Problem(dotted(path) or "content", message))
        return BLANK

    def read(self, field: Field, posted: Posted, path: Path) -> Any:
        known = len(self.problems)
        try:
            value = self.value(field, posted, path)
        except scalars.Unreadable as error:
            return self.report(path, str(error))
        except Invalid as error:
            return self.report(path, error.problems[0].message)
        if value is not BLANK or len(self.problems) > known:
            return value
        shows_default = field.initial is not BLANK and (field.required or bool(field.initial))
        if field.kind in _EMPTY_WHEN_BLANK and (field.needs_input or shows_default):
            # Clearing a default must not bring it back by leaving the key out.
            return _EMPTY_WHEN_BLANK[field.kind]()
        if field.nullable and (field.required or field.initial not in (BLANK, "", [], {})):
            return None
        return self.report(path, validate.REQUIRED) if field.required else BLANK

    def value(self, field: Field, posted: Posted, path: Path) -> Any:
        texts = posted.get(field.name, ())
        text = texts[0] if texts else ""
        match field.kind:
            case "const":
                return field.schema.get("const") if field.required or "const" in field.schema else BLANK
            case "boolean":
                return bool(text)
            case "choice":
                picks = self.picks(field, posted, path)
                if len(picks) > 1:
                    raise scalars.Unreadable("Choose only one.")
                return picks[0] if picks else BLANK
            case "multi":
                return self.picks(field, posted, path) or BLANK
            case "ranking":
                return (
                    self.picks(field, posted, path)[: int(field.schema.get("maxItems", len(field.options)))]
                    or BLANK
                )
            case "list":
                return self.entries(field, list(texts), path) or BLANK
            case "rows" | "map":
                return self.table(field, text, path) or BLANK
            case "group":
                return BLANK if field.switched and not text else self.group(field, posted, path)
            case "json":
                return jsontext.loads(text) if text.strip() else BLANK
        return self.scalar(field, text)

    def scalar(self, field: Field, text: str) -> Any:
        is_time = field.kind == "text" and field.format in ("date-time", "time")
        is_untouched = text and _lines(text) == _lines(text_of(field))
        # pydantic writes a default time without the offset that its own schema demands.
        if is_untouched and (not is_time or validate.accepts({"format": field.format}, text)):
            return field.initial
        if not text.strip():
            return BLANK
        jsontext.check(text)
        if field.kind == "number":
            return scalars.number(text, whole=field.schema.get("type") == "integer")
        if is_time:
            return self.time(field, text.strip())
        return text.strip() if field.format else _lines(text)

    def time(self, field: Field, text: str) -> str:
        if self.zone is None:
            raise scalars.Unreadable(
                "The server does not know your browser's time zone, so it cannot read this."
            )
        if field.format == "time":
            return scalars.time_of_day(text, self.zone)
        instant = scalars.instant(text, self.zone, text_of(field))
        # zod's pattern allows no offset but Z.
        return (
            instant
            if validate.accepts(field.schema, instant) or "pattern" not in field.schema
            else scalars.in_utc(instant)
        )

    def picks(self, field: Field, posted: Posted, path: Path) -> list[Any]:
        offered = {str(option.index): option for option in field.options}
        chosen = [index for index in dict.fromkeys(posted.get(field.name, ())) if index]
        if not offered.keys() >= set(chosen):
            raise scalars.Unreadable("Choose from the options shown.")
        options = [offered[index] for index in chosen]
        untouched = {option.index for option in options} == {o.index for o in field.options if o.picked}
        values = [self.option(option, posted, path) for option in options]
        for option, value in zip(options, values, strict=True):
            _refuse_mistaken(field, option, value)
        if field.kind == "multi" and untouched and field.initial is not BLANK:
            kept = [value for value in field.initial if any(jsontext.same(value, one) for one in values)]
            if len(kept) == len(values):
                return kept
        return [value for value in values if value is not BLANK]

    def option(self, option: Option, posted: Posted, path: Path) -> Any:
        return self.read(option.field, posted, path) if option.field else option.value

    def entries(self, field: Field, texts: list[str], path: Path) -> list[Any]:
        assert field.item
        if field.item.format == "email":
            texts = [address for text in texts for address in scalars.addresses(text)]
        values: list[Any] = []
        for text in filter(str.strip, texts):
            row = field.children[len(values)] if len(values) < len(field.children) else field.item
            values.append(self.read(row, {row.name: [text]}, (*path, len(values))))
        return [value for value in values if value is not BLANK]

    def table(self, field: Field, text: str, path: Path) -> Any:
        assert field.item
        data = jsontext.loads(text or "[]")
        if not isinstance(data, list):
            raise scalars.Unreadable("The rows could not be read. Reload the page.")
        rows = []
        for index, cells in enumerate(data):
            row = field.children[index] if index < len(field.children) else field.item
            rows.append(self.read(row, table_row(row, cells), (*path, index)))
        if field.kind == "rows":
            return rows
        entries = {row["key"]: row["value"] for row in rows if len(row) == 2}
        if len(entries) < sum(len(row) == 2 for row in rows):
            raise scalars.Unreadable("Two entries have the same name.")
        return entries

    def group(self, field: Field, posted: Posted, path: Path) -> Any:
        known = len(self.problems)
        content: JSONObject = {}
        for child in field.children:
            if child.shown_by and str(child.shown_by[1]) not in posted.get(child.shown_by[0], ()):
                continue
            value = self.read(child, posted, path if child.merges else (*path, child.key))
            if value is BLANK:
                continue
            if not child.merges:
                content[child.key] = value
            elif not isinstance(value, dict) or any(other.key in value for other in field.children[:-1]):
                self.report(path, "Other entries need names of their own, each with a value.")
            else:
                content |= value
        only_missing = all(problem.message == validate.REQUIRED for problem in self.problems[known:])
        if not content and only_missing and not (field.needs_input or field.switched):
            del self.problems[known:]
            return BLANK
        return content
