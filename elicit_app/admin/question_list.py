"""The question list, paged by id: counting or skipping rows would slow down as the table grows."""

import operator
from functools import reduce
from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet, prefetch_related_objects
from django.http import HttpRequest

from elicit_app.admin.question_filters import QuestionFilters
from elicit_app.admin.question_paging import nearest_ids


class QuestionList(ChangeList):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = "Questions"

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet:
        # Django asks again for an action, and a search should be made once.
        if not hasattr(self, "filters"):
            self.filters = QuestionFilters(request.GET)
            self.branches = self.filters.branches(self.root_queryset)
        return reduce(operator.or_, self.branches).order_by("-id")

    def get_results(self, request: HttpRequest) -> None:
        before, after = (self.filters.cleaned_data.get(name, "") for name in ("before", "after"))
        ids = nearest_ids(self.branches, self.list_per_page + 1, before=before, after=after)
        has_more = len(ids) > self.list_per_page
        # Fetched apart, so that no join can talk the planner out of the index above.
        page = self.root_queryset.filter(pk__in=ids[: self.list_per_page])
        self.result_list = list(page.select_related("agent", "chat").order_by("-id"))
        prefetch_related_objects([row for row in self.result_list if row.quorum > 1], "participants__user")

        has_newer, has_older = (has_more, True) if after else (bool(before), has_more)
        self.newer_url = self._link("after", 0) if has_newer else ""
        self.older_url = self._link("before", -1) if has_older else ""
        self.filter_query = self.get_query_string({"before": None, "after": None})
        self.result_count = len(self.result_list)
        self.full_result_count = None
        self.show_admin_actions = bool(self.result_list)

    def _link(self, direction: str, row: int) -> str:
        edge = self.result_list[row].id if self.result_list else None
        return self.get_query_string({"before": None, "after": None, direction: edge})
