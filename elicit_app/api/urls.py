from django.urls import path

from elicit_app.api import agents, chats, dialects, elicitations, files, hooks, openapi, rules, templates

_ROUTES = {
    "v1/elicitations": ("elicitations", elicitations.ElicitationsView),
    "v1/elicitations/<str:id>/wait": ("wait", elicitations.WaitView),
    "v1/elicitations/<str:id>/respond": ("respond", elicitations.RespondView),
    "v1/elicitations/<str:id>": ("elicitation", elicitations.ElicitationView),
    "v1/elicitations/<str:id>/cancel": ("cancel", elicitations.CancelView),
    "v1/elicitations/<str:id>/handoff": ("handoff", elicitations.HandoffView),
    "v1/elicitations/<str:id>/snooze": ("snooze", elicitations.SnoozeView),
    "v1/elicitations/<str:id>/reassign": ("reassign", elicitations.ReassignView),
    "v1/decisions": ("decisions", elicitations.DecisionsView),
    "v1/rules": ("rules", rules.RulesView),
    "v1/rules/<str:id>": ("rule", rules.RuleView),
    "v1/rules/<str:id>/settle": ("settle", rules.SettleView),
    "v1/ask/<str:dialect>": ("ask", dialects.AskView),
    "v1/hooks/claude-code": ("claude-code-hook", hooks.ClaudeCodeView),
    "v1/inbox": ("inbox", elicitations.InboxView),
    "v1/chats": ("chats", chats.ChatsView),
    "v1/chats/<str:chat_id>": ("chat", chats.ChatView),
    "v1/chats/<str:chat_id>/messages": ("messages", chats.MessagesView),
    "v1/chats/<str:chat_id>/messages/wait": ("message-wait", chats.MessageWaitView),
    "v1/chats/<str:chat_id>/messages/<str:id>": ("message", chats.MessageView),
    "v1/chats/<str:chat_id>/files": ("files", files.FilesView),
    "v1/files/<str:id>": ("file", files.FileView),
    "v1/agents": ("agents", agents.AgentsView),
    "v1/templates": ("templates", templates.TemplatesView),
    "v1/templates/<str:name>": ("template", templates.TemplateView),
    "schema": ("schema", openapi.SchemaView),
    "docs": ("docs", openapi.DocsView),
}

app_name = "api"
urlpatterns = [
    *(path(route, view.as_view(), name=name) for route, (name, view) in _ROUTES.items()),
    *(path(f"{route}/", view.as_view()) for route, (_, view) in _ROUTES.items()),
]
