from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from elicit_app.api.endpoint import endpoint
from elicit_app.core import policy
from elicit_app.core.caller import Caller
from elicit_app.models import Agent


class Webhook(serializers.Serializer):
    secret = serializers.CharField(help_text="Verifies this agent's webhooks. It starts with `whsec_`.")
    callback_url = serializers.CharField(
        allow_null=True, help_text="For questions that name none. Staff set it."
    )


class WebhookView(APIView):
    @endpoint("get_webhook", Webhook)
    def get(self, request: Request, caller: Caller) -> Response:
        """The secret that your webhooks are signed with. Needs an agent key."""
        policy.require_agent(caller)
        agent = Agent.objects.get(pk=caller.agent_id or 0)
        return Response({"secret": agent.signing_secret, "callback_url": agent.callback_url or None})
