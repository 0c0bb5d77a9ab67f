"""Pending questions that nobody can answer, or whose agent is gone: finding them, and mending them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import Group
from django.db.models import Q
from django.db.models.lookups import Exact
from django.http import HttpRequest

from elicit_app.admin.base import staff
from elicit_app.core import policy, queries, reassigning
from elicit_app.models import Elicitation
from elicit_app.models.elicitations import BY_STATUS
from elicit_app.protocol import Status
from elicit_app.protocol.errors import Conflict, Invalid

_SHOWN = 5
_PENDING = Q(Exact(BY_STATUS, Status.PENDING.value))
_STRANDED, _ORPHANED = Q(stranded_at__isnull=False), Q(agent_removed_at__isnull=False)
CONDITIONS = {
    "yes": _PENDING & (_STRANDED | _ORPHANED),
    "stranded": _PENDING & _STRANDED,
    "agent": _PENDING & _ORPHANED,
}
CHOICES = {"": "Any", "yes": "Stuck", "stranded": "Too few can answer", "agent": "Agent removed"}


class AssignForm(forms.Form):
    to = forms.CharField(strip=False, error_messages={"required": "Choose a person or a group."})


def reasons(question: Elicitation) -> list[str]:
    too_few = "Nobody can answer" if question.quorum == 1 else "Too few can answer"
    marks = {too_few: question.stranded_at, "Agent removed": question.agent_removed_at}
    return [reason for reason, since in marks.items() if since and question.is_pending]


def overview() -> dict[str, Any]:
    found = queries.pending().filter(CONDITIONS["yes"]).select_related("agent").order_by("id")
    oldest = [(question, reasons(question)) for question in found[:_SHOWN]]
    return {"oldest": oldest, "count": found.count() if len(oldest) == _SHOWN else len(oldest)}


def candidates(question: Elicitation) -> list[str]:
    """The chat's people, and groups of them, who would add to those that can answer it."""
    if not (question.is_pending and question.stranded_at and question.has_assignees):
        return []
    others = policy.people_in(question.chat_id).exclude(pk__in=policy.answerers(question))
    groups = Group.objects.filter(user__in=others).values_list("name", flat=True).distinct()
    return [*sorted(others.values_list("username", flat=True)), *sorted(f"@{name}" for name in groups)]


def assign(request: HttpRequest, question: Elicitation) -> None:
    form = AssignForm(request.POST)
    if not form.is_valid():
        messages.error(request, str(form.errors["to"][0]))
        return
    try:
        reassigning.mend(question, form.cleaned_data["to"], by=staff(request))
    except (Conflict, Invalid) as error:
        reason = " ".join(problem.message for problem in error.problems) or error.message
        messages.warning(request, f"Nobody was assigned. {reason}")
    else:
        messages.success(request, f"Assigned to {form.cleaned_data['to']}.")
