"""A tool call that Claude Code wants to make, as a confirmation that shows every one of its parameters."""

import json
from collections import Counter
from difflib import Match, SequenceMatcher
from typing import Any

from elicit_app.protocol import JSONObject, builders, jsontext

_SHELLS = ("Bash", "PowerShell")
_EDIT_KEYS = {"old_string", "new_string", "replace_all"}
# Matching lines takes quadratic time. Longer texts are shown as all removed, then all added.
_MAX_MATCHED_LINES = 400
# More edits than this are listed as JSON.
_MAX_EDITS = 200


def question(tool: str, tool_input: JSONObject) -> JSONObject:
    # Each way of showing a call takes the parameters that it shows. Whatever is left is listed.
    left = dict(tool_input)
    if shown := _command(tool, left) or _file_change(tool, left):
        message, hints = shown
        hints["context"] = (
            "\n".join(f"{json.dumps(name)[1:-1]}: {json.dumps(left[name])}" for name in left) or None
        )
    else:
        plan = left.pop("plan") if tool == "ExitPlanMode" and _has_texts(left, "plan") else ""
        message = "Go ahead with this plan?" if plan else f"Use `{tool.replace('`', '')}` like this?"
        listed = f"```json\n{jsontext.pretty(left)}\n```" if left else ""
        # The list goes first: Markdown left open in a plan could swallow it.
        hints = {"context": "\n\n".join(filter(None, [listed, plan])) or None}
    return {
        "message": message,
        "text_format": "plain" if shown else "markdown",
        "schema": builders.hinted(builders.confirmation(), **hints),
        "danger": bool(tool_input.get("dangerouslyDisableSandbox")),
    }


def _has_texts(given: Any, *names: str) -> bool:
    return isinstance(given, dict) and all(isinstance(given.get(name), str) for name in names)


def _command(tool: str, left: JSONObject) -> tuple[str, JSONObject] | None:
    if tool not in _SHELLS or not _has_texts(left, "command") or not left["command"].strip():
        return None
    purpose = left.pop("description") if _has_texts(left, "description") else ""
    return f"Run this command?\n\n{purpose}".strip(), {"command": left.pop("command")}


def _file_change(tool: str, left: JSONObject) -> tuple[str, JSONObject] | None:
    if not _has_texts(left, "file_path"):
        return None
    path = left["file_path"] if left["file_path"].isprintable() else ascii(left["file_path"])
    if tool == "Write" and _has_texts(left, "content"):
        message = f"Write {path}, replacing whatever it holds?"
        lines = ["@@ the whole file @@", *_changed_lines("", left.pop("content"))]
    elif tool == "Edit" and _is_edit(edit := {key: left[key] for key in left if key in _EDIT_KEYS}):
        message, lines = f"Edit {path}?", _hunk(edit)
        for key in edit:
            del left[key]
    elif tool == "MultiEdit" and _are_edits(left.get("edits")):
        message, lines = f"Edit {path}?", [line for edit in left.pop("edits") for line in _hunk(edit)]
    else:
        return None
    del left["file_path"]
    return message, {"diff": "\n".join([f"--- {path}", f"+++ {path}", *lines])}


def _are_edits(edits: Any) -> bool:
    return isinstance(edits, list) and len(edits) <= _MAX_EDITS and all(map(_is_edit, edits))


def _is_edit(edit: Any) -> bool:
    return _has_texts(edit, "old_string", "new_string") and edit.keys() <= _EDIT_KEYS


def _hunk(edit: JSONObject) -> list[str]:
    scope = "every occurrence" if edit.get("replace_all") else "one occurrence"
    return [f"@@ {scope} @@", *_changed_lines(edit["old_string"], edit["new_string"])]


class _Matcher(SequenceMatcher[str]):
    """Repeated lines make matching cubic. Once its steps are spent, it finds no more in common."""

    def __init__(self, before: list[str], after: list[str], *, steps: int) -> None:
        super().__init__(None, before, after)
        times = Counter(after)
        self._costs, self._steps = [1 + times[line] for line in before], steps

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        self._steps -= sum(self._costs[alo:ahi])
        return super().find_longest_match(alo, ahi, blo, bhi) if self._steps >= 0 else Match(alo, blo, 0)


def _changed_lines(old: str, new: str) -> list[str]:
    """Every line of both texts, marked as in a unified diff."""
    before, after = (text.split("\n") if text else [] for text in (old, new))
    if all(not lines or not lines[-1] for lines in (before, after)):
        before, after = before[:-1], after[:-1]
    blocks: list[Any] = [("replace", 0, len(before), 0, len(after))]
    if max(len(before), len(after)) <= _MAX_MATCHED_LINES:
        blocks = _Matcher(before, after, steps=500 + len(old) + len(new)).get_opcodes()
    marked = []
    for change, start, end, new_start, new_end in blocks:
        marked += [(" " if change == "equal" else "-") + line for line in before[start:end]]
        marked += [f"+{line}" for line in after[new_start:new_end] if change != "equal"]
    return marked
