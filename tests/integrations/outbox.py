"""Look at the outbox of a running server, and act on it as staff."""

import re

import httpx

from tests.support.server import eventually


def deliveries(world, question, **filters):
    return world.server.django(
        f"result = list(Delivery.objects.filter(elicitation={question['id']!r}, **{filters!r})"
        ".order_by('id').values())"
    )


def settled(world, question, state, **filters):
    return eventually(lambda: deliveries(world, question, state=state, **filters), timeout=40)[0]


def make_due(world, question):
    """As if its wait were over."""
    world.server.django(
        "from django.utils import timezone\n"
        f"queued = Delivery.objects.filter(elicitation={question['id']!r}, state='queued')\n"
        "queued.update(due_at=timezone.now())"
    )


def remove_from_chat(world, **party):
    world.server.django(f"Member.objects.filter(chat={world.chat_id!r}, **{party!r}).delete()")


def signing_secret(world):
    return world.agent.get("/webhook").raise_for_status().json()["secret"]


def pages(world):
    """The site as this person's browser has it, without the browser."""
    token = "t" * 32
    return httpx.Client(
        base_url=world.server.url,
        cookies={"elicit_session": world.session, "csrftoken": token},
        headers={"X-CSRFToken": token},
        follow_redirects=True,
        limits=httpx.Limits(max_keepalive_connections=0),
        timeout=60,
        trust_env=False,
        verify=False,
    )


def link_code(world):
    page = pages(world).post("/settings/telegram/link")
    code = re.search(r"/start \w+", page.text)
    assert code, f"{page.status_code} from {page.url}: {page.text}"
    return code[0]


def link(world, telegram):
    """Link a new Telegram account as a person does, and have questions sent to it at once."""
    account = telegram.account()
    account.say(link_code(world))
    saved = pages(world).post("/settings/channels", data={"notify_by_telegram": "on", "notify_delay": 0})
    assert "notifications are saved" in saved.text
    return account
