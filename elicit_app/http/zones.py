from zoneinfo import ZoneInfo


def named(name: str) -> ZoneInfo | None:
    """The time zone that a browser names, if there is such a zone."""
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        return None
