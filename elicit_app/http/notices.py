"""Django's messages, for those who must look at them without using them up."""

from typing import Any

from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.http import HttpRequest


def waiting(request: HttpRequest) -> list[Message]:
    storage: Any = messages.get_messages(request)
    found = list(storage)
    storage.used = False
    return found


def add_once(request: HttpRequest, notice: Message) -> None:
    if notice not in waiting(request):
        messages.add_message(request, notice.level, notice.message)
