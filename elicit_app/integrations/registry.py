"""Plugs in the packages that `ELICIT_CHANNELS` lists. Nothing else imports one."""

from importlib import import_module
from importlib.util import find_spec

from django.conf import settings
from django.urls import URLResolver, include, path

from elicit_app.core import channels


def plug_in() -> None:
    for package in settings.ELICIT_CHANNELS:
        channels.register(import_module(f"{package}.channel").CHANNEL)


def urlpatterns() -> list[URLResolver]:
    modules = [f"{package}.urls" for package in settings.ELICIT_CHANNELS]
    return [path("", include(module)) for module in modules if find_spec(module)]
