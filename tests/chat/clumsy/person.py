"""A hurried person on a slow network. They aim, things happen, and only then do they press, often twice."""

import random
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs

from tests.chat.clumsy.commotion import Commotion
from tests.support.hands import TIME_TO_READ_MS, SlowNetwork, composer, expect_sent, wait

REACTION_MS = (100, 450)
# A repeat comes within this time of the first press. On a card, a later key is the next answer of a fast run.
REPEAT_MS = {"pointer": 1000, "composer": 950, "card": 550}
WAITING = '.card[data-status="PENDING"]:not([data-voted])'
ACTIONS = {"ACCEPTED": "accept", "DECLINED": "decline", "CANCELLED": "cancel"}


class Intent(NamedTuple):
    id: str
    revision: str
    action: str
    pick: str = ""


class Sight(NamedTuple):
    place: tuple[int, int]
    since: int


class ClumsyPerson:
    def __init__(self, world, page, seed):
        self.world, self.page = world, page
        self.chance = random.Random(seed)
        self.commotion = Commotion(world, page, self.chance)
        self.network = SlowNetwork(page, "**/{respond,say}*")
        self.in_flight = 0
        self.sent = set()
        self.counts = Counter()
        self.now = 0
        self.last_ignored_at = -TIME_TO_READ_MS
        self.seen = {}
        page.evaluate(Path(__file__).with_name("eyes.js").read_text())

    def gesture(self, hand):
        while len(self.world.pending()) < 2:
            self.commotion.ask()
        self._pass_time(self.chance.choice([300, 1000, 2000, 3000]))
        if hand != "keys":
            self._point(self.page.touchscreen.tap if hand == "touch" else self.page.mouse.click)
        elif composer(self.page).count():
            self._type_short_reply()
        else:
            self._press_key()

    def check_record(self):
        """Every decision and vote that the server holds was aimed at, and no reply became a message."""
        self._deliver()
        meant = {(intent.id, intent.action, intent.pick) for intent in self.sent}
        for question in map(self.world.get, self.commotion.questions):
            actions = {vote["action"] for vote in question["votes"]}
            if question["responded_by"]:
                actions.add(ACTIONS[question["status"]])
            pick = {"a": "0", "b": "1"}.get((question["content"] or {}).get("x"), "")
            assert {(question["id"], action, pick) for action in actions} <= meant
            self.counts["decisions"] += len(actions)
        assert [message["text"] for message in self.world.messages() if message["role"] == "user"] == []

    def _pass_time(self, milliseconds):
        """With perhaps a late reply, or a change to the page, somewhere in it."""
        before = self.chance.randint(0, milliseconds)
        self._tick(before)
        if self.chance.random() < 0.6:
            self._deliver()
        if self.chance.random() < 0.35:
            self.commotion.anything({intent.id for intent in self.seen})
            self.counts["changes"] += 1
        self._tick(milliseconds - before)

    def _tick(self, milliseconds):
        self._look()
        wait(self.page, milliseconds)
        self.now += milliseconds

    def _deliver(self):
        for _ in range(self.in_flight):
            self.network.next().continue_()
        self.in_flight = 0
        expect_sent(self.page)

    def _look(self):
        """Each button in view, with its place and since when it has been there."""
        places = {Intent(*it): (round(x), round(y)) for it, x, y in self.page.evaluate("eyes.buttons()")}
        kept = {intent: sight for intent, sight in self.seen.items() if places.get(intent) == sight.place}
        self.seen = {intent: kept.get(intent, Sight(place, self.now)) for intent, place in places.items()}
        return self.seen

    def _point(self, press):
        if not self._look() or self.chance.random() < 0.1:
            self._scroll()
            return
        intent = self.chance.choice(sorted(self.seen))
        place = self.seen[intent].place
        for is_repeat in self._attempts("pointer"):
            is_owed = not is_repeat and self._has_kept_still(intent, place)
            went_through = self._try(intent, partial(press, *place))
            assert went_through or not is_owed, f"{intent} had not moved, and was ignored"

    def _has_kept_still(self, intent, place):
        sight = self._look().get(intent)
        if not sight or sight.place != place or self.in_flight or intent.action == "understand":
            return False
        return self.now - max(sight.since, self.last_ignored_at) >= TIME_TO_READ_MS

    def _scroll(self):
        if rows := self.page.locator(f"{WAITING} .actions:not(.second-step)").all():
            self.chance.choice(rows).evaluate("row => row.scrollIntoView({block: 'center'})")

    def _type_short_reply(self):
        composer(self.page).fill("")
        marked = self._cards(".card.targeted")
        if not marked:
            self.commotion.ask()
            self.page.evaluate("document.getElementById('jump').click()")
            return
        [(*identity, replies)] = marked
        word = self.chance.choice(replies.replace("–", " ").split())
        pick = str(int(word) - 1) if word.isdigit() else ""
        intent = Intent(*identity, "decline" if word == "n" else "accept", pick)
        for is_repeat in self._attempts("composer"):
            if not is_repeat:
                self.page.keyboard.type(word)
                self._pass_time(self.chance.randint(50, 300))
            if composer(self.page).input_value():
                self._try(intent, partial(self.page.keyboard.press, "Enter"))

    def _press_key(self):
        focused = self._cards(f"{WAITING}:focus")
        if not focused:
            self.page.evaluate("selector => document.querySelector(selector)?.focus()", WAITING)
            return
        [(*identity, replies)] = focused
        key, pick = ("1", "0") if "1" in replies else ("Enter", "")
        for _ in self._attempts("card"):
            self._try(Intent(*identity, "accept", pick), partial(self.page.keyboard.press, key))

    def _cards(self, selector):
        describe = "cards => cards.map(({ id, dataset }) => [id, dataset.revision, dataset.replies])"
        return self.page.locator(selector).evaluate_all(describe)

    def _attempts(self, kind):
        """A press after the time that a hand needs, and often one or two more."""
        self._pass_time(self.chance.randint(*REACTION_MS))
        yield False
        repeats = self.chance.choice([0, 0, 1, 1, 2])
        for _ in range(repeats):
            self._pass_time(self.chance.randint(60, REPEAT_MS[kind] // repeats))
            self.counts["repeats"] += 1
            yield True

    def _try(self, intent, press):
        """Whether the press went through. It went where it was aimed, or else the person was told."""
        *_, steps_before = self.page.evaluate("eyes.news()")
        press()
        posted, told, steps = self.page.evaluate("eyes.news()")
        self.counts["presses"] += 1
        self.in_flight += len(posted)
        fields = {name: value for _, body in posted for name, [value] in parse_qs(body).items()}
        if "text" in fields and "target" not in fields:
            # Only the server knows what reads as a short reply, so the refusal comes with its answer.
            self._deliver()
            posted, told, _ = self.page.evaluate("eyes.news()")
        for url, _ in posted:
            question_id = fields.get("target") or url.split("/")[2]
            assert (question_id, fields["revision"], fields.get("action", intent.action)) == intent[:3]
            self.sent.add(intent)
        if posted or (intent.action == "understand" and steps > steps_before):
            return True
        assert told, f"A press for {intent} was ignored in silence"
        self.counts["ignored aloud"] += 1
        self.last_ignored_at = self.now
        return False
