from django.urls import include, path, re_path

from elicit_app.unique import elicitations, messages, spaces, wire

_ROUTES = {
    "elicitation": elicitations.ElicitationsView,
    "elicitation/pending": elicitations.PendingView,
    "elicitation/respond": elicitations.RespondView,
    "elicitation/<id>": elicitations.ElicitationView,
    "messages": messages.MessagesView,
    "messages/<id>": messages.MessageView,
    "messages/<id>/event": messages.MessageEventView,
    "message-log": messages.StepsView,
    "message-log/<id>": messages.StepView,
    "space/chat": spaces.ChatsView,
    "space/chat/<chat_id>": spaces.ChatView,
    "space/chat/<chat_id>/messages": spaces.HistoryView,
    "space/message": spaces.UserTurnView,
    "space/<chat_id>/messages/latest": spaces.LatestView,
}

urlpatterns = [
    # Older SDKs double the slash when their base URL ends in one.
    re_path("^(?:/)?", include([path(route, view.as_view()) for route, view in _ROUTES.items()])),
    re_path("", wire.UnknownView.as_view()),
]
