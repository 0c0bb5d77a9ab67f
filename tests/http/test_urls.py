import pytest
from django.urls import get_resolver, resolve, reverse

from elicit_app.models import Chat, Elicitation

pytestmark = pytest.mark.runs_once


@pytest.mark.parametrize(
    ("row", "name"), [(Chat(id="chat_1"), "chat"), (Elicitation(id="elicit_1"), "question")]
)
def test_a_link_that_is_spelled_out_for_speed_is_its_route(row, name):
    assert row.get_absolute_url() == reverse(name, args=[row.id])


@pytest.mark.parametrize(
    ("name", "path"),
    [("api:respond", "/api/v1/elicitations/1/respond"), ("unique:message", "/unique/messages/1")],
)
def test_a_name_gives_the_documented_spelling(name, path):
    assert reverse(name, args=["1"]) == path
    assert resolve(path).view_name == name


def test_no_two_routes_share_a_name():
    for namespace in ("api", "unique"):
        _, resolver = get_resolver().namespace_dict[namespace]
        names = [name for name in resolver.reverse_dict if isinstance(name, str)]
        assert names and all(len(resolver.reverse_dict.getlist(name)) == 1 for name in names)
