"""The public name of the errors that the client raises."""

from elicit_app.protocol.errors import *  # noqa: F403
