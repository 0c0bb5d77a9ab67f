"""Builders of the question shapes in docs/forms.md."""

from elicit_app.protocol.builders import *  # noqa: F403
