"""Simple regular expressions in plain words."""

import re

_ESCAPED = r"\\[-.^$*+?()\[\]{}|/\\]"
_MEMBER = rf"\\[dw]|{_ESCAPED}|[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]|[^-\[\]\\]"
_ATOM = rf"\\[dw]|{_ESCAPED}|\[(?!\^)-?(?>{_MEMBER})++-?\]|[^\\^$*+?()\[\]{{}}|]"
_PIECE = re.compile(rf"({_ATOM})([*+?]|\{{[0-9]+(?:,[0-9]*)?\}}|)")
_SIMPLE = re.compile(rf"(?P<start>\^?)(?P<body>(?>{_PIECE.pattern})++)(?P<end>\$?)")
_VERBS = {"^$": "be", "^": "start with", "$": "end with", "": "contain"}
_NOUNS = {"a-z": "small letter", "A-Z": "capital letter", "0-9": "digit", " ": "space"}
_COUNTS = {"": "1", "?": "at most 1", "+": "1 or more", "*": "any number of"}
_LONGEST = 120


def in_words(pattern: str) -> str:
    """Words to follow "It must ", or "" if there are none that are true and brief."""
    simple = _SIMPLE.fullmatch(pattern)
    # Inside brackets, some engines read && and ~~ as operators.
    if simple is None or not pattern.isprintable() or re.search("&&|~~", pattern):
        return ""
    start, end, pieces = simple["start"], simple["end"], _PIECE.findall(simple["body"])
    if pieces[0] == (".", "*"):
        start, pieces = "", pieces[1:]
    if pieces[-1:] == [(".", "*")]:
        end, pieces = "", pieces[:-1]
    # Where there is no anchor anything may follow, so an upper limit would be untrue.
    edges = ([] if start else pieces[:1]) + ([] if end else pieces[-1:])
    if not pieces or any(re.search(r"[*?]|,[0-9]|\{0", count) for _, count in edges):
        return ""
    atom, count = pieces[0]
    if start and end and len(pieces) == 1 and count in ("+", "*") and atom != ".":
        words = f"have only {_listed(_kinds(atom, 's'), 'and')}"
    else:
        words = f"{_VERBS[start + end]} {_sequence(pieces)}"
    return words if len(words) <= _LONGEST else ""


def _sequence(pieces: list[tuple[str, str]]) -> str:
    phrases: list[str] = []
    literal = ""
    for atom, count in pieces:
        if count or atom in (".", r"\d", r"\w") or atom.startswith("["):
            phrases.append(_counted(atom, count))
            literal = ""
            continue
        if literal:
            phrases.pop()
        literal += atom[-1]
        phrases.append("a space" if literal == " " else f"“{literal}”")
    return ", then ".join(phrases)


def _counted(atom: str, count: str) -> str:
    amount = _COUNTS.get(count) or count.replace(",}", " or more").replace(",", " to ").strip("{}")
    plural = "" if amount in ("1", "at most 1") else "s"
    kinds = _kinds(atom, plural)
    if len(kinds) > 1:
        return f"{amount} character{plural} ({_listed(_kinds(atom, 's'), 'or')})"
    return f"{amount} {kinds[0]}"


def _kinds(atom: str, plural: str) -> list[str]:
    """What one character may be."""
    if atom == ".":
        return [f"character{plural}"]
    members: list[str] = []
    for member in re.findall(f"{_MEMBER}|-", atom[1:-1]) if atom.startswith("[") else [atom]:
        members += {r"\d": ["0-9"], r"\w": ["a-z", "A-Z", "0-9", "_"]}.get(member, [member])
    nouns = _NOUNS | {"a-z": "letter", "A-Z": "letter"} if {"a-z", "A-Z"} <= set(members) else _NOUNS
    return list(dict.fromkeys(nouns[one] + plural if one in nouns else _quoted(one) for one in members))


def _quoted(member: str) -> str:
    return f"“{member[0]}” to “{member[2]}”" if len(member) == 3 else f"“{member[-1]}”"


def _listed(kinds: list[str], joiner: str) -> str:
    return f"{', '.join(kinds[:-1])} {joiner} {kinds[-1]}" if len(kinds) > 1 else kinds[0]
