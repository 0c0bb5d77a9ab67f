"""Groups, and the passing of time, for tests of who a question goes to."""

from datetime import timedelta

from django.db.models import F

from elicit_app.core import payloads, people, timers
from elicit_app.core.caller import SERVER
from elicit_app.models import Elicitation


def group_of(name, *teams):
    group = people.add_group(name)
    people.set_members(group, [team.person for team in teams], by=SERVER)
    return group


def set_group(name, *worlds, server=None):
    """The same, on a running server. Gives the name to assign to."""
    (server or worlds[0].server).django(
        "from elicit_app.core import people\n"
        f"members = User.objects.filter(username__in={[world.user for world in worlds]!r})\n"
        f"people.set_members(people.add_group({name!r}), members, by=SERVER)"
    )
    return f"@{name}"


def remove(world, **party):
    """From the world's chat: its person, unless another party is named."""
    party = party or {"user__username": world.user}
    world.server.django(
        f"chats.remove_member(Member.objects.get(chat={world.chat_id!r}, **{party!r}), by=SERVER)"
    )


def record_of(question):
    return payloads.elicitation(Elicitation.objects.get(pk=question.id))


def happened(question):
    return [name.partition(".")[2] for name in question.events.order_by("seq").values_list("type", flat=True)]


def let_pass(seconds):
    """Age every question, and do what is then due."""
    times = ("created_at", "expires_at", "escalates_at")
    Elicitation.objects.update(**{name: F(name) - timedelta(seconds=seconds) for name in times})
    timers.run_due()
