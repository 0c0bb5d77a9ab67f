"""An agent's text for places that are not our pages: nothing hidden, and short where it must be."""

from elicit_app.cards import invisible


def length(text: str) -> int:
    """In UTF-16 units, which is how messengers count."""
    return len(text.encode("utf-16-le")) // 2


def line(text: str, limit: int) -> str:
    """Plain text on one line, of at most `limit` units."""
    shown = invisible.in_prose(" ".join(invisible.opening(text).split()), invisible.bracketed)
    if length(shown) <= limit:
        return shown
    return shown.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
