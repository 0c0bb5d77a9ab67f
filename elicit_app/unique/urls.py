from django.urls import include, path, re_path

from elicit_app.unique import elicitations, messages, spaces, wire

_ROUTES = {
    "elicitation": ("elicitations", elicitations.ElicitationsView),
    "elicitation/pending": ("pending", elicitations.PendingView),
    "elicitation/respond": ("respond", elicitations.RespondView),
    "elicitation/<id>": ("elicitation", elicitations.ElicitationView),
    "messages": ("messages", messages.MessagesView),
    "messages/<id>": ("message", messages.MessageView),
    "messages/<id>/event": ("message-event", messages.MessageEventView),
    "message-log": ("steps", messages.StepsView),
    "message-log/<id>": ("step", messages.StepView),
    "space/chat": ("chats", spaces.ChatsView),
    "space/chat/<chat_id>": ("chat", spaces.ChatView),
    "space/chat/<chat_id>/messages": ("history", spaces.HistoryView),
    "space/message": ("user-turn", spaces.UserTurnView),
    "space/<chat_id>/messages/latest": ("latest", spaces.LatestView),
}

_named = [path(route, view.as_view(), name=name) for route, (name, view) in _ROUTES.items()]

app_name = "unique"
urlpatterns = [
    # Older SDKs double the slash when their base URL ends in one.
    re_path("^(?:/)?", include(_named)),
    re_path("", wire.UnknownView.as_view()),
]
