"""The conversation with the mail server, and whose fault it is when that refuses."""

import base64
import re
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.core.mail.message import sanitize_address

from elicit_app.delivery.outcomes import ChannelDown, ContactRefused, Failed, describe

# Many servers wait for the recipient before they refuse the sender, its login or its machine.
_ABOUT_THE_SENDER = re.compile(
    r"^(421|53[0458])|\b5\.1\.[78]\b|(sender address|client host) rejected|authentication required", re.I
)

_CHECK_HOST = (
    "Check ELICIT_EMAIL_HOST, ELICIT_EMAIL_PORT and ELICIT_EMAIL_SECURITY, and that the server runs."
)
_CHECK_CERTIFICATE = (
    "ELICIT_EMAIL_HOST must be the name on the certificate. For a private authority, set SSL_CERT_FILE."
)
_CHECK_LOGIN = "Check ELICIT_EMAIL_USER and ELICIT_EMAIL_PASSWORD."
_CHECK_SENDER = (
    "Check that the mail server lets ELICIT_EMAIL_USER, or this machine, send as ELICIT_EMAIL_FROM."
)
_CHECK_ADDRESS = (
    "Check your address, and that its mailbox has room. Then ask whoever runs your mail or this server."
)


def submit(message: EmailMessage) -> None:
    with _session() as server:
        _address(server, message.to[0])
        content = message.message().as_bytes(linesep="\r\n")  # type: ignore[call-arg]
        code, text = _data(server, content)
        if code != 250:
            reason = f"The mail server refused the mail: {_reply(code, text)}"
            raise ContactRefused(reason, advice=_CHECK_ADDRESS) if code >= 500 else Failed(reason)


def rehearse(recipient: str) -> None:
    """Every step short of the mail itself."""
    with _session() as server:
        _address(server, recipient)


def bare(address: str) -> str:
    """Without its name, and with its domain in ASCII."""
    return parseaddr(sanitize_address(address, "utf-8"))[1]


@contextmanager
def _session() -> Iterator[smtplib.SMTP]:
    backend = EmailBackend()
    try:
        yield _open(backend)
    except OSError as error:
        raise Failed(f"The mail server broke off: {describe(error)}") from None
    finally:
        backend.close()


def _open(backend: EmailBackend) -> smtplib.SMTP:
    try:
        backend.open()
        assert backend.connection
        backend.connection.ehlo_or_helo_if_needed()
    except ssl.SSLCertVerificationError as error:
        reason = f"The mail server's certificate is not trusted: {error.verify_message}"
        raise ChannelDown(reason, advice=_CHECK_CERTIFICATE) from None
    except smtplib.SMTPAuthenticationError as error:
        reason = f"The mail server refused the login: {_reply(error.smtp_code, error.smtp_error)}"
        raise ChannelDown(reason, advice=_CHECK_LOGIN) from None
    except smtplib.SMTPResponseException as error:
        reason = f"The mail server refused the connection: {_reply(error.smtp_code, error.smtp_error)}"
        raise ChannelDown(reason, advice=_CHECK_HOST) from None
    except OSError as error:
        raise ChannelDown(f"The mail server cannot be used: {describe(error)}", advice=_CHECK_HOST) from None
    return backend.connection


def _address(server: smtplib.SMTP, recipient: str) -> None:
    code, text = server.mail(bare(settings.DEFAULT_FROM_EMAIL))
    if code != 250:
        raise ChannelDown(f"The mail server refused the sender: {_reply(code, text)}", advice=_CHECK_SENDER)
    try:
        code, text = server.rcpt(bare(recipient))
    except ValueError:
        raise ContactRefused("Mail cannot be addressed to it.", advice=_CHECK_ADDRESS) from None
    if code in (250, 251):
        return
    reply = _reply(code, text)
    if _ABOUT_THE_SENDER.search(reply):
        raise ChannelDown(f"The mail server will not pass mail on: {reply}", advice=_CHECK_SENDER)
    reason = f"The mail server refused the address: {reply}"
    raise ContactRefused(reason, advice=_CHECK_ADDRESS) if code >= 500 else Failed(reason)


def _data(server: smtplib.SMTP, content: bytes) -> tuple[int, bytes | str]:
    """smtplib raises a refusal that comes before the content, and returns one that comes after."""
    try:
        return server.data(content)
    except smtplib.SMTPDataError as error:
        return error.smtp_code, error.smtp_error


def _reply(code: int, text: bytes | str) -> str:
    """On one line. A server may quote what it was sent, so the password is taken out in each of its forms."""
    words = " ".join((text.decode(errors="replace") if isinstance(text, bytes) else text).split())
    if password := settings.EMAIL_HOST_PASSWORD:
        sent = (f"\0{settings.EMAIL_HOST_USER}\0{password}", password)
        for secret in (*(base64.b64encode(one.encode()).decode() for one in sent), password):
            words = words.replace(secret, "[password]")
    return f"{code} {words}"
