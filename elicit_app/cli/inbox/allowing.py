"""Taking the rules that a card offers, and settling the waiting calls that they cover."""

from elicit_app.calls import kinds
from elicit_app.calls.call import Call
from elicit_app.calls.scopes import Scope
from elicit_app.cards.gist import gist
from elicit_app.cli import output
from elicit_app.cli.inbox.exchange import Exchange, Over
from elicit_app.cli.inbox.prompts import Back, Entry, Lines, Prompt
from elicit_app.client import Client, Elicitation, Rule
from elicit_app.protocol import Action, JSONObject
from elicit_app.protocol.errors import ElicitError

_HOUR = 3600
_SESSION_HOURS = 12
_AGENT_SPANS = {"1 hour": _HOUR, "8 hours": 8 * _HOUR, "7 days": 7 * 24 * _HOUR}
_BACK, _ALLOW = "Back", "Allow them too"


def offer(exchange: Exchange) -> None:
    """Show the exact rules, and ask for how long. It returns only if the person goes back."""
    question = exchange.question
    offered = list(map(Scope.of, question.offered_rules))
    extras = kinds.extras_among(offered, Call.of(question.call or {}))
    scopes = [scope for scope in offered if scope not in extras]
    covered = [f"│ {output.verbatim(scope.words)}".replace("\n", " ⏎ ") for scope in scopes]
    head = f"Approve this call, and from now on let {output.one_line(question.agent)} run without asking:"
    terms = _terms(question)
    exchange.prompter.begin()
    try:
        # Nothing is preselected, so Enter alone makes no rule.
        picked = exchange.choose(
            "\n".join([head, *covered]), [*terms, _BACK], no=_BACK, optional=True, can_go_back=True
        )
    except Back:
        return
    if picked == _BACK:
        return
    # The call first: if its card has changed or closed, the person may not want the rule either.
    exchange.deliver(Action.ACCEPT)
    try:
        if extras and _wants_extras(exchange.prompter, extras):
            scopes += extras
        shared = {"agent": question.agent, **terms[picked]}
        rules = [_make(exchange.client, scope.to_json() | shared) for scope in scopes]
        _offer_to_settle(exchange.client, exchange.prompter, rules)
    except ElicitError as error:
        raise ElicitError(f"The call was approved, but then: {error.message} See `elicit rules`.") from error
    raise Over


def _terms(question: Elicitation) -> dict[str, JSONObject]:
    """What each choice adds to an offered rule."""
    terms: dict[str, JSONObject] = {}
    if question.session:
        in_session = {"session": question.session["id"], "expires_in": _SESSION_HOURS * _HOUR}
        terms[f"In this session, for {_SESSION_HOURS} hours at most"] = in_session
    return terms | {f"In any session, for {span}": {"expires_in": one} for span, one in _AGENT_SPANS.items()}


def _make(client: Client, body: JSONObject) -> Rule:
    rule = client.create_rule(**body)
    output.out(
        output.one_line(f"{rule.id} allows {rule.covers}, until {output.local_time(rule.expires_at)}.")
    )
    return rule


def _wants_extras(prompter: Lines, extras: list[Scope]) -> bool:
    commands = output.one_line(", ".join(scope.command for scope in extras))
    output.out(f"The others of that kind, which still ask, start with:\n│ {commands}")
    return _allows_them_too(prompter, "Keep asking")


def _offer_to_settle(client: Client, prompter: Lines, rules: list[Rule]) -> None:
    """Only those that are listed here are settled, and none that comes meanwhile."""
    covering = {id: rule for rule in rules for id in rule.waiting}
    waiting = [one for one in client.inbox() if one.id in covering] if covering else []
    if not waiting:
        return
    gists = [gist(one.message, one.text_format, one.url, one.schema, one.call) for one in waiting]
    output.out("\n".join(["That also covers these, which are waiting:", *(f"│ {one}" for one in gists)]))
    if not _allows_them_too(prompter, "Leave them waiting"):
        output.out("They are left waiting.")
        return
    settled = 0
    for rule in rules:
        settled += len(client.settle(rule, [one for one in waiting if covering[one.id] is rule]))
    output.out(f"Allowed {settled} of {len(waiting)}.")


def _allows_them_too(prompter: Lines, no: str) -> bool:
    """Without the slash commands, whose question is closed by now."""
    # A script could not know that this prompt would come, so its next line is meant for something else.
    if prompter.is_script:
        return False
    prompter.begin()
    try:
        reply = prompter.ask(Prompt("", [Entry(_ALLOW), Entry(no)], can_go_back=True))
    except (Back, EOFError):
        return False
    return reply.strip().lower() in ("1", "y", "yes", _ALLOW.lower())
