"""What one reply means for all that an agent sends to that URL: it is failing, slowed, or turned off."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from elicit_app.delivery import queue
from elicit_app.delivery.outcomes import Failed, Throttled
from elicit_app.integrations.webhook import NAME, events
from elicit_app.models import Agent, Delivery, Trouble

State = Delivery.State

GONE = 410
_OVERLOADED = (429, 502, 504)
_SHORTEST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=3), timedelta(minutes=5)
_UNUSED_AFTER = timedelta(days=7)

_RESUME = "choose the agent under Webhooks and run “Resume”"
_IF_OFF = f"This URL is turned off, and its webhooks are held. When it is back, {_RESUME}."
_IF_SLOWED = "All webhooks to this URL are put off, and follow when it takes them again."
_IF_FAILING = f"Mend the receiver or correct its URL. To try again at once, {_RESUME}."


def admit(agent: Agent, url: str) -> Trouble | None:
    """Raise if nothing may go there now. Otherwise give what was last wrong with it, for `works`."""
    trouble = _trouble(agent, url).first()
    if trouble and trouble.is_off:
        raise Failed(f"Held: this URL answered 410, and is turned off. To send it, {_RESUME}.", final=True)
    if trouble and trouble.paused_until and (left := trouble.paused_until - timezone.now()) > timedelta():
        raise Throttled("Put off: this URL asked for fewer requests.", retry_after=left.total_seconds())
    return trouble


def works(trouble: Trouble) -> None:
    """Unless another request, under way at the same time, has just been told to stop."""
    Trouble.objects.filter(pk=trouble.pk, is_off=False, paused_until=trouble.paused_until).delete()


@transaction.atomic
def fails(agent: Agent, url: str, problem: Failed, status: int | None) -> None:
    # A URL is too long for a unique index, so its agent's row is the lock.
    Agent.objects.select_for_update(no_key=True).get(pk=agent.pk)
    trouble = _trouble(agent, url).first()
    trouble = trouble or Trouble(channel=NAME, part=Trouble.Part.ENDPOINT, agent=agent, url=url)
    if trouble.is_off:
        return
    # The rest of a URL may be a secret.
    trouble.reason, trouble.advice = f"{events.receiver(url)}: {problem}", _IF_FAILING
    if status == GONE:
        trouble.is_off, trouble.advice = True, _IF_OFF
    elif status in _OVERLOADED:
        now = timezone.now()
        # As long again as it has been failing, so each pause is about twice the last.
        usual = min(max(now - trouble.since, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        asked = timedelta(seconds=min(max(problem.retry_after, 0), queue.BACKOFF[-1]))
        trouble.paused_until = max(now + (asked or usual), trouble.paused_until or now)
        trouble.advice = _IF_SLOWED
    trouble.save()


@transaction.atomic
def resume(troubles: QuerySet[Trouble]) -> int:
    """Turn these endpoints on, and send what they have missed. Gives how many webhooks that is."""
    count = 0
    for agent in Agent.objects.filter(pk__in=troubles.values("agent")):
        urls = troubles.filter(agent=agent).values("url")
        count += queue.retry(_webhooks(agent).filter(url__in=urls, state__in=(State.QUEUED, State.FAILED)))
    troubles.delete()
    return count


def of(agents: Collection[Agent]) -> QuerySet[Trouble]:
    return Trouble.objects.filter(channel=NAME, agent__in=agents)


def forget_unused() -> None:
    """A URL that one question named may never be called again, so nothing else would clear it."""
    is_live = Q(state=State.QUEUED) | Q(finished_at__gt=timezone.now() - _UNUSED_AFTER)
    for agent in Agent.objects.filter(troubles__channel=NAME).distinct():
        used = _webhooks(agent).filter(is_live).values("url")
        of([agent]).exclude(url__in=used).exclude(url=agent.callback_url).delete()


def _webhooks(agent: Agent) -> QuerySet[Delivery]:
    return Delivery.objects.filter(channel=NAME, elicitation__agent=agent)


def _trouble(agent: Agent, url: str) -> QuerySet[Trouble]:
    return of([agent]).filter(url=url)
