"""The page that an invitation's link opens."""

from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from elicit_app.chat import accounts
from elicit_app.core import channels, contacts, invitations, sign_in
from elicit_app.core.caller import Caller
from elicit_app.protocol.errors import NotFound

_ENDED = "This invitation has been used or has expired. Sign in, or ask whoever invited you for a new link."


def accept(request: HttpRequest, user_id: int, until: int, token: str) -> HttpResponse:
    """Only its button uses the link up. Nothing presses that, since some mail scanners run scripts."""
    person = invitations.invited_by(user_id, until, token) if user_id < 2**31 else None
    if person:
        reaching = channels.reaching_people().items()
        offers = {name: address for name, channel in reaching if (address := channel.known_address(person))}
        if request.method != "POST":
            return render(request, "elicit/invitation.html", {"invited": person, "offers": offers})
        if sign_in.use_up_links(person):
            auth.login(request, person)
            accounts.offer_a_lasting_way_in(request, person)
            for name in offers.keys() & set(request.POST.getlist("tell")):
                contacts.set_address(Caller.person(person), name, offers[name], is_on=True)
    if request.user.pk != user_id:
        raise NotFound(_ENDED)
    return accounts.after_a_link()
