"""Whether what people press and type in a messenger reaches this process."""

import logging

from elicit_app.core import health
from elicit_app.delivery.outcomes import ChannelDown, Failed
from elicit_app.runtime import pool

logger = logging.getLogger(__name__)


class Reception:
    def __init__(self, channel: str, *, lasting: int) -> None:
        """People and staff are told once `lasting` attempts in a row have failed."""
        self._channel, self._lasting = channel, lasting
        self.failures = 0
        self._logged = self._shown = ""

    async def fails(self, error: Failed) -> None:
        self.failures += 1
        reason = str(error)
        if reason != self._logged:
            logger.warning("Answers from %s cannot be fetched: %s", self._channel.title(), reason)
            self._logged = reason
        if self.failures >= self._lasting and reason != self._shown:
            advice = error.advice if isinstance(error, ChannelDown) else "Wait for it to pass."
            await pool.run(health.channel_fails, self._channel, health.Part.ANSWERS, reason, advice=advice)
            self._shown = reason

    async def works(self) -> None:
        """It also clears what another process recorded."""
        self.failures, self._logged, self._shown = 0, "", ""
        await pool.run(health.channel_works, self._channel, health.Part.ANSWERS)
