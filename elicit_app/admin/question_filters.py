"""The question list's filters. Neither they nor their choices read more as the table grows."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from elicit_app.admin import stuck
from elicit_app.admin.question_paging import Branches
from elicit_app.models import Agent, AgentSession, Chat, Elicitation, Participant
from elicit_app.models.elicitations import BY_AGENT, BY_STATUS, asked_between
from elicit_app.protocol import PRIORITIES, Status
from elicit_app.search import finding, indexing, terms

_SUGGESTIONS = 100
_MAIN = ("q", "status")
_RULED = {"any": Q(rule__isnull=False), "none": Q(rule__isnull=True)}
_RULE_CHOICES = {"": "Any", "any": "Decided by a rule", "none": "Not by a rule"}


def _day(label: str) -> forms.DateField:
    bounds = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2100, 1, 1))]
    return forms.DateField(label=label, validators=bounds, widget=forms.DateInput({"type": "date"}))


def _name(label: str, suggestions: str) -> forms.CharField:
    attributes = {"list": suggestions, "placeholder": "Any", "autocomplete": "off"}
    return forms.CharField(label=label, widget=forms.TextInput(attributes))


class QuestionFilters(forms.Form):
    q = forms.CharField(
        label="Search",
        max_length=terms.LONGEST_QUERY,
        widget=forms.TextInput({"type": "search", "id": "searchbar", "placeholder": "Words, or an id"}),
    )
    status = forms.ChoiceField(choices=[("", "Any"), *((one.value, one.title()) for one in Status)])
    agent = _name("Agent", "agents")
    person = _name("Answered by", "people")
    chat = forms.CharField(widget=forms.Select)
    tool = _name("Tool", "tools")
    danger = forms.ChoiceField(choices=[("", "Any"), ("yes", "Dangerous"), ("no", "Not dangerous")])
    priority = forms.ChoiceField(choices=[("", "Any"), *((one, one.title()) for one in PRIORITIES)])
    stuck = forms.ChoiceField(choices=list(stuck.CHOICES.items()))
    rule = forms.CharField(widget=forms.Select)
    session = forms.CharField(widget=forms.TextInput({"placeholder": "Label, or an id"}))
    since = _day("Asked from")
    until = _day("Asked until")
    # The page: the questions just older, or just newer, than this id.
    before = forms.CharField(widget=forms.HiddenInput)
    after = forms.CharField(widget=forms.HiddenInput)

    # What `branches` learns of a search.
    may_miss_some = is_too_short = False

    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")
        for field in self.fields.values():
            field.required = False

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in _MAIN]

    def more_fields(self) -> list[forms.BoundField]:
        """These are folded away until one is used, so that a phone has room for the list."""
        return [field for field in self.visible_fields() if field.name not in _MAIN]

    def uses_more(self) -> bool:
        return any(field.data for field in self.more_fields())

    def clean_agent(self) -> int | None:
        return self._pk_of("agent", Agent.objects.filter(name=self.cleaned_data["agent"]))

    def clean_person(self) -> int | None:
        return self._pk_of("person", User.objects.filter(username=self.cleaned_data["person"]))

    def _pk_of(self, field: str, named: QuerySet) -> int | None:
        if not (name := self.cleaned_data[field]):
            return None
        if pk := named.values_list("pk", flat=True).first():
            return int(pk)
        raise forms.ValidationError(f"There is no {field} named “{name}”.")

    def clean(self) -> None:
        # Ignoring a misspelt filter would show, and export, more than was asked for.
        if unknown := sorted(self.data.keys() - self.fields.keys()):
            self.add_error(None, f"There is no filter named {', '.join(unknown)}.")
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "This is before the first day.")

    def branches(self, questions: QuerySet[Elicitation]) -> Branches:
        if not self.is_valid():
            return [questions.none()]
        chosen = self.cleaned_data
        start = chosen["since"] and _midnight(chosen["since"])
        end = chosen["until"] and _midnight(chosen["until"] + timedelta(days=1))
        questions = questions.alias(by_agent=BY_AGENT, by_status=BY_STATUS).filter(
            asked_between(start, end), self._search(), *_conditions(chosen), **_equalities(chosen)
        )
        if not (person := chosen["person"]):
            return [questions]
        votes = Participant.objects.filter(user=person, voted_at__isnull=False)
        return [questions.filter(responded_by=person), questions.filter(pk__in=votes.values("elicitation"))]

    def _search(self) -> Q:
        if finding.is_id(query := self.cleaned_data["q"]):
            return Q(pk=query)
        if not (wanted := terms.read(query)):
            return Q()
        self.may_miss_some = not indexing.catch_up()
        self.is_too_short = not finding.can_use_index(wanted)
        return finding.questions_with(wanted)

    def suggest(self) -> dict[str, Iterable[str]]:
        """Fill in the choice of chats, and give the names that the other boxes offer."""
        chats = Chat.objects.values_list("id", "title")
        titles = dict(chats.order_by("-id")[:_SUGGESTIONS])
        if (chosen := self.cleaned_data.get("chat")) and chosen not in titles:
            titles[chosen] = dict(chats.filter(pk=chosen)).get(chosen, chosen)
        self.fields["chat"].widget.choices = [("", "Any"), *titles.items()]
        rules = dict(_RULE_CHOICES)
        rules.setdefault(self.cleaned_data.get("rule", ""), "One rule")
        self.fields["rule"].widget.choices = list(rules.items())
        return {
            "agents": Agent.objects.order_by("name").values_list("name", flat=True)[:_SUGGESTIONS],
            "people": User.objects.order_by("username").values_list("username", flat=True)[:_SUGGESTIONS],
            "tools": _tools(),
        }


def _conditions(chosen: dict[str, Any]) -> Iterator[Q]:
    if chosen["danger"]:
        yield Q(danger=chosen["danger"] == "yes")
    if priority := chosen["priority"]:
        yield Q(priority=None if priority == "normal" else priority)
    if chosen["stuck"]:
        yield stuck.CONDITIONS[chosen["stuck"]]
    if rule := chosen["rule"]:
        yield _RULED.get(rule, Q(rule=rule))
    if session := chosen["session"]:
        labelled = AgentSession.objects.filter(label=session).values_list("key", flat=True)
        yield Q(session_key__in={session, *labelled})


def _equalities(chosen: dict[str, Any]) -> dict[str, Any]:
    """Lookups for the chosen filters. Those on agent and status use their index only if none is narrower."""
    columns = {"chat": "chat", "tool": "tool_name", "agent": "agent", "status": "status"}
    is_narrow = any(chosen[name] for name in ("chat", "person", "session", "stuck"))
    is_narrow |= chosen["priority"] not in ("", "normal")
    is_narrow |= chosen["danger"] == "yes" or chosen["rule"] not in ("", "none")
    if chosen["status"] == Status.PENDING or not (is_narrow or chosen["tool"] or chosen["agent"]):
        columns["status"] = "by_status"
    elif not is_narrow:
        columns["agent"] = "by_agent"
    return {column: chosen[name] for name, column in columns.items() if chosen[name]}


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _tools() -> list[str]:
    """Hops from name to name in the index, where DISTINCT would read all of it."""
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE tool(name) AS ("
            " SELECT MIN(tool_name) FROM elicit_elicitation WHERE tool_name > '' UNION ALL"
            " SELECT (SELECT MIN(tool_name) FROM elicit_elicitation WHERE tool_name > name)"
            " FROM tool WHERE name IS NOT NULL"
            ") SELECT name FROM tool WHERE name IS NOT NULL LIMIT %s",
            [_SUGGESTIONS],
        )
        return [name for (name,) in cursor.fetchall()]
