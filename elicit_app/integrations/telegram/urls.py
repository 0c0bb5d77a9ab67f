from django.urls import path

from elicit_app.integrations.telegram import views

urlpatterns = [
    path("settings/telegram/link", views.link, name="link-telegram"),
    path("settings/telegram/unlink", views.unlink, name="unlink-telegram"),
]
