import pytest
from django.contrib.auth.models import Permission, User

from tests.support.team import Team, signed_in
from tests.support.world import World


@pytest.fixture
def make_team(db):
    return Team


@pytest.fixture
def clerk(db):
    """Gives the browser of a member of staff who has just these permissions."""

    def make(*permissions):
        user = User.objects.create_user(f"clerk-{User.objects.count()}", is_staff=True)
        user.user_permissions.set([Permission.objects.get(codename=name) for name in permissions])
        return signed_in(user)

    return make


@pytest.fixture
def boss(server):
    return World(server, staff=True)


def pytest_itemcollected(item):
    item.add_marker("every_database")
