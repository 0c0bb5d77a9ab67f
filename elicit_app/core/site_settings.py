"""What staff set for the whole installation, in the admin."""

from elicit_app.models import SiteSettings


def current() -> SiteSettings:
    """The defaults, unsaved, until staff change one."""
    return SiteSettings.objects.first() or SiteSettings(pk=1)


def store(settings: SiteSettings) -> None:
    settings.save()
