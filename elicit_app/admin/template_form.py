"""The template editor's form. A save that changes nothing stores exactly what was there."""

from typing import Any

from django import forms
from django.conf import settings
from django_jsonform.widgets import JSONFormWidget

from elicit_app.admin import template_rows
from elicit_app.admin.editing import ScreenForm
from elicit_app.core import templates
from elicit_app.core.question import Question
from elicit_app.models import Template
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Invalid

_SLOT_COLUMNS = {
    "name": {"type": "string", "title": "Slot"},
    "example": {"type": "string", "title": "Example"},
}


class LinesField(forms.CharField):
    """A browser sends every line end as CRLF, which is no change."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n").replace("\r", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class JSONField(LinesField):
    """Django's own would take a repeated key, NaN or NUL, and call `{}` missing."""

    def clean(self, value: Any) -> Any:
        if not (text := super().clean(value)):
            return None
        try:
            return jsontext.loads(text, nesting=settings.ELICIT_LIMITS.nesting)
        except Invalid as error:
            raise forms.ValidationError([problem.message for problem in error.problems]) from None


class RowsWidget(JSONFormWidget):
    # The stock template has an inline style, which the content security policy refuses.
    template_name = "admin/elicit/template/rows.html"


class RowsField(JSONField):
    """A list of flat objects, drawn by django-jsonform. `None` if the request left it out."""

    def __init__(self, columns: JSONObject, **options: Any) -> None:
        schema = {"type": "array", "items": {"type": "object", "properties": columns}}
        super().__init__(widget=RowsWidget(schema), required=False, **options)
        self.blank = {name: False if one["type"] == "boolean" else "" for name, one in columns.items()}

    def clean(self, value: Any) -> list[JSONObject] | None:
        rows = super().clean(value)
        if rows is None:
            return None
        if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
            rows = [{name: row.get(name) or blank for name, blank in self.blank.items()} for row in rows]
            if all(type(row[name]) is type(blank) for row in rows for name, blank in self.blank.items()):
                return rows
        raise forms.ValidationError(f"Must be a list of rows with {', '.join(self.blank)}.")

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return self.clean(data) not in (None, self.clean(initial))
        except forms.ValidationError:
            return True


class TemplateForm(ScreenForm):
    message = LinesField(
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="The question, in Markdown. An attune form has its own title instead.",
    )
    rows = RowsField(template_rows.COLUMNS, label="Fields", help_text="Changes here are applied to the JSON.")
    form = JSONField(
        label="JSON",
        widget=forms.Textarea({"rows": 14, "spellcheck": "false"}),
        help_text="The whole form. Paste a schema here, or set what the rows cannot.",
    )
    examples = RowsField(
        _SLOT_COLUMNS,
        label="Slots",
        help_text="Write {name} in the message or the form, and list it here with an example.",
    )

    class Meta:
        model = Template
        fields = ("name", "format", "message", "danger", "examples", "rows", "form")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = self.instance
        self.question: Question | None = None
        examples = [{"name": name, "example": stored.example_slots.get(name, "")} for name in stored.slots]
        self.initial = dict(self.initial) | {
            "form": jsontext.dumps(
                stored.form if stored.pk else {"type": "object", "properties": {}}, indent=2
            ),
            "rows": jsontext.dumps(template_rows.rows_of(stored.form)),
            "examples": jsontext.dumps(examples),
        }

    def merged(self, name: str, seen: Any, typed: Any, stored: Any) -> str | None:
        if name != "rows":
            return None
        try:
            versions = [self.fields[name].clean(one) for one in (seen, typed, stored)]
        except forms.ValidationError:
            return None
        return jsontext.dumps(template_rows.merge(*versions))

    def clean_message(self) -> str:
        return self.cleaned_data["message"] if "message" in self.changed_data else self.instance.message

    def clean_form(self) -> JSONObject:
        if not isinstance(self.cleaned_data["form"], dict):
            raise forms.ValidationError("Must be a JSON object.")
        return self.cleaned_data["form"]

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        if self.errors.keys() - {"name"}:
            return
        try:
            if data["rows"] is not None:
                data["form"] = template_rows.apply(data["form"], self._rows_as_shown(), data["rows"])
            if data["examples"] is not None:
                self._take_slots(data["examples"])
            draft = Template(slots=self.instance.slots, example_slots=self.instance.example_slots)
            draft.format, draft.message, draft.form = data["format"], data["message"], data["form"]
            draft.danger = data["danger"]
            self.question = templates.check(draft)
        except Invalid as error:
            self._show(error)

    def _rows_as_shown(self) -> list[JSONObject]:
        """The page of a template that was deleted meanwhile has only its own JSON to go by."""
        was_deleted = self.row_id is None and any(row["was"] for row in self.cleaned_data["rows"])
        return template_rows.rows_of(self.cleaned_data["form"] if was_deleted else self.instance.form)

    def _take_slots(self, rows: list[JSONObject]) -> None:
        self.instance.slots = [row["name"].strip() for row in rows]
        examples = {row["name"].strip(): row["example"] for row in rows}
        if len(examples) < len(set(map(jsontext.dumps, rows))):
            raise Invalid.field("slots", "A slot is listed twice, with different examples.")
        # Equal dictionaries may differ in order.
        if examples != self.instance.example_slots:
            self.instance.example_slots = examples

    def _show(self, error: Invalid) -> None:
        beside = {"slots": "examples", "example_slots": "examples", "message": "message", "rows": "rows"}
        for field, message in error.problems:
            head, _, rest = field.partition(".")
            where = rest if head in (*beside, "schema", "form") else field
            self.add_error(beside.get(head, "form"), f"{where}: {message}" if where else message)
