from functools import partial

import pytest

from tests.chat.forms.cards import Asked


@pytest.fixture
def ask(world, page):
    return partial(Asked, world, page)
