"""Reads a script into its simple commands, wherever in the tree they are."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from elicit_app.calls.parsing import MOST_STEPS, Budget, TooMuch
from elicit_app.calls.words import Span, Word, unquoted

_WORDS = {"word", "number", "raw_string", "ansi_c_string", "=="}
_REDIRECTS = {"file_redirect", "heredoc_redirect", "herestring_redirect"}
_COMMANDS = {"command", "declaration_command", "unset_command"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_OPENING = re.compile(r"\\.|\$\(|`", re.DOTALL)
_BRACKETS = re.compile(r"""\\.|'[^']*'|[()]""", re.DOTALL)
_BACKTICKED = re.compile(r"(?>[^`\\]++|\\.)*+", re.DOTALL)
_ROUGH_TOKEN = re.compile(
    r"""(?P<end>[\n;&|()`])|(?P<write>>+)|(?>'[^'\n]*'|"[^"\n$`]*"|\\.|[^\s;&|()`<>])++""", re.DOTALL
)
_MOST_ROUGH_TOKENS = 3000


@dataclass(slots=True)
class Command:
    words: list[str]
    spans: list[Span]
    assignments: list[str] = field(default_factory=list)
    # The files that its redirects write, each with the span of the whole redirect.
    writes: list[Word] = field(default_factory=list)
    # A heredoc or a here-string, or else the file after `<`.
    input: Word | None = None
    piped_from: "Command | None" = None

    @property
    def span(self) -> Span:
        return self.spans[0][0], self.spans[-1][1]


class Script(NamedTuple):
    commands: list[Command]
    # How many of them, from the first, are outside any substitution.
    outer: int
    # The types of the nodes that join those, with "ERROR" if the parser found one anywhere.
    joints: set[str]
    # Text that runs too, and that the tree did not take apart.
    unread: list[Word]


def read(text: str, budget: Budget) -> Script:
    root = budget.parse(text)
    reader = _Reader(text)
    joints = reader.read(root)
    outer = len(reader.commands)
    while reader.inner:
        reader.search(reader.inner.pop())
    if root.has_error:
        joints.add("ERROR")
        reader.commands += _roughly(text)
    return Script(reader.commands, outer, joints, reader.unread)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.commands: list[Command] = []
        self.inner: list[Node] = []
        self.unread: list[Word] = []

    def read(self, top: Node) -> set[str]:
        """Reads statements in order, and leaves what is inside their words for `search`."""
        joints = set()
        last: Command | None = None
        stack = [(node, False) for node in reversed(top.children)]
        source: Command | None = None
        while stack:
            node, is_piped = stack.pop()
            kind = node.type
            joints.add(kind)
            if kind in _COMMANDS:
                last = self._command(node, source if is_piped else None)
            elif kind in _REDIRECTS:
                last = last or self._begin(None)
                stack += [(rest, False) for rest in reversed(self._redirect(node, last))]
            elif kind in ("|", "|&"):
                source = last
                if stack:
                    stack[-1] = (stack[-1][0], True)
            elif kind in _SUBSTITUTIONS or kind == "expansion":
                self.inner.append(node)
            elif node.child_count:
                stack += [(child, is_piped) for child in reversed(node.children)]
        return joints

    def search(self, node: Node) -> None:
        """Finds the commands inside a word. To tree-sitter, the brackets of `time (a)` are one."""
        kind = node.type
        if kind == "expansion":
            self._find_substitutions(node.start_byte, node.end_byte)
        elif kind not in _SUBSTITUTIONS and kind != "subshell":
            self.inner += node.children
        elif self.text[node.start_byte] == "`" and "\\" in self._source(node):
            self._find_substitutions(node.start_byte, node.end_byte)
        else:
            first = len(self.commands)
            self.read(node)
            if self.text[node.start_byte] == ">" and first < len(self.commands):
                self.commands[first].piped_from = self.commands[0]

    def _begin(self, piped_from: Command | None) -> Command:
        self.commands.append(Command([], [], [], [], None, piped_from))
        return self.commands[-1]

    def _command(self, node: Node, piped_from: Command | None) -> Command:
        command = self._begin(piped_from)
        for child in node.children:
            kind = child.type
            if kind in _REDIRECTS:
                self.inner += self._redirect(child, command)
            elif kind == "variable_assignment" and not command.words:
                command.assignments.append(self._source(child))
                self.inner.append(child)
            elif kind != "comment":
                command = self._add(child, kind, command)
        return command

    def _add(self, node: Node, kind: str, command: Command) -> Command:
        start, end = node.byte_range
        source = self.text[start:end]
        if kind not in _WORDS and ("$" in source or "`" in source or "(" in source):
            self.inner.append(node)
        if source[:1] == "\n":
            # tree-sitter takes a line that starts with a backslash for more of the line before.
            source = source.lstrip()
            start = end - len(source)
            command = self._begin(None) if command.words else command
        elif command.spans:
            before, gap_start = command.spans[-1]
            gap = self.text[gap_start:start]
            if gap != " " and not (gap := gap.replace("\\\n", "")):
                # And it splits a word that is continued on the next line.
                command.words[-1] += unquoted(source)
                command.spans[-1] = (before, end)
                return command
            if "\n" in gap and command.input is None:
                command = self._begin(None)
        command.words.append(unquoted(source))
        command.spans.append((start, end))
        return command

    def _redirect(self, node: Node, command: Command) -> list[Node]:
        """Gives back the statements that tree-sitter hangs on a heredoc, as in `cat <<END | sh`."""
        rest: list[Node] = []
        operator, has_target, expands = "", node.type == "heredoc_redirect", True
        for child in node.children:
            kind = child.type
            if kind == "heredoc_start":
                expands = not any(quote in self._source(child) for quote in "'\"\\")
            elif kind == "heredoc_body":
                command.input = Word(self._source(child), child.byte_range)
                if expands:
                    self._find_substitutions(*child.byte_range)
            elif not child.is_named and not operator:
                operator = kind
            elif kind in ("file_descriptor", "heredoc_end"):
                continue
            elif rest or kind in _REDIRECTS or kind in ("pipeline", "&&", "||"):
                rest.append(child)
            elif has_target or operator.endswith("-"):
                command = self._add(child, kind, command)
            else:
                has_target = True
                self.inner.append(child)
                target = unquoted(self._source(child))
                if operator == ">&" and ("$(" in target or "`" in target):
                    # bash expands this word twice, so quotes do not stop it.
                    self.unread.append(Word(target, child.byte_range))
                if ">" in operator:
                    command.writes.append(Word(target, (node.start_byte, child.end_byte)))
                else:
                    command.input = Word(target, child.byte_range)
        return rest

    def _find_substitutions(self, position: int, end: int) -> None:
        """In a heredoc or `${...}`, tree-sitter misses some and reports no error."""
        while opening := _OPENING.search(self.text, position, end):
            start = position = opening.end()
            if opening[0] == "`":
                inside = _BACKTICKED.match(self.text, start, end)
                stop = inside.end() if inside else end
                script = re.sub(r"\\([`$\\])", r"\1", self.text[start:stop])
            elif opening[0] == "$(":
                stop = self._closing(start, end)
                script = self.text[start:stop]
            else:
                continue
            self.unread.append(Word(script, (start, stop)))
            if len(self.unread) > MOST_STEPS:
                raise TooMuch
            position = stop + 1

    def _closing(self, start: int, end: int) -> int:
        depth = 1
        for bracket in _BRACKETS.finditer(self.text, start, end):
            depth += {"(": 1, ")": -1}.get(bracket[0], 0)
            if not depth:
                return bracket.start()
        return end

    def _source(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte]


def _roughly(text: str) -> list[Command]:
    """Splits at every operator. A broken tree can leave out commands that bash would run."""
    commands = [Command([], [])]
    is_target = False
    for count, token in enumerate(_ROUGH_TOKEN.finditer(text)):
        if count > _MOST_ROUGH_TOKENS:
            raise TooMuch
        last = commands[-1]
        if token["end"]:
            commands.append(Command([], [], piped_from=last if token[0] == "|" and last.words else None))
        elif is_target:
            last.writes.append(Word(unquoted(token[0]), token.span()))
        elif not token["write"] and (last.words or "=" not in token[0]):
            last.words.append(unquoted(token[0]))
            last.spans.append(token.span())
        is_target = bool(token["write"])
    return commands
