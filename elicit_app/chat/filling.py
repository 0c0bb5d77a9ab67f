"""A card's form while it is filled in. The server says which fields apply, and takes no answer to others."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from elicit_app.cards import attached
from elicit_app.cards.inputs import Inputs
from elicit_app.chat import forms
from elicit_app.chat.access import signed_in
from elicit_app.chat.picked_files import PickedFiles
from elicit_app.core import policy, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid
from elicit_app.schema import drawing_costs, work
from elicit_app.schema.compile import compile_form
from elicit_app.schema.decode import answer_of
from elicit_app.schema.fields import Field, shape_of
from elicit_app.schema.reading import Reading


@signed_in("POST")
def fields(request: HttpRequest, person: Caller, id: str) -> HttpResponse:
    """The groups whose fields the page must draw again, outermost first. It stores nothing."""
    question = queries.elicitation(person, id)
    policy.require_answerer(question, person)
    return JsonResponse({"groups": _redrawn(request, question)})


@work.on_an_answer()
def content(request: HttpRequest, question: Elicitation) -> JSONObject:
    reading = _reading(request, question)
    if _is_from_an_earlier_version(request, reading.form):
        raise Invalid.field("", "This page is out of date. Reload it; your draft is kept.")
    if _outdated(request, reading):
        raise Invalid.field("", "Not sent: your answers change this form. Look it over, then confirm again.")
    return answer_of(question.schema or {}, reading)


@work.on_an_answer()
def _redrawn(request: HttpRequest, question: Elicitation) -> list[JSONObject]:
    """As many as one reply has room for. The page then asks again."""
    groups: list[JSONObject] = []
    room = work.limits.form_steps / 4
    for name, shape in _outdated(request, _reading(request, question)).items():
        steps = sum(map(drawing_costs.steps, shape))
        if steps > work.limits.form_steps:
            raise work.TooCostly
        room -= steps
        if groups and room < 0:
            break
        groups.append(_drawn(question, name, shape))
    return groups


def _reading(request: HttpRequest, question: Elicitation) -> Reading:
    habits = forms.read(forms.HabitsForm, request)["habits"]
    files = PickedFiles(request, question.chat_id)
    return Reading(compile_form(question.schema or {}), dict(request.POST.lists()), habits, files)


def _outdated(request: HttpRequest, reading: Reading) -> dict[str, list[Field]]:
    drawn = set(request.POST.getlist("shape"))
    return {name: shape for name, shape in reading.shapes.items() if f"{name} {shape_of(shape)}" not in drawn}


def _is_from_an_earlier_version(request: HttpRequest, form: Field) -> bool:
    """A page that was open during an upgrade names no shapes, and may have controls that are gone."""
    if "shape" in request.POST:
        return False
    posted = {name for name in request.POST if name.startswith("f-")}
    return form.is_live or not posted <= {field.name for field in form.walk()}


def _drawn(question: Elicitation, name: str, shape: list[Field]) -> JSONObject:
    files = attached.FieldFiles(question.id, attached.records(question.attachments))
    describe = Inputs(question.text_format, files=files).of_field
    inputs = [describe(field) for field in shape if not field.shown_by]
    html = render_to_string(
        "elicit/fields/each.html", {"inputs": inputs, "prefix": question.id, "view": None}
    )
    return {"name": name, "shape": shape_of(shape), "html": html}
