from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.views import APIView

from elicit_app.api import inputs, outputs
from elicit_app.api.endpoint import endpoint, reply
from elicit_app.core import own_agents
from elicit_app.core.caller import Caller
from elicit_app.http import rest


class AgentsView(APIView):
    @endpoint("create_agent", outputs.CreatedAgent, body=inputs.NewAgent, creates=True)
    def post(self, request: Request, caller: Caller) -> HttpResponse:
        """Connect an agent of your own, which may ask only you. Needs a personal key."""
        own_agents.require_allowed(caller)
        name = rest.parse(inputs.NewAgent, request.data)["name"]
        repeat_key = rest.idempotency_key(request)
        agent, key, chat, is_new = own_agents.connect(name, by=caller, idempotency_key=repeat_key)
        response = reply({"name": agent.name, "key": key, "chat_id": chat.id}, status=201 if is_new else 200)
        response["Cache-Control"] = "no-store"
        return response
