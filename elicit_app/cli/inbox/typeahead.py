"""Keys that come before a prompt could be read are meant for something else, so they are dropped."""

import time

from prompt_toolkit.input import create_input
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.keys import Keys

from elicit_app.cli import output
from elicit_app.cli.inbox.prompts import Lines, Prompt

# How long the keyboard must be still, with a question on screen, and before its later prompts.
_QUESTION_SECONDS = 1.0
_STEP_SECONDS = 0.4
_POLL_SECONDS = 0.02
_ENTER = (Keys.ControlM, Keys.ControlJ)


class TypedLines(Lines):
    """Numbered prompts for a person at a keyboard, as when the output goes through `tee`."""

    is_script = False

    def __init__(self) -> None:
        self.input = create_input()
        self._is_new_question = True

    def begin(self) -> None:
        self._is_new_question = True

    def ask(self, prompt: Prompt) -> str:
        self.settle(prompt._replace(takes_typeahead=False))
        return super().ask(prompt)

    def settle(self, prompt: Prompt) -> bool:
        """Wait until the keyboard is still. Gives whether any keys were dropped."""
        seconds = _QUESTION_SECONDS if self._is_new_question else _STEP_SECONDS
        may_run_on = prompt.takes_typeahead and not self._is_new_question
        self._is_new_question = has_dropped = False
        until = time.monotonic() + seconds
        with self.input.raw_mode():
            while time.monotonic() < until:
                read = get_typeahead(self.input) + self.input.read_keys() + self.input.flush_keys()
                presses = [press for press in read if press.key != Keys.CPRResponse]
                if not presses:
                    time.sleep(_POLL_SECONDS)
                    continue
                if any(press.key == Keys.ControlC for press in presses):
                    raise KeyboardInterrupt
                if may_run_on and not has_dropped and presses[0].key not in _ENTER:
                    store_typeahead(self.input, presses)
                    return False
                if not has_dropped:
                    output.out("! Ignored keys that came too early. Type again when the prompt appears.")
                has_dropped = True
                until = time.monotonic() + seconds
        return has_dropped
