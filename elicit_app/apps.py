from importlib import import_module

from django.apps import AppConfig
from django.conf import settings
from django.contrib.admin import apps as admin_apps

from elicit_app.schema import work


class StaffConfig(admin_apps.AdminConfig):
    """Django's admin, with Elicit's own site."""

    default = False
    default_site = "elicit_app.admin.site.StaffSite"

    def ready(self) -> None:
        # First, or making the site would import its package, whose screens would register on a second site.
        import_module("elicit_app.admin")
        super().ready()


class ElicitConfig(AppConfig):
    name = "elicit_app"
    label = "elicit"
    verbose_name = "Elicit"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        # Channels import models, which cannot be loaded while this module is.
        from elicit_app.integrations import registry

        registry.plug_in()
        work.limits = settings.ELICIT_LIMITS
