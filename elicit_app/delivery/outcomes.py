"""How an attempt ends, when it does not end in success."""


class Failed(Exception):
    """Its text is shown to staff. Unless it is `final`, the delivery is tried again."""

    def __init__(self, reason: str, *, final: bool = False, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.final = final
        self.retry_after = retry_after


class Throttled(Failed):
    """The receiver asked for a pause. The whole lane waits, and the attempt does not count."""


class ContactRefused(Failed):
    """This address cannot be reached until its owner acts. They read `reason`, and `advice` on what to do."""

    def __init__(self, reason: str, *, advice: str) -> None:
        super().__init__(reason, final=True)
        self.advice = advice


class ChannelDown(Failed):
    """Nothing can be sent to anyone. It is tried again, and staff read `advice` on what to do."""

    def __init__(self, reason: str, *, advice: str, retry_after: float = 0) -> None:
        super().__init__(reason, retry_after=retry_after)
        self.advice = advice


class Skipped(Exception):
    """There is no longer a reason, or a right, to send it."""


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
