"""`demo`: a scripted agent that asks one question of each kind and repeats each answer back."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from elicit_app.cli import arguments, output, waiting
from elicit_app.cli.arguments import Command
from elicit_app.cli.demo import ATTACHED, TOUR
from elicit_app.client import Client, Elicitation, Status
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import AlreadyClosed
from elicit_app.schema.compile import compile_form
from elicit_app.schema.summary import summarize, with_files_named

_WELCOME = (
    "Hello. I am a scripted agent with {count} to ask, and I act on none of your answers. "
    "**Decline** skips a question, and **Cancel** ends the tour."
)
_REPLY = "I am only a script, so I cannot explain more. A real agent would answer you here."


def demo(parser: ArgumentParser) -> Command:
    tour = dict(TOUR)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"only these: {', '.join(tour)}")
    parser.add_argument("--no-wait", action="store_true", help="ask them all at once, and exit")
    arguments.add_chat(parser)

    def run(args: Namespace) -> int:
        if unknown := [kind for kind in args.kinds if kind not in tour]:
            parser.error(f"there is no kind {unknown[0]!r}")
        kinds = args.kinds or list(tour)
        client = arguments.agent(chat_id=args.chat_id)
        if args.no_wait:
            for kind in kinds:
                output.out(f"{client.create(**_body(client, kind)).id} {kind}")
            return 0
        output.tell(f"Answer at {client.get_chat().link}")
        client.say(_WELCOME.format(count="one question" if len(kinds) == 1 else f"{len(kinds)} questions"))
        for position, kind in enumerate(kinds, 1):
            with waiting.progress(f"{position} of {len(kinds)}: {kind}"):
                found = _ask(client, _body(client, kind))
            client.say(_repeat_back(found), text_format="plain")
            approved = {"arguments": found.arguments} if found.call else {}
            output.emit({"kind": kind, "status": found.status, "content": found.content, **approved})
            if found.status is Status.CANCELLED:
                return waiting.EXIT_CODES[found.status]
        client.say('That is the tour. Ask your own with `elicit ask "Your question"`.')
        return 0

    return run


def _body(client: Client, kind: str) -> JSONObject:
    files = [client.upload(content, name=name) for name, content in ATTACHED.get(kind, {}).items()]
    return {**dict(TOUR)[kind], "attachments": files or None}


def _ask(client: Client, body: JSONObject) -> Elicitation:
    question = client.create(**body)
    try:
        while (question := client.wait(question, wake_on_message=True)).pending:
            client.say(_REPLY, about=question)
    except KeyboardInterrupt:
        with suppress(AlreadyClosed):
            client.cancel(question, "The demo was stopped.")
        raise
    if (question.handoff or {}).get("action") == "new_session":
        client.report_handoff(question, "failed", "The demo cannot start a session.")
    return question


def _repeat_back(found: Elicitation) -> str:
    if found.accepted and found.call:
        who = "Your rule approved it, so you were not asked" if found.rule_id else "You approved it"
        lines = [f"{who}. I would run: {found.value['command']}"]
    elif found.accepted:
        answers = summarize(compile_form(found.schema), found.content or {}) if found.schema else []
        answers = with_files_named(answers, found.files)
        lines = ["You answered:" if answers else "You confirmed."]
        lines += [f"{line.label}: {line.text}{line.was and f' (was {line.was})'}" for line in answers]
    else:
        ending = "the tour ends here" if found.status is Status.CANCELLED else "I take it as no answer"
        lines = [f"That one was {found.status.lower()}, so {ending}."]
    return "\n".join([*lines, *([f"Your comment: {found.comment}"] if found.comment else [])])
