"""Read the server's environment, refusing bad values by name."""

import hashlib
import os
import re
import secrets
from dataclasses import fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from elicit_app import datadir
from elicit_app.protocol import Limits


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def whole_number(name: str, default: int, *, least: int = 1) -> int:
    value = text(name, str(default))
    if not (value.isascii() and value.isdigit() and int(value) >= least):
        raise ImproperlyConfigured(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def choice(name: str, *allowed: str) -> str:
    """The first is the default."""
    value = text(name, allowed[0]).lower()
    if value not in allowed:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return value


def base_url(name: str, default: str) -> str:
    """One that paths are added to."""
    url = text(name, default).rstrip("/")
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or re.search(r"[\s?#]", url):
        raise ImproperlyConfigured(f"{name} must be an http or https URL with no query, like {default}.")
    return url


def limits() -> Limits:
    found = {
        limit.name: whole_number(f"ELICIT_MAX_{limit.name.upper()}", getattr(Limits, limit.name))
        for limit in fields(Limits)
        if limit.name != "creates_per_minute"
    }
    return Limits(
        **found, creates_per_minute=whole_number("ELICIT_RATE_LIMIT", Limits.creates_per_minute, least=0)
    )


def public_url() -> str:
    url = text("ELICIT_PUBLIC_URL").rstrip("/")
    try:
        parts = urlsplit(url)
        is_origin = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.path
        )
    except ValueError:
        is_origin = False
    if url and not is_origin:
        raise ImproperlyConfigured(
            f"ELICIT_PUBLIC_URL must be like https://elicit.example.com, with no path: {url!r}."
        )
    return url


def data_dir() -> Path:
    folder = datadir.data_dir()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"ELICIT_DATA_DIR: cannot use {folder}: {error.strerror}.") from None
    return folder


def secret_key(folder: Path) -> str:
    if given := text("ELICIT_SECRET_KEY"):
        return given
    path = folder / "secret_key"
    try:
        if not path.exists():
            datadir.write_private(path, secrets.token_urlsafe(50), replace=False)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"ELICIT_DATA_DIR: cannot use {path}: {error.strerror}.") from None


def database(url: str, folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(folder / "elicit.sqlite3")}
    if url:
        if not url.startswith(("postgres://", "postgresql://", "sqlite:///")):
            raise ImproperlyConfigured("DATABASE_URL must start with postgresql:// or sqlite:///.")
        try:
            config = dict(dj_database_url.parse(url))
        except ValueError:
            raise ImproperlyConfigured(
                "DATABASE_URL is not a URL. Percent-encode the password in it."
            ) from None
    if not config["NAME"] or ":memory:" in config["NAME"]:
        raise ImproperlyConfigured("DATABASE_URL must end with a database's name, or for SQLite a file's.")
    if config["ENGINE"].endswith("sqlite3"):
        _require_recent_sqlite()
        config["ENGINE"] = "elicit_app.models.sqlite3"
        # FULL syncs the log at each commit, so an acknowledged answer survives a power cut too.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
        config["OPTIONS"] = {"init_command": pragmas, "transaction_mode": "IMMEDIATE", "timeout": 20}
    else:
        # Without these, a database host that vanishes holds a thread for a quarter of an hour.
        patience = {"connect_timeout": 5, "tcp_user_timeout": 15_000}
        probes = {"keepalives_idle": 10, "keepalives_interval": 5}
        config["OPTIONS"] = {**patience, **probes, **config.get("OPTIONS", {})}
    return {**config, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def _require_recent_sqlite() -> None:
    """Django accepts older ones, but every write here uses RETURNING."""
    # Imported late: a Python that serves from PostgreSQL may be built without it.
    import sqlite3

    if sqlite3.sqlite_version_info < (3, 35):
        raise ImproperlyConfigured(
            f"SQLite 3.35 or later is needed, and this Python has {sqlite3.sqlite_version}."
            " Use a Python with a newer one, or set DATABASE_URL to a PostgreSQL database."
        )


def channel_layers(url: str, database_name: str) -> dict[str, Any]:
    if not url:
        return {}
    from redis.asyncio.connection import parse_url

    try:
        parse_url(url)
    except ValueError:
        raise ImproperlyConfigured(
            "REDIS_URL must be like redis://host:6379/0, or start with rediss:// or unix://."
        ) from None
    host = {"address": url, "socket_connect_timeout": 5, "socket_timeout": 5, "health_check_interval": 10}
    # Redis shares its channels among its numbered databases, and so among installations.
    prefix = "elicit." + hashlib.sha256(database_name.encode()).hexdigest()[:12]
    backend = "channels_redis.pubsub.RedisPubSubChannelLayer"
    return {"default": {"BACKEND": backend, "CONFIG": {"hosts": [host], "prefix": prefix}}}
