"""Risks in SQL, and the plainest ones in inline code."""

import re
from collections.abc import Iterator

from elicit_app.calls import reasons, risky_paths
from elicit_app.calls.parsing import LONGEST
from elicit_app.calls.words import Span

_SQL_HINT = re.compile(r"(?i)drop|delete|truncate|update")
_COMMENTS = r"--[ \t][^\n]*|--[^\n;]*|/\*(?!!).*?(?:\*/|\Z)"
# Databases differ on whether a backslash escapes a quote.
_NOT_SQL = (
    re.compile(rf"'[^']*+'|{_COMMENTS}", re.DOTALL),
    re.compile(rf"'(?>[^'\\]|\\.)*+(?:'|\Z)|{_COMMENTS}", re.DOTALL),
)
_NAME = r"""[\w."`\[\]${}-]++"""
_DROPS = re.compile(
    rf"""(?ix) \b(?:
        drop \s++ (?:(?:materialized|foreign|temporary)\s++)?
        (?:table|database|schema|view|index|keyspace|column|collection|sequence|user|role|owned|function
          |procedure|policy|trigger|type|extension|partition) \b
      | truncate \s++ (?:table\b | (?:only\s++)? {_NAME} \s*+ (?:,|\Z|cascade|restart))
      | delete \s++ (?:{_NAME}\s++)? from \s++ {_NAME}
      | alter \s++ table \s++ {_NAME} \s++ drop \s++ (?!constraint)
    )"""
)
_UPDATE = re.compile(rf"(?i)\s*+update\s++(?:only\s++)?{_NAME}\s++(?:(?:as\s++)?\w++\s++)?set\b")
_WHERE = re.compile(r"(?i)\bwhere\b")
_STATEMENT = re.compile(r"[^;\s][^;]*")
_SQL = re.compile(r"(?i)\s*+(select|insert|update|delete|drop|alter|create|truncate|with|begin|--|/\*)")

CODE = {
    reasons.DELETES: r"""
        \b(rmtree|rmSync|unlinkSync|rmdirSync|rm_rf|rm_r|os\.(remove|unlink|removedirs)|fs\.rm|File\.delete)\s?\(
      | \.(unlink|rmdir|promises\.rm)\( | \bFileUtils\.rm | \bunlink[ ]glob
      | \b(system|exec|execSync|run|call|popen)[ (]\[?f?["']rm[ "']
    """,
    reasons.DROPS_DATA: r"""
        \.(dropDatabase|drop_database|drop_all|deleteMany|delete_many|flushall|flushdb)\( | \.drop\(\)
      | \.(delete_all|destroy_all)\b | \.(all|filter|exclude|query)\([^\n]{0,200}?\)\.delete\(
      | \bdb\.\w{1,100}\.(remove|deleteOne)\(
      | \bexecute\w{0,6}\((text\()?f?["']{1,3}\s{0,20}(?i:drop|truncate|delete)\s
    """,
}
_CODE = {reason: re.compile(pattern, re.VERBOSE) for reason, pattern in CODE.items()}
_PATH = r"""["'](?P<path>[^"'\n]{1,200})["']"""
_WRITES = (
    re.compile(rf"""open\((?:[\w.]{{1,30}}\()?{_PATH}\)?,\s?["'][wax]"""),
    re.compile(rf"Path\({_PATH}\)(?:\.expanduser\(\))?\.write_"),
    re.compile(rf"(?:write|append)File(?:Sync)?\({_PATH}"),
)


def is_sql(text: str) -> bool:
    return _SQL.match(text) is not None


def in_sql(text: str) -> Iterator[tuple[str, Span]]:
    if not _SQL_HINT.search(text):
        return
    if len(text) > LONGEST:
        yield reasons.UNREAD, (0, 0)
        return
    for pattern in _NOT_SQL if "\\" in text else _NOT_SQL[:1]:
        bare = pattern.sub(lambda match: " " * len(match[0]), text)
        for match in _STATEMENT.finditer(bare):
            statement = match[0].rstrip()
            span = match.start(), match.start() + len(statement)
            if _DROPS.search(statement):
                yield reasons.DROPS_DATA, span
            elif _UPDATE.match(statement) and not _WHERE.search(statement):
                yield reasons.CHANGES_ALL_ROWS, span


def in_code(text: str) -> Iterator[tuple[str, Span]]:
    for reason, pattern in _CODE.items():
        if match := pattern.search(text):
            yield reason, match.span()
    for pattern in _WRITES:
        for match in pattern.finditer(text):
            if reason := risky_paths.reason_for(match["path"].lower()):
                yield reason, match.span("path")
