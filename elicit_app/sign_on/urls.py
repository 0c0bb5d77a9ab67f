from django.urls import path

from elicit_app.sign_on import views

# All under one path, which is where an attempt's cookie is sent.
urlpatterns = [
    path("", views.begin, name="sign-on"),
    path("callback", views.finish, name="sign-on-callback"),
    path("join", views.join, name="sign-on-join"),
    path("link", views.link, name="sign-on-link"),
    path("unlink", views.unlink, name="sign-on-unlink"),
]
