"""Encrypts for a device (RFC 8291) and signs for its push service (RFC 8292).

The libraries are imported where they are used, since most processes never need them.
"""

import time
from functools import lru_cache
from urllib.parse import urlsplit

from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from elicit_app.integrations.push.models import Device, ServerKey

# Apple wants a token renewed at most once an hour, and none may last more than a day.
_TOKEN_SECONDS = 6 * 3600
# Not the server's own address: Apple refuses one on localhost, .local or any other private name.
_SUBJECT = "mailto:nobody@example.com"


def server_key() -> str:
    """Made at first use. Of processes that race, one stores its key and the others read that."""
    if stored := ServerKey.objects.first():
        return stored.private_pem
    return ServerKey.objects.get_or_create(pk=1, defaults={"private_pem": _new_key()})[0].private_pem


def public_key() -> str:
    """What a browser subscribes with."""
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
    from py_vapid import Vapid

    key = Vapid.from_pem(server_key().encode()).public_key
    return urlsafe_base64_encode(key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))


def authorization(endpoint: str) -> str:
    parts = urlsplit(endpoint)
    return _token(server_key(), f"{parts.scheme}://{parts.netloc}", int(time.time() // _TOKEN_SECONDS))


def encrypt(message: bytes, device: Device) -> bytes:
    """Raises `ValueError` if the device's keys are no keys."""
    import http_ece
    from cryptography.hazmat.primitives.asymmetric import ec

    body: bytes = http_ece.encrypt(
        message,
        private_key=ec.generate_private_key(ec.SECP256R1()),
        dh=urlsafe_base64_decode(device.public_key),
        auth_secret=urlsafe_base64_decode(device.auth_secret),
    )
    return body


def _new_key() -> str:
    from py_vapid import Vapid

    made = Vapid()
    made.generate_keys()
    return str(made.private_pem().decode())


@lru_cache(maxsize=64)
def _token(private_pem: str, audience: str, period: int) -> str:
    from py_vapid import Vapid

    claims = {"aud": audience, "sub": _SUBJECT, "exp": (period + 2) * _TOKEN_SECONDS}
    return str(Vapid.from_pem(private_pem.encode()).sign(claims)["Authorization"])
