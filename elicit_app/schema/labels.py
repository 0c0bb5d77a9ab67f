"""What an option's label says, as far as a short reply could be mistaken about it.

Only a plain Yes or No is ever picked for its words. The longer lists only make a reply be refused.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from elicit_app.schema.fields import Option


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_YES = _set("yes yeah yep sí sì si sim oui ja tak ano evet да так はい 是 是的 예 네")
_NO = _set("no nope não nao non nein nee nej nei nie ne hayır нет ні いいえ 否 不 아니요 아니오")
_THANKS = ((), ("thanks",), ("thank", "you"), ("danke",), ("merci",), ("gracias",), ("grazie",), ("спасибо",))
# A checkbox that is called one of these stands for the whole question.
_VERDICTS = _YES | _set(
    "accept accepted acknowledge acknowledged agree agreed allow allowed answer approval approve approved "
    "confirm confirmation confirmed consent continue decision go ok okay proceed response result sure value"
)
_NEGATIONS = _set("not don't dont never can't cannot won't shouldn't doesn't isn't nicht niet pas не")
_HOLDS_BACK = _set(
    "abandon abort avoid block cancel decline defer deny disable disagree disallow discard dismiss exit "
    "false halt hold ignore keep later leave nah neither nevermind none noop nothing off pause postpone "
    "quit refuse reject retain revert rollback skip stay stop undo veto wait without "
    "abbrechen ablehnen behalten kein keine annuler refuser garder cancelar rechazar mantener manter "
    "annulla annuleren avbryt anuluj отмена отменить 取消 キャンセル 취소"
)
_HOLDING_PHRASES = re.compile(r"no-|(?:do nothing|roll back|go back|maybe later|ask me)\b|不")
_STOP_SIGNS = tuple("👎❌❎🚫⛔🛑✋🙅✖✗✘")
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
# Emoji and Markdown, then "A)", "Option 2:" or "(Recommended)".
_PREAMBLE = re.compile(r"[\W_]*(?::\w+:\W*)?(?:(?:(?:option )?\w[.):\]]|recommended[):\]])[\W_]+)?")
_CLAUSE_END = re.compile(r"[,.;:!?](?!\w)|[(—–，、。]|\s-")
_LEAD_IN = re.compile(r"^(?:(?:should|shall|can|may) (?:i|we)|(?:do you want|would you like|ok)(?: me)? to) ")
_NUMBER = re.compile(r"(?<![\w.,:/-])(#?)v?([0-9]{1,4})(?![0-9]|[.,:/-][0-9])")
# What follows is explanation, and reading it all would make a long label costly.
_READ = 200


class _Parsed(NamedTuple):
    clause: tuple[str, ...]
    whole: tuple[str, ...]
    numbers: frozenset[str]


def words(text: str) -> tuple[str, ...]:
    """Those of the first clause: in "No, keep them" the rest only explains."""
    return _parse(text[:_READ]).clause


def is_just(label: str, word: str) -> bool:
    return _parse(label[:_READ]).whole == (word,)


def yes_and_no(options: list[Option]) -> tuple[list[Option], list[Option]]:
    """Without its opposite, "No cache", "Sim" or "y" may be a name and no answer."""
    yes = [one for one in options if _opens_with(one.label, _YES) or is_just(one.label, "y")]
    no = [one for one in options if _opens_with(one.label, _NO) or is_just(one.label, "n")]
    # Even beside a Yes, "No backup, just drop it" goes ahead.
    plain = [one for one in no if _is_plain_no(one.label)]
    if yes and no:
        return yes, plain
    return (
        [one for one in yes if words(one.label)[:1] == ("yes",)],
        [one for one in plain if words(one.label)[:1] == ("no",)],
    )


def is_negated(label: str) -> bool:
    clause, whole, _ = _parse(label[:_READ])
    return _opens_with(label, _NO) or bool(_NEGATIONS.intersection(clause)) or whole[-1:] == ("no",)


def holds_back(label: str) -> bool:
    """Whether it may well be the answer "no" in other words."""
    is_phrase = _HOLDING_PHRASES.match(" ".join(words(label)))
    has_sign = label.lstrip(" *_`[").startswith(_STOP_SIGNS)
    return has_sign or is_negated(label) or _opens_with(label, _HOLDS_BACK) or bool(is_phrase)


def is_refusal(option: Option) -> bool:
    """The value often tells in English what a label in another language does not."""
    if option.value is False or option.hints.get("action") == "end_turn":
        return True
    return holds_back(option.label) or (isinstance(option.value, str) and holds_back(option.value))


def is_verdict(label: str) -> bool:
    """Whether it only names the answer, as "Confirm" and "Your answer" do."""
    said = words(label)
    return not said or not _VERDICTS.isdisjoint((said[0], said[-1]))


def is_foreign(label: str) -> bool:
    return not label.isascii() and any(letter.isalpha() and not letter.isascii() for letter in _folded(label))


def proposals(question: str) -> list[str]:
    """What its first and last sentences ask to do: "Shall I keep them?" gives "keep them"."""
    sentences = re.split(r"(?<=[.!?:])\s+|\n", f"{question[:_READ]}\n{question[-_READ:]}")
    asked = [" ".join(_WORD.findall(_folded(one))) for one in sentences if "?" in one]
    return [_LEAD_IN.sub("", one).removesuffix(" or not") for one in dict.fromkeys(asked)]


def echo(label: str, proposed: list[str]) -> int:
    """How many of its first words open something that the question proposes, with no alternative."""
    return max((mention(label, one, opening=True) for one in proposed if " or " not in one), default=0)


def mention(label: str, sentence: str, *, opening: bool = False) -> int:
    """How many of its first words stand together in a sentence from `proposals`."""
    said = words(label)
    for count in range(len(said)):
        place = f" {sentence} ".find(f" {' '.join(said[: count + 1])} ")
        if place < 0 or (opening and place > 0):
            return count
    return len(said)


def numbers(label: str) -> frozenset[str]:
    """What might be typed to mean it: "2" for "2 replicas", and "#2" as well for "#2 Fix the build"."""
    return _parse(label[:_READ]).numbers


# Every draw of a card tries several replies on each of its labels.
@lru_cache(maxsize=8192)
def _parse(label: str) -> _Parsed:
    text = _folded(label)
    preamble = _PREAMBLE.match(text)
    rest = text[preamble.end() :] if preamble else text
    found = _NUMBER.findall(re.split(r"[(—–]|\s-\s", text.lstrip("("), maxsplit=1)[0])
    return _Parsed(
        clause=tuple(_WORD.findall(_CLAUSE_END.split(rest or text, maxsplit=1)[0])),
        whole=tuple(one for one in _WORD.findall(text) if one != "recommended"),
        numbers=frozenset(
            typed for sign, digits in found for typed in (str(int(digits)), f"{sign}{int(digits)}")
        ),
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:_READ]).casefold().replace("’", "'")


def _opens_with(label: str, known: frozenset[str]) -> bool:
    return bool(known.intersection(words(label)[:1]))


def _is_plain_no(label: str) -> bool:
    is_numbered = re.search(r"no\. ?[0-9]", _folded(label))
    return not is_numbered and words(label)[1:] in _THANKS
