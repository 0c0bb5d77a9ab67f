"""Bringing people in, one by name or several by address. Both end on a page with their links."""

import secrets
from functools import partial
from typing import Any

from django import forms
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from elicit_app.admin import choices, pasted_addresses
from elicit_app.admin.base import Screen, staff
from elicit_app.admin.cautions import Caution, CautiousForm
from elicit_app.core import invitations, names
from elicit_app.core.invitations import Invitee
from elicit_app.models import Delivery
from elicit_app.protocol.errors import Invalid, NotFound

MOST_AT_ONCE = 100
_BATCHES = "invited"
_BATCHES_KEPT = 5
_QUOTED = 10


class _PlacesForm(CautiousForm, forms.Form):
    """Where they go: only the kinds of place that this member of staff could put them in anyway."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(
            request.POST if request.method == "POST" else None, initial=dict(request.GET.lists())
        )
        if choices.may_group(request):
            groups = self.fields["groups"] = choices.groups(label="Groups")
            choices.offer_groups(groups, request)
        if choices.may_add_to_chats(request):
            note = "They see only the questions of chats that they are in, whatever their groups."
            chats = self.fields["chats"] = choices.chats(label="Chats", help_text=note)
            choices.offer_chats(chats, request)
        if choices.may_grant(request):
            self.fields["agents"] = choices.agents(
                label="Agents", help_text="These may start a chat with them."
            )

    @property
    def places(self) -> invitations.Places:
        return invitations.Places(*(self.cleaned_data.get(kind, ()) for kind in invitations.Places._fields))

    def invitees(self) -> list[Invitee]:
        raise NotImplementedError


class OnePersonForm(_PlacesForm):
    username = UsernameField(
        max_length=150, validators=[User.username_validator], help_text="Letters, digits and @ . + - _"
    )
    email = forms.EmailField(label="Email address", required=False, max_length=254)

    def clean_username(self) -> str:
        if fault := names.fault(User, self.cleaned_data["username"]):
            raise forms.ValidationError(fault)
        return str(self.cleaned_data["username"])

    def invitees(self) -> list[Invitee]:
        return [Invitee(self.cleaned_data["email"], username=self.cleaned_data["username"])]

    def foresee(self) -> Caution | None:
        address = self.cleaned_data["email"].lower()
        holders = invitations.holders([address])[address] if address else []
        return Caution(f"{choices.listed(holders)} already has that address.") if holders else None


class SeveralPeopleForm(_PlacesForm):
    addresses = forms.CharField(
        label="Email addresses",
        max_length=50_000,
        widget=forms.Textarea({"rows": 6, "spellcheck": "false", "autocapitalize": "none"}),
        help_text=f"Paste up to {MOST_AT_ONCE}, from a mail, a list or a spreadsheet.",
    )

    def clean_addresses(self) -> pasted_addresses.Pasted:
        pasted = pasted_addresses.read(self.cleaned_data["addresses"])
        if pasted.malformed:
            raise forms.ValidationError(
                [f"“{one}” is no email address." for one in pasted.malformed[:_QUOTED]]
            )
        if not pasted.names:
            raise forms.ValidationError("There is no email address in this.")
        if len(pasted.names) > MOST_AT_ONCE:
            raise forms.ValidationError(
                f"That is {len(pasted.names)}. Invite at most {MOST_AT_ONCE} at once."
            )
        return pasted

    def invitees(self) -> list[Invitee]:
        return [Invitee(address, name) for address, name in self.cleaned_data["addresses"].names.items()]

    def foresee(self) -> Caution | None:
        pasted = self.cleaned_data["addresses"]
        items = [f"“{words}” is no address, and is passed over." for words in pasted.passed_over[:_QUOTED]]
        # People type their own addresses, unchecked, so an account may claim one that is somebody else's.
        for address, holders in invitations.holders(pasted.names).items():
            if reason := invitations.why_left_out(holders):
                items.append(f"{address} is left out. {reason}")
            elif holders:
                items.append(f"{address} is the address of {holders[0]}, who joins what you ticked.")
        return Caution("Check these before anyone is invited.", items) if items else None


def add_one(screen: Screen, request: HttpRequest) -> HttpResponse:
    return _invite(screen, request, OnePersonForm, "Add a person", verb="Save")


def invite_several(screen: Screen, request: HttpRequest) -> HttpResponse:
    return _invite(screen, request, SeveralPeopleForm, "Invite people", verb="Invite")


def _invite(screen: Screen, request: HttpRequest, kind: type[_PlacesForm], title: str, verb: str) -> Any:
    if not screen.has_add_permission(request):
        raise PermissionDenied
    form = kind(request)
    if form.is_valid():
        try:
            return redirect("admin:auth_user_invited", _bring_in(screen, request, form))
        except Invalid as error:
            form.add_error(None, error.problems[0].message)
    context = {"form": form, "verb": verb, "days": invitations.DAYS, "has_mail": invitations.can_be_sent()}
    return screen.page(request, "person/invite", title, **context)


def _bring_in(screen: Screen, request: HttpRequest, form: _PlacesForm) -> str:
    """Gives the name of the batch. The session keeps what became of each person, but no link."""
    until, gets_a_link, rows = invitations.deadline(), partial(_gets_a_link, screen, request), []
    invited, mails = invitations.invite(form.invitees(), form.places, until, gets_a_link, by=staff(request))
    for address, person, left_out in invited:
        row: dict[str, Any] = {"address": address, "id": person and person.pk, "left_out": left_out}
        if person in mails:
            mail = mails[person]
            row |= {"is_invited": True, "mail": mail and mail.id}
        rows.append(row)
    batch = secrets.token_hex(8)
    earlier = list(request.session.get(_BATCHES, {}).items())[1 - _BATCHES_KEPT :]
    request.session[_BATCHES] = {**dict(earlier), batch: {"until": until, "rows": rows}}
    return batch


def outcome(screen: Screen, request: HttpRequest, batch: str) -> HttpResponse:
    """A page of its own, so that neither a reload nor a double tap loses the links."""
    if not screen.has_add_permission(request):
        raise PermissionDenied
    kept = request.session.get(_BATCHES, {}).get(batch)
    if kept is None or invitations.is_over(kept["until"]):
        raise NotFound("These invitations are no longer listed. A person's own page makes them a new link.")
    people = User.objects.in_bulk([row["id"] for row in kept["rows"] if row["id"]])
    mails = Delivery.objects.in_bulk([row["mail"] for row in kept["rows"] if row.get("mail")])
    rows = [{**row, "person": people.get(row["id"])} for row in kept["rows"]]
    for row in rows:
        if row.get("is_invited") and _gets_a_link(screen, request, row["person"]):
            mail = mails.get(row["mail"])
            row["link"] = invitations.link(row["person"], kept["until"])
            row["not_mailed"] = _why_not_mailed(row["address"], mail)
            row["is_queued"] = mail and mail.state == Delivery.State.QUEUED
    linked = [row for row in rows if "link" in row]
    return screen.page(
        request, "person/invited", "Invitations", rows=rows, linked=linked, days=invitations.DAYS
    )


def _why_not_mailed(address: str, mail: Delivery | None) -> str:
    """Nothing if it was, or has yet to be tried."""
    if mail:
        return mail.outcome
    return "This server has no mail set up." if address else "They have no email address."


def _gets_a_link(screen: Screen, request: HttpRequest, person: User) -> bool:
    return invitations.is_awaited(person) and screen.has_change_permission(request, person)
