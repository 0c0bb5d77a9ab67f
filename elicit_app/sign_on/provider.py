"""Talking to the provider, on the event loop. Authlib does the protocol, and checks the ID token.

Nothing is kept between calls. So new keys count at once, and nobody is sent to a provider that is down.
"""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import httpx2
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuthError
from authlib.integrations.base_client.async_app import AsyncOAuth2Mixin
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.integrations.base_client.errors import (
    InvalidIDTokenError,
    InvalidUserInfoError,
    MismatchingIssuerError,
)
from authlib.integrations.httpx_client import AsyncOAuth2Client
from django.conf import settings
from django.urls import reverse

from elicit_app.core.signing_on import Claims
from elicit_app.protocol.errors import ElicitError, Forbidden, Unavailable
from elicit_app.sign_on import claims
from elicit_app.sign_on.attempts import Attempt

logger = logging.getLogger(__name__)

_SECONDS = 10
# Anyone can begin a sign-on, so a slow provider must not cost a connection for each.
_at_once = asyncio.Semaphore(32)
_CERTIFICATES = httpx2.create_ssl_context()
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri", "userinfo_endpoint")


class _Client(AsyncOAuth2Mixin, AsyncOpenIDMixin, BaseApp):
    client_cls = AsyncOAuth2Client


class _Unusable(Exception):
    """A reply that Authlib lets pass. The text is ours, and quotes no secret."""


def _redirect_address() -> str:
    return settings.ELICIT_PUBLIC_URL + reverse("sign-on-callback")


async def address_for(attempt: Attempt, *, must_sign_in: bool) -> tuple[Attempt, str]:
    """Where to send the browser. `must_sign_in` has the provider ask even someone whom it remembers."""
    async with _talking() as client:
        made = await client.create_authorization_url(
            _redirect_address(),
            state=attempt.state,
            nonce=attempt.nonce,
            code_verifier=attempt.code_verifier,
            **({"prompt": "login"} if must_sign_in else {}),
        )
        return attempt, made["url"]


async def claims_for(attempt: Attempt, reply: Mapping[str, str]) -> Claims:
    """Who the provider vouches for, given the query that it sent the browser back with."""
    if reply.get("error") == "access_denied":
        raise Forbidden("The sign-in was cancelled or refused there.")
    async with _talking() as client:
        issuer = client.server_metadata["issuer"]
        if "error" in reply or not reply.get("code"):
            raise OAuthError(reply.get("error", "no_code"))
        if reply.get("iss", issuer) != issuer:
            raise _Unusable("The redirect names another issuer.")
        tokens = await client.fetch_access_token(
            _redirect_address(), code=reply["code"], code_verifier=attempt.code_verifier
        )
        id_token = await client.parse_id_token(tokens, nonce=attempt.nonce)
        if not (id_token and claims.is_subject(id_token["sub"])):
            raise _Unusable("There is no ID token with a subject.")
        if claims.are_complete(id_token) or "userinfo_endpoint" not in client.server_metadata:
            return claims.read(id_token, {})
        # Without its expiry, since Authlib will not use a token that has under a minute left.
        bearer = {"access_token": tokens["access_token"], "token_type": "Bearer", "userinfo": id_token}
        return claims.read(id_token, await client.userinfo(token=bearer))


@asynccontextmanager
async def _talking() -> AsyncIterator[_Client]:
    try:
        async with asyncio.timeout(_SECONDS), _at_once:
            yield await _discovered()
    # A reply of the wrong shape can raise anything inside the library.
    except Exception as error:
        raise _reported(error) from None


async def _discovered() -> _Client:
    provider = settings.ELICIT_OIDC
    assert provider
    client = _Client(
        FrameworkIntegration("elicit"),
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        issuer=provider.issuer,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(provider.scopes),
            "code_challenge_method": "S256",
            "verify": _CERTIFICATES,
            "timeout": None,
        },
    )
    found = await client.load_server_metadata()
    schemes = ("https://", "http://") if provider.issuer.startswith("http://") else "https://"
    if plain := [name for name in _ENDPOINTS if name in found and not found[name].startswith(schemes)]:
        raise _Unusable(f"Its {plain[0]} is not an https address.")
    methods = found.get("token_endpoint_auth_methods_supported") or []
    if "client_secret_post" in methods and "client_secret_basic" not in methods:
        client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


def _reported(error: Exception) -> ElicitError:
    """Log the cause for the operator, and give what the person is told."""
    cause = _cause(error)
    logger.warning("A sign-on failed: %s", cause)
    is_failing = isinstance(error, httpx2.HTTPStatusError) and error.response.is_server_error
    if is_failing or isinstance(error, TimeoutError | httpx2.TransportError):
        return Unavailable("It cannot be reached just now. Try again in a moment.")
    return Forbidden("Its reply could not be used. If that happens again, the server's log has the cause.")


def _cause(error: Exception) -> str:
    """Never the provider's own description of an error, which may quote the code."""
    match error:
        case _Unusable():
            return str(error)
        case MismatchingIssuerError():
            # The rest is advice for Authlib's own users.
            return f"{str(error.description).partition('. If ')[0]:.600}. See ELICIT_OIDC_ISSUER."
        case InvalidIDTokenError() | InvalidUserInfoError():
            return f"{error.error}: {error.description or ''!r:.300}"
        case OAuthError():
            code = str(error.error)
            return f"The provider says {code if re.fullmatch('[a-z_]{1,40}', code) else 'no'}."
        case httpx2.HTTPStatusError():
            return f"HTTP {error.response.status_code} from {error.request.url.copy_with(query=None)}"
        case httpx2.ConnectError():
            return f"Cannot connect to {error.request.url.host}: {error}"
        case TimeoutError():
            return f"No reply within {_SECONDS:g} s."
        case _:
            return f"The provider's reply could not be read ({type(error).__name__})."
