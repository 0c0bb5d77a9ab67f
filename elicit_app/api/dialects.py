"""Other tools' own parameters in, their own results out."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.views import APIView

from elicit_app import dialects
from elicit_app.api import inputs, outputs
from elicit_app.api.elicitations import created
from elicit_app.api.endpoint import endpoint
from elicit_app.core import asking, chats, policy, templates
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.dialects.parameters import Parameters
from elicit_app.http import rest
from elicit_app.protocol.errors import Invalid, Problem


class AskView(APIView):
    @endpoint(
        "ask", outputs.CreatedElicitation, body=OpenApiTypes.OBJECT, query=inputs.TargetChat, creates=True
    )
    def post(self, request: Request, caller: Caller, dialect: str, chat_id: str = "") -> HttpResponse:
        """Ask in the parameters of `attune`, `claude`, `ht`, `omnis` or `unipi`.

        Once the question is closed, its `result` is that tool's own result. Needs an agent key.
        """
        policy.require_agent(caller)
        question = _question(dialect, request.data)
        try:
            return created(ask(chat_id, question, caller, rest.idempotency_key(request)))
        except Invalid as error:
            names = {"schema": dialects.FORM_PARAMETERS[dialect]}
            raise Invalid(Problem(names.get(field, field), text) for field, text in error.problems) from None


def ask(chat_id: str, question: Question, by: Caller, key: str | None) -> asking.Asked:
    if not chat_id:
        # A question that is refused must not leave a new chat behind.
        question.check()
        chat_id = chats.default_chat(by=by).id
    return asking.ask(chat_id, question, by=by, key=key)


def _question(dialect: str, body: Any) -> Question:
    given = Parameters(body)
    if dialect != "attune" or "template" not in given or "form" in given:
        return Question(**dialects.question(dialect, body))
    template = templates.find_attune(given.given.pop("template"))
    slots = given.mapping("slots")
    given.finish()
    return templates.cast(template, slots, parameters={**given.given, "slots": None})
