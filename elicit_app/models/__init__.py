from elicit_app.models.accounts import Agent, ApiKey, Profile, SignInAttempt
from elicit_app.models.chats import Chat, Member, Message, Step
from elicit_app.models.deliveries import AgentWebhook, Delivery, Lease, TelegramBot, TelegramMessage
from elicit_app.models.elicitations import Elicitation, Participant, Template
from elicit_app.models.events import Event
from elicit_app.models.statistics import Tally, TallyMark

__all__ = [
    "Agent",
    "AgentWebhook",
    "ApiKey",
    "Chat",
    "Delivery",
    "Elicitation",
    "Event",
    "Lease",
    "Member",
    "Message",
    "Participant",
    "Profile",
    "SignInAttempt",
    "Step",
    "Tally",
    "TallyMark",
    "TelegramBot",
    "TelegramMessage",
    "Template",
]
