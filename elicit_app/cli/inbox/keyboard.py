"""Prompts on a terminal. A reply is typed, or picked with the arrows, Space and Enter."""

import shutil

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from elicit_app.cli import output
from elicit_app.cli.inbox.prompts import Back, Picks, Prompt, listing
from elicit_app.cli.inbox.typeahead import TypedLines

_QUIET = "fg:ansibrightblack"


class Keyboard(TypedLines):
    def ask(self, prompt: Prompt) -> str:
        output.out(prompt.title)
        menu = _Menu(prompt)
        menu.holds_enter = self.settle(prompt)
        session: PromptSession[str] = PromptSession(
            menu.draw, key_bindings=menu.keys(), input=self.input, erase_when_done=True
        )
        session.app.ttimeoutlen = 0.05
        session.default_buffer.on_text_changed += lambda _: menu.disarm()
        reply = session.prompt(default="" if prompt.entries else prompt.default, is_password=prompt.is_secret)
        numbers = _places(prompt, reply)
        labels = ", ".join(prompt.entries[index].label for index in numbers)
        output.out(f"> {labels or prompt.shown(reply)}")
        return reply


class _Menu:
    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt
        chosen = _places(prompt, prompt.default)
        self.ticked = list(chosen) if prompt.many else []
        self.cursor = chosen[0] if chosen else -1 if prompt.optional and not prompt.many else 0
        self.armed = False
        # After dropped keys: the Enter that ends a dropped "n" must not send what the prompt starts with.
        self.holds_enter = False
        self.notice = ""
        columns, lines = shutil.get_terminal_size()
        self.width, self.height = columns - 12, max(3, lines - 8)
        rows = [line for entry in prompt.entries for line in (entry.label, *entry.details)]
        self.whole = len(rows) <= self.height and all(len(row) <= self.width for row in rows)
        if not self.whole and any(one.details or len(one.label) > self.width for one in prompt.entries):
            # What the menu has no room for is printed above it.
            output.out(listing(prompt) + "\n")

    def disarm(self) -> None:
        self.armed = self.holds_enter = False
        self.notice = ""

    def draw(self) -> StyleAndTextTuples:
        entries = self.prompt.entries
        first = max(0, min(self.cursor - self.height // 2, len(entries) - self.height))
        parts: StyleAndTextTuples = []
        for index, entry in list(enumerate(entries))[first : first + self.height]:
            rank = str(self.ticked.index(index) + 1) if index in self.ticked else " "
            box = f"[{rank if self.prompt.ordered or rank == ' ' else 'x'}] " if self.prompt.many else ""
            style, mark = ("bold fg:ansicyan", ">") if index == self.cursor else ("", " ")
            label = output.one_line(entry.label, self.width)
            parts.append((style, f"{mark} {self.prompt.marker(index)} {box}{label}\n"))
            parts += [(_QUIET, f"       {output.safe(line)}\n") for line in entry.details if self.whole]
        if len(entries) > self.height:
            parts.append((_QUIET, f"  ({len(entries)} in all)\n"))
        if self.notice:
            parts.append(("bold", f"{self.notice}\n"))
        if self.armed:
            return [*parts, ("bold fg:ansired", "Press Esc again to cancel this question.\n"), ("", "> ")]
        moves = "Up/Down move, Space ticks" if self.prompt.many else "Up/Down move"
        escape = "Esc goes back" if self.prompt.can_go_back else "Esc Esc cancels"
        hint = f"{moves if entries else 'Ctrl-J new line'}, Enter sends, {escape}, /help\n"
        return [*parts, (_QUIET, hint), ("", "> ")]

    def keys(self) -> KeyBindings:
        keys = KeyBindings()
        count = len(self.prompt.entries)
        browsing = Condition(lambda: count > 0 and not get_app().current_buffer.text)

        @keys.add("up", filter=browsing)
        @keys.add("down", filter=browsing)
        def move(event: KeyPressEvent) -> None:
            self.disarm()
            self.cursor = (
                self.cursor + 1 if event.key_sequence[0].key == "down" else max(self.cursor, 0) - 1
            ) % count

        @keys.add(" ", filter=browsing)
        def tick(event: KeyPressEvent) -> None:
            self.disarm()
            if self.cursor in self.ticked:
                self.ticked.remove(self.cursor)
            elif self.prompt.many:
                self.ticked.append(self.cursor)

        @keys.add("enter", filter=browsing)
        def send(event: KeyPressEvent) -> None:
            picked = self.ticked if self.prompt.many else [self.cursor] * (self.cursor >= 0)
            event.app.exit(result=Picks.of(self.prompt.entries, picked, numbered=self.prompt.numbered))

        @keys.add("enter", filter=Condition(lambda: self.holds_enter))
        def hold(event: KeyPressEvent) -> None:
            self.notice = "! Ignored that Enter too. Type your reply, or press Left or Right first."

        @keys.add("left", filter=Condition(lambda: self.holds_enter))
        @keys.add("right", filter=Condition(lambda: self.holds_enter))
        def release(event: KeyPressEvent) -> None:
            self.disarm()

        @keys.add("c-j", filter=Condition(lambda: count == 0))
        def new_line(event: KeyPressEvent) -> None:
            event.current_buffer.insert_text("\n")

        @keys.add("escape", eager=True)
        def cancel(event: KeyPressEvent) -> None:
            if self.prompt.can_go_back:
                event.app.exit(exception=Back)
            elif self.armed:
                event.app.exit(result="/cancel")
            self.armed = True

        return keys


def _places(prompt: Prompt, reply: str) -> list[int]:
    if isinstance(reply, Picks):
        return reply.places
    count = len(prompt.entries) if prompt.numbered else 0
    indexes = [int(word) - 1 if word.isdecimal() and len(word) < 5 else -1 for word in reply.split(",")]
    return indexes if all(0 <= index < count for index in indexes) else []
