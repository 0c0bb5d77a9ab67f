"""Queries that are built once."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from elicit_app.models import Agent
from elicit_app.models.prepared import prepared

pytestmark = pytest.mark.django_db


def test_a_list_of_any_length_finds_each_row_once_and_few_statements_are_built():
    built = []

    @prepared
    def named(names, is_active):
        built.append(names)
        return Agent.objects.filter(name__in=names, is_active=is_active).order_by("id").values_list("name")

    names = [Agent.objects.create(name=f"100%s-{n}").name for n in range(17)]
    for count in range(1, 17):
        assert named(names[:count], True) == [(name,) for name in names[:count]]
    assert len(built) == 5
    with CaptureQueriesContext(connection) as captured:
        assert named([], True) == []
    assert not captured.captured_queries
