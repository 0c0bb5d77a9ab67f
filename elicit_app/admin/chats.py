"""Chats and their members. Every change goes through the core, which tells open pages and waits."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from elicit_app.admin import cautions, choices
from elicit_app.admin.base import Screen, questions_link, staff
from elicit_app.admin.editing import ScreenForm
from elicit_app.core import chats, stranding
from elicit_app.models import Agent, Chat, Member

_KINDS = ("people", "agents")


class ChatForm(ScreenForm):
    people = choices.people(label="People", help_text="They read all of this chat, and answer its questions.")
    agents = choices.agents(label="Agents", help_text="They read all of this chat, and ask in it.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        members = self.instance.members.select_related("user", "agent") if self.row_id else ()
        self.members = {member.user or member.agent: member for member in members}
        if "people" in self.fields:
            self._offer("people", User, choices.active_people(also=self._present(User)))
            self._offer("agents", Agent, choices.active_agents(also=self._present(Agent)))

    def _present(self, kind: type[User | Agent]) -> list[User | Agent]:
        return [party for party in self.members if isinstance(party, kind)]

    def _offer(self, name: str, kind: type[User | Agent], rows: QuerySet) -> None:
        present = self.initial[name] = self._present(kind)
        may = self.request.user.has_perm
        if not may("elicit.add_member"):
            rows = rows.filter(pk__in=[party.pk for party in present])
        self.picks(name).offer(rows, locked=() if may("elicit.delete_member") else present)

    def moves(self) -> tuple[list[User | Agent], list[Member]]:
        """Who is to join, and who is to leave."""
        if "people" not in self.fields:
            return [], []
        wanted = dict.fromkeys(party for kind in _KINDS for party in self.cleaned_data[kind])
        joining = [party for party in wanted if party not in self.members]
        return joining, [member for party, member in self.members.items() if party not in wanted]

    def foresee(self) -> cautions.Caution | None:
        joining, leaving = self.moves()
        if not leaving:
            return None
        added = [Member(chat=self.instance, user=party) for party in joining if isinstance(party, User)]
        return cautions.of_stranding(self.request, stranding.foresee(removed=leaving, added=added))


@admin.register(Chat)
class ChatAdmin(Screen):
    form = ChatForm
    list_display = ("title", "members", "created_at", "asked")
    search_fields = ("title", "=id", "members__user__username", "members__agent__name")
    ordering = ("-id",)
    view_on_site = False
    show_full_result_count = False
    links_to_questions = {"asked": None}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Chat]:
        return super().get_queryset(request).prefetch_related("members__user", "members__agent")

    def get_fields(self, request: HttpRequest, obj: Chat | None = None) -> list[Any]:
        return self.usable(request, ("title", *_KINDS, *(("id", "asked") if obj else ())))

    def get_readonly_fields(self, request: HttpRequest, obj: Chat | None = None) -> list[Any]:
        may_edit = any(map(request.user.has_perm, ("elicit.add_member", "elicit.delete_member")))
        return ["id", "asked", *(() if may_edit else _KINDS)]

    def save_model(self, request: HttpRequest, obj: Chat, form: ChatForm, change: bool) -> None:
        # Never `obj.save()`: it would write back a stale `last_seq`.
        if not change:
            obj.pk = chats.create(obj.title, [], by=staff(request))[0].pk
            obj.refresh_from_db()
        elif "title" in form.changed_data:
            chats.rename(obj, obj.title, by=staff(request))
        joining, leaving = form.moves()
        # In this order, so that a question is not stranded between the two.
        for party in joining:
            chats.add_member(obj, party, by=staff(request))
        for member in leaving:
            chats.remove_member(member, by=staff(request))

    @admin.display(description="Members")
    def members(self, chat: Chat) -> str:
        return ", ".join(map(str, chat.members.all()))

    def people(self, chat: Chat) -> str:
        return choices.listed(member.user for member in chat.members.all() if member.user)

    def agents(self, chat: Chat) -> str:
        return choices.listed(member.agent for member in chat.members.all() if member.agent)

    @admin.display(description="Asked")
    def asked(self, chat: Chat) -> str:
        return questions_link(chat=chat.id)
