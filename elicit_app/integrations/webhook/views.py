from drf_spectacular.utils import OpenApiCallback, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from elicit_app.api import outputs
from elicit_app.api.endpoint import endpoint
from elicit_app.core import policy
from elicit_app.core.caller import Caller
from elicit_app.integrations.webhook import events
from elicit_app.models import Agent


class Webhook(serializers.Serializer):
    secret = serializers.CharField(help_text="Verifies this agent's webhooks. It starts with `whsec_`.")
    callback_url = serializers.CharField(
        allow_null=True, help_text="For questions that name none. Staff set it."
    )
    events = serializers.ListField(
        child=serializers.ChoiceField(events.TYPES), help_text="The types that it is sent. Staff choose them."
    )


class WebhookEvent(serializers.Serializer):
    type = serializers.ChoiceField(events.TYPES)
    timestamp = serializers.DateTimeField()
    data = outputs.Elicitation()  # type: ignore[assignment]


_CALL = OpenApiCallback(
    "event",
    "{$response.body#/callback_url}",
    extend_schema(
        description="Signed as Standard Webhooks specifies. Any 2xx is success.",
        request=WebhookEvent,
        responses={"2XX": None},
    ),
)


class WebhookView(APIView):
    @extend_schema(callbacks=[_CALL])
    @endpoint("get_webhook", Webhook)
    def get(self, request: Request, caller: Caller) -> Response:
        """The secret that your webhooks are signed with. Needs an agent key."""
        policy.require_agent(caller)
        agent = Agent.objects.get(pk=caller.agent_id or 0)
        settings = {"callback_url": agent.callback_url or None, "events": events.wanted_by(agent)}
        return Response({"secret": agent.signing_secret, **settings})
