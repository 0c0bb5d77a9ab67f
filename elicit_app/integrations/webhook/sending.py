"""Tell an agent that its question has closed, signed as the Standard Webhooks specification says."""

import base64
import hmac
import time
from datetime import timedelta

from django.utils import timezone

from elicit_app.core import presence, queries
from elicit_app.core.caller import Caller
from elicit_app.delivery import outbound
from elicit_app.delivery.outcomes import Failed, Skipped
from elicit_app.models import Agent, ApiKey, Delivery, Elicitation
from elicit_app.runtime import pool

OVERLAP = timedelta(hours=24)


async def send(delivery: Delivery) -> None:
    question = delivery.elicitation
    assert question
    asker = Caller(question.agent.name, "webhook", agent_id=question.agent_id)
    url = await pool.run(_destination, question, asker)
    body = delivery.body.encode()
    response = await outbound.post(url, body, _headers(delivery.id, body, question.agent))
    status = response.status_code
    if not 200 <= status < 300:
        hint = " Redirects are not followed." if 300 <= status < 400 else ""
        raise Failed(f"HTTP {status}.{hint}", final=status == 410, retry_after=outbound.retry_after(response))
    presence.note_read(question, asker)


def _destination(question: Elicitation, asker: Caller) -> str:
    """A callback is a wait by other means, so whatever ends a wait ends it too."""
    if not (question.agent.is_active and queries.is_member(asker, question.chat_id)):
        raise Skipped("The agent is inactive, or no longer in the chat.")
    if not question.callback_url:
        # Read afresh, so that staff can mend a wrong URL and retry.
        if not question.agent.callback_url:
            raise Skipped("The agent no longer has a callback URL.")
        return question.agent.callback_url
    if ApiKey.objects.filter(pk=question.key_id or 0, revoked_at__isnull=False).exists():
        raise Skipped("The key that gave this callback URL is revoked.")
    return question.callback_url


def _headers(webhook_id: str, body: bytes, agent: Agent) -> dict[str, str]:
    timestamp = str(int(time.time()))
    signed = f"{webhook_id}.{timestamp}.".encode() + body
    secrets = [agent.signing_secret]
    if agent.rotated_at and timezone.now() < agent.rotated_at + OVERLAP:
        secrets.append(agent.old_signing_secret)
    digests = [hmac.digest(base64.b64decode(one.removeprefix("whsec_")), signed, "sha256") for one in secrets]
    return {
        "Content-Type": "application/json",
        "User-Agent": "Elicit",
        "webhook-id": webhook_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{base64.b64encode(digest).decode()}" for digest in digests),
    }
