"""What a person does to questions."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from elicit_app.client.connection import given, ids_of
from elicit_app.client.questions import Questions
from elicit_app.client.records import Elicitation
from elicit_app.client.steps import Steps, operation
from elicit_app.client.transport import rebuilt
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import ElicitError


class Answers(Questions):
    @operation
    def inbox(self, *, limit: int | None = None) -> Steps[list[Elicitation]]:
        """What is yours to answer, by priority and then by age. Needs a personal key."""
        return list(map(Elicitation, (yield from self._pages("/inbox", limit=limit))))

    @operation
    def respond(
        self,
        question: Elicitation | str,
        action: Literal["accept", "decline", "cancel"] | str,
        content: JSONObject | None = None,
        *,
        arguments: JSONObject | None = None,
        comment: str | None = None,
        launch: Literal["direct", "compact"] | str | None = None,
        revision: int | None = None,
    ) -> Steps[Elicitation]:
        """Needs a personal key. With the `revision` that was read, accepting another raises `CardChanged`.

        `arguments` approves a call with those in place of all that it asked for.
        """
        fields = {"action": action, "content": content, "comment": comment, "launch": launch}
        return (yield from self._act(question, "respond", arguments=arguments, revision=revision, **fields))

    @operation
    def decide(
        self,
        questions: Iterable[Elicitation | str],
        action: Literal["accept", "decline", "cancel"] | str,
        *,
        comment: str | None = None,
    ) -> Steps[list[Elicitation | ElicitError]]:
        """Respond to several, and give each one's outcome or error. Needs a personal key.

        It accepts none that takes two steps or has fields.
        """
        if not (ids := ids_of(questions)):
            return []
        reply = yield from self._call("POST", "/decisions", given(ids=ids, action=action, comment=comment))
        return [rebuilt(one["error"]) if "error" in one else Elicitation(one) for one in reply["results"]]

    @operation
    def reassign(
        self, question: Elicitation | str, to: str, *, comment: str | None = None
    ) -> Steps[Elicitation]:
        """Hand a question that is assigned to you to another person in its chat. Needs a personal key."""
        return (yield from self._act(question, "reassign", to=to, comment=comment))

    @operation
    def snooze(self, question: Elicitation | str, until: datetime | None) -> Steps[Elicitation]:
        """Hide it from your own inbox until then, or with `None` bring it back. Needs a personal key."""
        return (yield from self._act(question, "snooze", until=until and until.astimezone().isoformat()))
