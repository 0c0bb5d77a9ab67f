"""The ways to make a program write a file, start another, or change the shell. No rule allows them."""

import re
from itertools import pairwise

from elicit_app.calls.programs import COMMAND_OPTIONS, SQL_CLIENTS, TEXT_OPTIONS, Starts
from elicit_app.calls.runs import Run, is_one_of
from elicit_app.calls.words import table

# These write files or run text by their nature, or change what the words after them will mean.
NEVER = table(
    "tee sponge dd ed ex vi vim nano script su trap alias unalias export declare typeset local readonly "
    "unset set shopt enable hash let read readarray mapfile getopts bind complete compgen fc history jobs "
    "wait exec builtin pushd popd umask"
)

OPTIONS = {
    "find": "-delete -fprint -fprint0 -fprintf -fls -files0-from",
    "sed": "-i -I -f --in-place --file",
    "awk": "-f -i -l -E -e -d -o -p -D -W --file --include --load --exec --source --dump-variables "
    "--pretty-print --profile --debug",
    "sort": "-o -T --output --compress-program --temporary-directory",
    "rg": "--pre --hostname-bin",
    "ag": "--pager",
    "bat": "--pager",
    "man": "-P -H -C --pager --html --config-file",
    "less": "-o -O --log-file",
    "tree": "-o -R",
    "file": "-C --compile",
    "date": "-s --set",
    "base64": "-o --output",
    "shuf": "-o --output",
    "iconv": "-o --output",
    "split": "--filter",
    "time": "-o --output",
    "strace": "-o",
    "yq": "-i -s --inplace --in-place --split-exp",
    "perl": "-i",
    "ruby": "-i",
    "printf": "-v",
    "test": "-v -R -t",
    "tar": "-I -F --to-command --use-compress-program --checkpoint-action --info-script --rsh-command",
    "zip": "-T --unzip-command",
    "rsync": "-e --rsh --rsync-path",
    "scp": "-S -o -F",
    "curl": "-o -O -J -D -c -K --output --output-dir --remote-name --remote-name-all --dump-header "
    "--cookie-jar --config --trace --trace-ascii --stderr --libcurl --etag-save --hsts --alt-svc",
    "wget": "-O -o -a -P -e --output-document --output-file --directory-prefix --execute --use-askpass",
    "git": "--output --output-directory --ext-diff --upload-pack --receive-pack --exec --exec-path --extcmd "
    "--config-env --git-dir --work-tree --open-files-in-pager --template --unsafe-paths",
    "make": "-E --eval",
    "go": "-exec -toolexec -vettool --exec --toolexec --vettool",
    "cargo": "--config",
    "npm": "--script-shell --node-options --userconfig",
    "pnpm": "--script-shell --shell-mode",
    "pytest": "--basetemp --pastebin",
}
GIT_OPTIONS = {
    "grep": "-O",
    "clone": "-c -u --config",
    "ls-remote": "-u",
    "archive": "-o",
    "format-patch": "-o",
}
# The same, inside any word: `pytest -o addopts=--basetemp=src` empties that folder.
INSIDE_WORDS = {
    "pytest": re.compile("--basetemp"),
    "curl": re.compile("%output{|--expand-"),
    "go": re.compile("-extld"),
}
GIT_NEVER = table("difftool mergetool")
# These write their second operand.
FILTERS = table("uniq xxd json.tool")

_OPTIONS = {program: table(options) for program, options in OPTIONS.items()}
_OUTPUTS = table("-o -so --output")
# Their options are whole words after one dash, never clusters of letters.
_UNCLUSTERED = table("find go test")

_REGEX = r"(?>[^/\\\n\[]|\\[^\n]|\[\^?[^\]/\\\n\[^][^\]/\\\n\[]*\])*+"
_ADDRESS = rf"(?:\d++|\$|/{_REGEX}/)"
_SED_STEP = (
    rf"(?:{_ADDRESS}(?:,(?:{_ADDRESS}|\+\d++))?)?!? *+(?:[pdq=]|s/{_REGEX}/(?>[^/\\\n]|\\[^\n])*+/[gpI\d]*+)"
)
# Only printing, deleting and replacing: not `w`, `e` or anything harder to read.
_SED_SCRIPT = re.compile(rf"{_SED_STEP}(?> *+; *+{_SED_STEP})*+;?")
_SED_SCRIPTS = table("-e --expression")
_SED_OPTIONS = table("-n -E -r -s -u -z -e --quiet --silent --regexp-extended --expression")
# Anything but `%s`: `%n` assigns, and zsh works out a number as arithmetic, which can start a program.
_PRINTF_ACTS = re.compile(r"%[-\d.]*+[^s]")
# Before any `print`, `>` only compares.
_AWK_ACTS = re.compile(r"system|getline|@|\\\n|\A(?>.*?print).*[|>]", re.DOTALL)


def is_watched(run: Run) -> bool:
    """Whether an option could make it write or start something."""
    return run.program in _OPTIONS or run.program in COMMAND_OPTIONS or run.program in FILTERS


def oversteps(run: Run) -> bool:
    program = run.program
    if program in NEVER or run.starts is Starts.UNSEEN or run.starts is Starts.TEXT:
        return True
    if run.starts and (run.runs_input or (run.starts is Starts.SHELL and run.is_inline)):
        return True
    if run.name in TEXT_OPTIONS and run.has(TEXT_OPTIONS[run.name]):
        return True
    if program in SQL_CLIENTS:
        return run.command.piped_from is not None
    if not is_watched(run):
        return False
    options = _OPTIONS.get(program, frozenset()) | COMMAND_OPTIONS.get(program, frozenset())
    return _is_given(run, options) or _acts_otherwise(run)


def _is_given(run: Run, options: frozenset[str]) -> bool:
    """Any word counts, even one that seems to be a value or to follow `--`: that may be misjudged."""
    for word, following in pairwise([*run.command.words[1 : run.rest or None], ""]):
        if word[:1] != "-" or (following == "/dev/null" and word in _OUTPUTS):
            continue
        if is_one_of(word.partition("=")[0], options):
            return True
        is_cluster = word[:2] != "--" and run.program not in _UNCLUSTERED
        if is_cluster and any(f"-{letter}" in options for letter in set(word)):
            return True
    return False


def _acts_otherwise(run: Run) -> bool:
    if run.program in INSIDE_WORDS:
        return INSIDE_WORDS[run.program].search(" ".join(run.command.words)) is not None
    if run.program == "git":
        return _git_acts(run)
    if run.program == "sed":
        scripts = run.values(_SED_SCRIPTS) or run.operands[:1]
        is_known = all(
            option in _SED_OPTIONS for option in run.options if option[1] == "-" or len(option) == 2
        )
        return not is_known or not all(map(_SED_SCRIPT.fullmatch, scripts))
    if run.program == "printf":
        return any(_PRINTF_ACTS.search(word.replace("%%", "")) for word in run.command.words)
    if run.program == "awk":
        return any(map(_AWK_ACTS.search, run.operands))
    return run.program in FILTERS and len(run.operands) > 1


def _git_acts(run: Run) -> bool:
    if not run.operands:
        return "-c" in run.options
    words, subcommand = run.command.words, run.operands[0]
    if subcommand in GIT_NEVER or any(word.startswith("-c") for word in words[1 : run.places[0]]):
        return True
    if any(word.startswith("ext::") for word in words):
        return True
    return subcommand in GIT_OPTIONS and _is_given(run, table(GIT_OPTIONS[subcommand]))
