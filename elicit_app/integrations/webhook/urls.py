from django.urls import path

from elicit_app.integrations.webhook.views import WebhookView

urlpatterns = [
    path("api/v1/webhook", WebhookView.as_view(), name="webhook"),
    path("api/v1/webhook/", WebhookView.as_view()),
]
