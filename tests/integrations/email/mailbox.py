"""A real SMTP server on loopback."""

import email
import email.policy

from aiosmtpd.controller import Controller

from tests.support.server import eventually, free_port


class Mailbox:
    def __init__(self):
        self.port = free_port()
        self.mails = []
        # For an address, the replies to give before taking mail for it.
        self.refusals = {}
        self._smtp = Controller(self, "127.0.0.1", self.port, server_hostname="mail.test", ready_timeout=60)
        self._smtp.start()

    def close(self):
        self._smtp.stop()

    def to(self, address):
        return [mail for recipients, mail in self.mails if address in recipients]

    def wait(self, address):
        return eventually(lambda: self.to(address), timeout=40)[0]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.refusals.get(address):
            return self.refusals[address].pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.mails.append((envelope.rcpt_tos, mail))
        return "250 OK"
