"""Numbers, links and times, read the way people type them, and patterns put into words."""


class Unreadable(ValueError):
    """Its text tells the person what to type instead."""
