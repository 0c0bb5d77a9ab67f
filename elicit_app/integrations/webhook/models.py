from elicit_app.models import Agent


class AgentWebhook(Agent):
    """An agent's callback and secret, as a screen with permissions of its own."""

    class Meta:
        proxy = True
        verbose_name = "webhook"
        # The permissions that staff already hold, and the screen's address, carry this label.
        app_label = "elicit"
