"""A framework is the user's to install."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(package: str) -> Iterator[None]:
    """Around an adapter's imports, to say which package is missing or too old."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"This adapter needs a current {package}. Install or upgrade it. {error}"
        ) from error
