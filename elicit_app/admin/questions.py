"""Review questions: list, read, export and cancel. Nothing here edits or deletes one."""

from operator import attrgetter
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import URLPattern, path, re_path, reverse
from django.utils.html import format_html, format_html_join
from django.views.decorators.http import require_POST, require_safe

from elicit_app.admin import answers, cells, exports, files, stuck
from elicit_app.admin.base import Screen, badge, staff
from elicit_app.admin.question_filters import QuestionFilters
from elicit_app.admin.question_list import QuestionList
from elicit_app.cards.card import Card
from elicit_app.cards.parts import Afterwards, Outcome, Votes
from elicit_app.cards.wording import VERDICTS
from elicit_app.core import answer_text, closing, payloads, plain_cards, presence, queries
from elicit_app.core.isolation import isolated
from elicit_app.models import Elicitation
from elicit_app.models.elicitations import OPEN
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import AlreadyClosed, Invalid, NotFound, Problem, Unavailable
from elicit_app.schema.answers import masked
from elicit_app.schema.secrets import shown_schema
from elicit_app.schema.summary import Line

MOST_CANCELLED_AT_ONCE = 500
_Decision = Votes | Outcome | Afterwards


class ReasonForm(forms.Form):
    reason = forms.CharField(
        required=False, max_length=2000, help_text="Optional. The agent and the chat's people see it."
    )


def _whole_number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _answer_excerpt(lines: list[Line], length: int) -> str:
    """Each label and each value keeps its own direction."""
    shown = []
    for line in lines:
        if length <= 0:
            shown.append("…")
            break
        label = cells.excerpt(line.label, length)
        length -= len(line.label) + 2
        shown.append(format_html("{}: {}", label, cells.excerpt(line.text, max(length, 1))))
        length -= len(line.text) + 2
    return format_html_join("; ", "{}", zip(shown))


def _to_question(request: HttpRequest, question: Elicitation) -> HttpResponse:
    """From the list. Its page's way back keeps the list's filters."""
    query = {"_changelist_filters": request.GET.urlencode()} if request.GET else None
    return redirect(reverse("admin:elicit_elicitation_change", args=[question.pk], query=query))


@admin.register(Elicitation)
class QuestionAdmin(Screen):
    list_display = ("question", "outcome", "answer", "agent", "tool", "closer", "chat_title", "asked")
    sortable_by = ()
    actions = ("cancel", "export_csv", "export_jsonl")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_cancel_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("elicit.change_elicitation")

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[QuestionList]:
        return QuestionList

    def get_urls(self) -> list[URLPattern]:
        export = self.admin_site.admin_view(require_safe(self.export_view))
        assign = self.admin_site.admin_view(require_POST(self.assign_view))
        return [
            re_path(r"^export\.(csv|jsonl)$", export, name="elicit_export"),
            path("<object_id>/assign/", assign, name="elicit_elicitation_assign"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        closing.expire_due()
        return super().changelist_view(request, extra_context)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method not in ("GET", "HEAD") or not self.has_view_permission(request):
            raise PermissionDenied
        question = self.get_object(request, unquote(object_id))
        if question is None:
            raise NotFound("There is no such question.")
        with isolated(question.id):
            card = payloads.card(closing.current(question))
            documents = {
                "Content": question.content and masked(card.form, question.content),
                "Schema": question.schema and shown_schema(question.schema),
            }
            if question.call:
                documents = {"Call": question.call, "Edited arguments": question.arguments}
            return self._detail(request, question, card, {**documents, "Metadata": question.metadata or None})
        # Only the form tells which values are secret, so these are left to the export.
        return self._detail(request, question, plain_cards.of(question), {})

    def _detail(
        self, request: HttpRequest, question: Elicitation, card: Card, documents: JSONObject
    ) -> HttpResponse:
        return self.page(
            request,
            "elicitation/detail",
            f"Question from {question.agent}",
            question=question,
            card=card,
            asked=[part for part in card.parts if not isinstance(part, _Decision)],
            decided=[part for part in card.parts if isinstance(part, _Decision)],
            documents=[(title, value) for title, value in documents.items() if value is not None],
            files=files.of_question(question),
            presence=presence.of(question),
            timeline=answers.timeline(question, _whole_number(request.GET.get("moment", ""))),
            may_cancel=question.is_pending and self.has_cancel_permission(request),
            stuck=stuck.reasons(question),
            candidates=stuck.candidates(question),
            is_member=queries.is_member(staff(request), question.chat_id),
            preserved_filters=self.get_preserved_filters(request),
        ).render()

    def assign_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        if not self.has_cancel_permission(request):
            raise PermissionDenied
        question = self.get_object(request, unquote(object_id))
        if question is None:
            raise NotFound("There is no such question.")
        stuck.assign(request, question)
        return redirect(reverse("admin:elicit_elicitation_change", args=[question.pk], query=request.GET))

    def export_view(self, request: HttpRequest, kind: str) -> HttpResponseBase:
        if not self.has_view_permission(request):
            raise PermissionDenied
        filters = QuestionFilters(request.GET)
        if not filters.is_valid():
            raise Invalid(
                Problem(name.replace("__all__", ""), str(errors[0]))
                for name, errors in filters.errors.items()
            )
        closing.expire_due()
        branches = filters.branches(self.get_queryset(request))
        if filters.may_miss_some:
            raise Unavailable("Search is still being indexed, so this export could lack some. Try later.")
        return exports.response(branches, kind)

    @admin.action(description="Export as CSV", permissions=["view"])
    def export_csv(self, request: HttpRequest, questions: QuerySet[Elicitation]) -> HttpResponseBase:
        return exports.response([questions], "csv")

    @admin.action(description="Export as JSONL", permissions=["view"])
    def export_jsonl(self, request: HttpRequest, questions: QuerySet[Elicitation]) -> HttpResponseBase:
        return exports.response([questions], "jsonl")

    @admin.action(description="Cancel pending questions", permissions=["cancel"])
    def cancel(self, request: HttpRequest, questions: QuerySet[Elicitation]) -> HttpResponse | None:
        form = ReasonForm(request.POST)
        # The rows that were chosen, even if they have since left the list's filters.
        ids = request.POST.getlist(ACTION_CHECKBOX_NAME)[:MOST_CANCELLED_AT_ONCE]
        chosen = Elicitation.objects.filter(pk__in=ids).select_related("agent").order_by("-id")
        if "confirmed" in request.POST and form.is_valid():
            self._cancel(request, list(chosen), form.cleaned_data["reason"])
            return _to_question(request, chosen[0]) if len(chosen) == 1 else None
        pending = list(chosen.filter(OPEN))
        if not pending:
            self.message_user(request, "Only a pending question can be cancelled.", messages.WARNING)
            return None
        count = f"{len(pending)} question{pluralize(pending)}"
        note = "The agent is told at once, and gets no answer. This cannot be undone."
        return self.confirmation(
            request, pending, f"Cancel {count}?", note=note, form=form, verb=f"Cancel {count}"
        )

    def _cancel(self, request: HttpRequest, questions: list[Elicitation], reason: str) -> None:
        cancelled = 0
        for question in questions:
            try:
                closing.cancel(question, by=staff(request), reason=reason)
                cancelled += 1
            except AlreadyClosed as error:
                self.message_user(request, f"“{question}” was left as it is. {error}", messages.WARNING)
        if cancelled:
            self.message_user(
                request, f"Cancelled {cancelled} question{pluralize(cancelled)}.", messages.SUCCESS
            )

    @admin.display(description="Question")
    def question(self, row: Elicitation) -> str:
        return cells.gist(row, 100)

    @admin.display(description="Status")
    def outcome(self, row: Elicitation) -> str:
        badges = [badge(row.status, row.get_status_display())]
        if row.answered_elsewhere_at:
            badges.append(badge("expired", "Ran, approved elsewhere"))
        if row.danger:
            badges.append(badge("danger", "Danger"))
        if row.is_urgent:
            badges.append(badge("urgent", "Urgent"))
        badges += [badge("expired", reason) for reason in stuck.reasons(row)]
        return format_html_join(" ", "{}", zip(badges))

    @admin.display(description="Answer")
    def answer(self, row: Elicitation) -> str:
        with isolated(row.id):
            if lines := answer_text.lines(row):
                return _answer_excerpt(lines, 80)
            return cells.excerpt(answer_text.in_words(row) or row.comment, 80)
        return "It cannot be shown."

    @admin.display(description="Tool")
    def tool(self, row: Elicitation) -> str:
        return cells.excerpt(row.tool_name, 40)

    @admin.display(description="Closed by")
    def closer(self, row: Elicitation) -> str:
        closer = f"A rule of {row.closed_by}" if row.rule_id else row.closed_by
        voters = [one for one in row.participants.all() if one.voted_at] if row.quorum > 1 else []
        votes = (
            (one.user.username, VERDICTS[one.vote], " (no longer counted)" if one.has_lapsed else "")
            for one in sorted(voters, key=attrgetter("voted_at"))
        )
        lines = format_html_join("", '<div class="quiet"><bdi>{}</bdi>: {}{}</div>', votes)
        return format_html("{}{}", closer, lines) if voters else closer

    @admin.display(description="Chat")
    def chat_title(self, row: Elicitation) -> str:
        return cells.excerpt(row.chat.title, 40)

    @admin.display(description="Asked")
    def asked(self, row: Elicitation) -> str:
        return cells.minute(row.created_at)
