"""A push service on loopback. It holds each browser's private key too, and so reads what a device would.

Written from RFC 8030, 8291 and 8292 and Apple's list of errors, with none of the sender's libraries.
"""

import base64
import hmac
import json
import re
import secrets
import time
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.integrations.webhook.receiver import Loopback
from tests.support.timing import eventually


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


def _point(data):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), data)


def _hkdf(salt, secret, info, length):
    return hmac.digest(hmac.digest(salt, secret, "sha256"), info + b"\x01", "sha256")[:length]


class Refused(Exception):
    """With the status and the reason."""


def _require(holds, status, reason):
    if not holds:
        raise Refused(status, reason)


class Push(NamedTuple):
    headers: dict
    text: str

    @property
    def message(self):
        return json.loads(self.text)

    @property
    def shown(self):
        return self.message["show"]


class Subscription:
    def __init__(self, endpoint, server_key):
        self.endpoint = endpoint
        self.server_key = server_key
        self.private_key = ec.generate_private_key(ec.SECP256R1())
        self.public_key = self.private_key.public_key().public_bytes(
            Encoding.X962, PublicFormat.UncompressedPoint
        )
        self.auth = secrets.token_bytes(16)
        self.most_bytes = 4096
        # For the next pushes: a status, (status, headers), or "hang", which takes it and never says so.
        self.replies = []
        self.pushes = []

    @property
    def fields(self):
        return {"endpoint": self.endpoint, "p256dh": encoded(self.public_key), "auth": encoded(self.auth)}

    def wait(self, count=1):
        eventually(lambda: len(self.pushes) >= count, timeout=40)
        return self.pushes[count - 1]

    def decrypt(self, body):
        salt, record_size, sender, record = body[:16], int.from_bytes(body[16:20]), body[21:86], body[86:]
        _require(body[20] == 65 and len(record) <= record_size, 400, "Not one record under a P-256 key.")
        shared = self.private_key.exchange(ec.ECDH(), _point(sender))
        secret = _hkdf(self.auth, shared, b"WebPush: info\0" + self.public_key + sender, 32)
        key = _hkdf(salt, secret, b"Content-Encoding: aes128gcm\0", 16)
        nonce = _hkdf(salt, secret, b"Content-Encoding: nonce\0", 12)
        padded = AESGCM(key).decrypt(nonce, record, None).rstrip(b"\0")
        _require(padded.endswith(b"\x02"), 400, "No final delimiter.")
        return padded[:-1].decode()


class PushService(Loopback):
    def __init__(self):
        self.subscriptions = {}
        # Each request that broke a rule, as its status and reason.
        self.refusals = []
        super().__init__()

    def subscribe(self, server_key):
        path = f"/send/{secrets.token_urlsafe(24)}"
        self.subscriptions[path] = Subscription(self.url + path, server_key)
        return self.subscriptions[path]

    def answer(self, request, body):
        subscription = self.subscriptions[request.path]
        headers = {name.lower(): value for name, value in request.headers.items()}
        try:
            self._check_signature(headers.get("authorization", ""), subscription)
            _check_headers(headers)
            _require(len(body) <= subscription.most_bytes, 413, "PayloadTooLarge")
            push = Push(headers, subscription.decrypt(body))
        except Refused as refusal:
            self.refusals.append(refusal.args)
            return request.reply(refusal.args[0])
        except (InvalidSignature, InvalidTag) as error:
            self.refusals.append((400, type(error).__name__))
            return request.reply(400)
        reply = subscription.replies.pop(0) if subscription.replies else 201
        if reply in (201, "hang"):
            subscription.pushes.append(push)
        if reply == "hang":
            return self.closing.wait()
        return request.reply(*reply if isinstance(reply, tuple) else [reply])

    def _check_signature(self, authorization, subscription):
        found = re.fullmatch(r"vapid t=(([\w-]+)\.([\w-]+))\.([\w-]+), ?k=([\w-]+)", authorization)
        _require(found, 401, "BadAuthorizationHeader")
        signed, header, claims, signature, key = found.groups()
        _require(key == subscription.server_key, 403, "VapidPkHashMismatch")
        _require(json.loads(decoded(header))["alg"] == "ES256", 403, "BadJwtToken: alg")
        halves = decoded(signature)[:32], decoded(signature)[32:]
        as_der = utils.encode_dss_signature(*map(int.from_bytes, halves))
        _point(decoded(key)).verify(as_der, signed.encode(), ec.ECDSA(SHA256()))
        claims = json.loads(decoded(claims))
        _require(claims["aud"] == self.url, 403, "BadJwtToken: aud")
        _require(0 < claims["exp"] - time.time() <= 86400, 403, "BadJwtToken: exp")
        # Apple refuses a private name.
        _require(
            re.fullmatch(r"(mailto:.+@|https://)[\w.-]+\.(com|net|org)", claims["sub"]),
            403,
            "BadJwtToken: sub",
        )


def _check_headers(headers):
    _require(headers.get("content-encoding") == "aes128gcm", 400, "BadWebPushRequest")
    # Microsoft refuses 0, and Apple decodes the topic.
    _require(re.fullmatch(r"[1-9]\d*", headers.get("ttl", "")), 400, "BadTtl")
    _require(len(headers.get("topic", "")) % 4 != 1, 400, "BadWebPushTopic")
    _require(headers.get("urgency", "normal") in ("very-low", "low", "normal", "high"), 400, "BadUrgency")
    _require(re.fullmatch(r"[A-Za-z0-9_-]{0,32}", headers.get("topic", "")), 400, "BadWebPushTopic")
