"""A tool call as parts. Each way of showing an argument takes it, and whatever is left is listed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from elicit_app.calls import summary
from elicit_app.calls.call import Call
from elicit_app.calls.risks import Risk
from elicit_app.cards import arguments, spans
from elicit_app.cards.card import DANGER
from elicit_app.cards.diffs import Differ
from elicit_app.cards.parts import Alert, Comparison, Marked, Part, Prose, ToolCall
from elicit_app.cards.spans import Range
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.records import ElicitationRecord

_EDIT_KEYS = {"old_string", "new_string", "replace_all"}
# More than this are shown as JSON.
_MOST_COMPARISONS = 50


def risks_in(record: ElicitationRecord, *, edited: bool) -> list[Risk]:
    marks = (mark for mark in record.risk_marks if mark.edited == edited)
    return [Risk(mark.reason, mark.argument, mark.start, mark.end) for mark in marks]


def alert(risks: Sequence[Risk], text: str = DANGER) -> Alert:
    return Alert(text, tuple(dict.fromkeys(risk.reason for risk in risks)))


def parts(call: Call, risks: Sequence[Risk]) -> Iterator[Part]:
    risky, left = _ranges(risks), dict(call.arguments)

    def take(name: str) -> Marked:
        return spans.cut(left.pop(name), risky=risky.get(name, ()))

    if call.command:
        yield ToolCall(call.name, call.cwd, command=take(call.command_argument))
        if call.description and "description" not in risky:
            del left["description"]
    elif comparisons := _file_changes(call.name, left, risky):
        yield ToolCall(call.name, call.cwd, path=take("file_path"))
        yield from comparisons
    else:
        yield ToolCall(call.name, call.cwd)
        if call.name == "ExitPlanMode" and _has_words(left, "plan") and "plan" not in risky:
            yield Prose(left.pop("plan"), "markdown", "plan")
    if left:
        yield arguments.listed(left, risky, _in_sight(call, risks))


def descriptions(call: Call, message: str, text_format: str) -> Iterator[Prose]:
    """What the model says of the call. The server's own summary would only repeat it."""
    description = call.description
    if message not in (description, summary.of(call)):
        yield Prose(message, text_format, "question")
    if description:
        yield Prose(description, "plain", "question")


def edit(call: JSONObject, edited: JSONObject, risks: Sequence[Risk]) -> Iterator[Part]:
    """What a person changed, and the risks of the call as they left it."""
    if risks:
        yield alert(risks, "As edited, this may not be reversible.")
    original, in_sight = call["arguments"], _in_sight(Call.of({**call, "arguments": edited}), risks)
    risky, differ = _ranges(risks), Differ()
    changed = [key for key in original | edited if not _is_kept(key, original, edited)]
    for key in changed[:_MOST_COMPARISONS]:
        old, new = (arguments.text_of(side.get(key, "")) for side in (original, edited))
        stretches = differ.compare(old, new, risky.get(key, ()))
        yield Comparison(_caption(key, original, edited), stretches, may_fold=key not in in_sight)
    if rest := changed[_MOST_COMPARISONS:]:
        old, new = (
            jsontext.pretty({key: side[key] for key in rest if key in side}) for side in (original, edited)
        )
        yield Comparison(f"Edited {len(rest)} more", differ.compare(old, new))


def _in_sight(call: Call, risks: Sequence[Risk]) -> set[str]:
    """The arguments that must not fold: a command, and any in which an unmarked risk could lie."""
    if all(risk.argument for risk in risks):
        return {call.shell_argument, *(risk.argument for risk in risks)}
    return set(call.arguments)


def _is_kept(key: str, original: JSONObject, edited: JSONObject) -> bool:
    return key in original and key in edited and jsontext.same(original[key], edited[key])


def _caption(key: str, original: JSONObject, edited: JSONObject) -> str:
    name = arguments.name_of(key)
    if key not in edited:
        return f"Removed {name}"
    if key not in original:
        return f"Added {name} ({arguments.kind_of(edited[key])})"
    was, now = arguments.kind_of(original[key]), arguments.kind_of(edited[key])
    return f"Edited {name}" if was == now else f"Edited {name} (was {was}; now {now})"


def _ranges(risks: Sequence[Risk]) -> dict[str, list[Range]]:
    found = defaultdict(list)
    for risk in risks:
        if risk.argument:
            found[risk.argument].append((risk.start, risk.end))
    return {name: spans.merged(ranges) for name, ranges in found.items()}


def _has_words(given: Mapping[str, Any], name: str) -> bool:
    return isinstance(given.get(name), str) and bool(given[name].strip())


def _file_changes(tool: str, left: JSONObject, risky: dict[str, list[Range]]) -> list[Comparison]:
    """Takes from `left` the arguments that these show."""
    if not _has_words(left, "file_path"):
        return []
    differ = Differ()
    if tool == "Write" and isinstance(left.get("content"), str):
        content = left.pop("content")
        caption = "Replaces whatever the file holds" + ("" if content else ", with nothing")
        return [Comparison(caption, differ.compare("", content, risky.get("content", ())))]
    if tool == "Edit" and _is_replacement(one := {key: left[key] for key in left.keys() & _EDIT_KEYS}):
        for key in one:
            del left[key]
        return [_replacement(one, differ, risky.get("new_string", ()))]
    if tool == "MultiEdit" and _are_replacements(left.get("edits")):
        return [_replacement(each, differ) for each in left.pop("edits")]
    return []


def _are_replacements(edits: Any) -> bool:
    return (
        isinstance(edits, list) and 0 < len(edits) <= _MOST_COMPARISONS and all(map(_is_replacement, edits))
    )


def _is_replacement(given: Any) -> bool:
    if not isinstance(given, dict) or not given.keys() <= _EDIT_KEYS:
        return False
    has_texts = all(isinstance(given.get(key), str) for key in ("old_string", "new_string"))
    return has_texts and isinstance(given.get("replace_all", False), bool)


def _replacement(given: JSONObject, differ: Differ, risky: Sequence[Range] = ()) -> Comparison:
    caption = "Every occurrence" if given.get("replace_all") else "One occurrence"
    return Comparison(caption, differ.compare(given["old_string"], given["new_string"], risky))
