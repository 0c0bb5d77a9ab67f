"""Whatever a clumsy person does, every stored decision was aimed at, and every ignored press was announced.

CLUMSY_SEEDS=N makes a long run, with N seeds for each hand and page. With `-s`, each prints its counts.
"""

import os

import pytest

from tests.chat.clumsy.person import ClumsyPerson
from tests.support.hands import PHONE, open_still

pytestmark = pytest.mark.browser_only

PRESSES = 16
DEVICES = {"mouse": {"viewport": {"width": 1000, "height": 640}}, "touch": PHONE, "keys": {}}


@pytest.mark.parametrize("path", [None, "/inbox"], ids=["chat", "inbox"])
@pytest.mark.parametrize("hand", DEVICES)
@pytest.mark.parametrize("seed", range(int(os.environ.get("CLUMSY_SEEDS", "1"))))
def test_a_clumsy_person_decides_only_what_they_aim_at(world, tabs, hand, path, seed):
    world.colleague()
    person = ClumsyPerson(world, open_still(tabs, world, path, **DEVICES[hand]), f"{seed} {hand} {path}")
    # A page that ignored everything would never get past this.
    while person.counts["presses"] < PRESSES or not person.sent:
        person.gesture(hand)
    person.check_record()
    print(f"\nclumsy {dict(person.counts)}")
