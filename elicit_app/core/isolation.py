"""One stored item that cannot be shown must not take a page, a socket or a list with it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django import db

logger = logging.getLogger(__name__)


@contextmanager
def isolated(item_id: str) -> Iterator[None]:
    """Log a failure and carry on after the block. A database fault is not the item's, so it is raised."""
    try:
        yield
    except db.Error:
        raise
    except Exception:
        logger.exception("%s cannot be shown.", item_id)
