"""Send an agent an event, signed as the Standard Webhooks specification says."""

import base64
import hmac
import json
import time
from datetime import timedelta

from django.utils import timezone

from elicit_app.core import presence, queries
from elicit_app.core.caller import Caller
from elicit_app.delivery import outbound
from elicit_app.delivery.outcomes import Failed, Skipped
from elicit_app.integrations.webhook import NAME, endpoints, events
from elicit_app.models import Agent, ApiKey, Delivery, Elicitation, Trouble
from elicit_app.runtime import pool

OVERLAP = timedelta(hours=24)


async def send(delivery: Delivery) -> None:
    question = delivery.elicitation
    assert question
    asker = Caller(question.agent.name, NAME, agent_id=question.agent_id)
    earlier_trouble = await pool.run(_prepare, delivery, question, asker)
    body, status = delivery.body.encode(), None
    try:
        response = await outbound.post(delivery.url, body, _headers(delivery.id, body, question.agent))
        status = response.status_code
        if not response.is_success:
            hint = " Redirects are not followed." if response.is_redirect else ""
            wait = outbound.retry_after(response)
            raise Failed(f"HTTP {status}.{hint}", final=status == endpoints.GONE, retry_after=wait)
    except Failed as problem:
        await pool.run(endpoints.fails, question.agent, delivery.url, problem, status)
        raise
    if earlier_trouble:
        await pool.run(endpoints.works, earlier_trouble)
    if delivery.kind == Delivery.Kind.RESULT:
        presence.note_read(question, asker)


def _prepare(delivery: Delivery, question: Elicitation, asker: Caller) -> Trouble | None:
    # Only one that has been put off has an outcome. It would now tell of an open question after its result.
    if delivery.kind == Delivery.Kind.NEWS and delivery.outcome and not question.is_pending:
        raise Skipped("The question has closed since.")
    url = _destination(delivery, question, asker)
    if url != delivery.url:
        delivery.url, delivery.receiver = url, events.receiver(url)
        delivery.save(update_fields=["url", "receiver"])
    return endpoints.admit(question.agent, url)


def _destination(delivery: Delivery, question: Elicitation, asker: Caller) -> str:
    """A callback is a wait by other means, so whatever ends a wait ends it too."""
    agent = question.agent
    if not (agent.is_active and queries.is_member(asker, question.chat_id)):
        raise Skipped("The agent is inactive, or no longer in the chat.")
    if own_url := events.own_url(question, delivery.kind):
        if ApiKey.objects.filter(pk=question.key_id or 0, revoked_at__isnull=False).exists():
            raise Skipped("The key that gave this callback URL is revoked.")
        return own_url
    # Read afresh, so that staff can mend a wrong URL or choice.
    if not agent.callback_url:
        raise Skipped("The agent no longer has a callback URL.")
    if json.loads(delivery.body)["type"] not in events.wanted_by(agent):
        raise Skipped("This event has since been turned off.")
    return agent.callback_url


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
