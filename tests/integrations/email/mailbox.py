"""A real SMTP server on loopback."""

import email
import email.policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.server import eventually, free_port


class Mailbox:
    def __init__(self, password=None, **options):
        """With a `password`, it takes mail only after a login. `options` are aiosmtpd's."""
        self.port = free_port()
        self.mails = []
        # For an address, or for the step "MAIL" or "DATA", the replies to give before taking mail.
        self.refusals = {}
        self.password = password
        self.logins = []
        if password:
            options["authenticator"] = self._authenticate
        self._smtp = Controller(
            self, "127.0.0.1", self.port, server_hostname="mail.test", ready_timeout=60, **options
        )
        self._smtp.start()

    def close(self):
        self._smtp.stop()

    def to(self, address):
        return [mail for recipients, mail in self.mails if address in recipients]

    def wait(self, address):
        return eventually(lambda: self.to(address), timeout=40)[0]

    def _authenticate(self, server, session, envelope, mechanism, login):
        given = login.password.decode()
        self.logins.append((given, server.transport.get_extra_info("ssl_object") is not None))
        if given == self.password:
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 5.7.8 {given} is wrong")

    def _refusal(self, key):
        return self.refusals[key].pop(0) if self.refusals.get(key) else None

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.password and not session.authenticated:
            return "530 5.7.0 Authentication required"
        envelope.mail_from = address
        return self._refusal("MAIL") or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if refusal := self._refusal(address):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if refusal := self._refusal("DATA"):
            return refusal
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.mails.append((envelope.rcpt_tos, mail))
        return "250 OK"
