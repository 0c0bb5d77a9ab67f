"""Files: see who sent what, and download it. Nothing here changes or deletes one."""

from typing import Any, NamedTuple

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from elicit_app.admin import cells
from elicit_app.admin.base import Screen
from elicit_app.models import Elicitation, File
from elicit_app.protocol import JSONObject
from elicit_app.rendering import literal
from elicit_app.schema.files import size_in_words


class Listed(NamedTuple):
    record: JSONObject
    size: str
    where: str


def of_question(question: Elicitation) -> list[Listed]:
    """All that it has had, those of deleted messages included."""
    places = [(question.attachments, "On the question")]
    for message in question.thread.filter(attachments__isnull=False).order_by("seq"):
        kind = "deleted message" if message.deleted_at else "message"
        places.append((message.attachments, f"On a {kind} from {message.author}"))
    places.append((question.files, "In the answer"))
    return [
        Listed(one, size_in_words(one["size"]), where) for stored, where in places for one in stored or ()
    ]


@admin.register(File)
class FileAdmin(Screen):
    list_display = ("file", "length", "media_type", "sender", "chat_title", "uploaded", "download")
    list_select_related = ("user", "agent", "chat")
    search_fields = ("name", "=id", "=sha256", "=chat__id", "=user__username", "=agent__name")
    ordering = ("-id",)
    fields = readonly_fields = (*list_display[:-1], "sha256", "id", "download")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("elicit.view_file")

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).filter(is_stored=True)

    @admin.display(description="Name", ordering="name")
    def file(self, file: File) -> str:
        return literal.isolated(file.name)

    @admin.display(description="Size", ordering="size")
    def length(self, file: File) -> str:
        return size_in_words(file.size)

    @admin.display(description="From")
    def sender(self, file: File) -> str:
        return literal.isolated(str(file.user or file.agent))

    @admin.display(description="Chat")
    def chat_title(self, file: File) -> str:
        return literal.isolated(file.chat.title)

    @admin.display(description="Uploaded")
    def uploaded(self, file: File) -> str:
        return cells.minute(file.uploaded_at)

    @admin.display(description="Content")
    def download(self, file: File) -> str:
        return format_html('<a href="{}?download">Download</a>', reverse("file", args=[file.id]))
