from elicit_app.models.accounts import Agent, ApiKey, Profile, SignInAttempt, SiteSettings
from elicit_app.models.chats import Chat, Member, Message, Step
from elicit_app.models.contacts import Contact, LinkCode
from elicit_app.models.deliveries import Delivery, Lease
from elicit_app.models.elicitations import AssignedGroup, Elicitation, Participant, Template
from elicit_app.models.events import Event
from elicit_app.models.files import File, FileUse
from elicit_app.models.identities import Identity
from elicit_app.models.presence import Claim, Process
from elicit_app.models.rules import Rule
from elicit_app.models.search import SearchEntry, SearchMark, SearchSweep
from elicit_app.models.sessions import AgentSession
from elicit_app.models.statistics import Tally, TallyMark
from elicit_app.models.submissions import Submission
from elicit_app.models.troubles import Trouble

__all__ = [
    "Agent",
    "AgentSession",
    "ApiKey",
    "AssignedGroup",
    "Chat",
    "Claim",
    "Contact",
    "Delivery",
    "Elicitation",
    "Event",
    "File",
    "FileUse",
    "Identity",
    "Lease",
    "LinkCode",
    "Member",
    "Message",
    "Participant",
    "Process",
    "Profile",
    "Rule",
    "SearchEntry",
    "SearchMark",
    "SearchSweep",
    "SignInAttempt",
    "SiteSettings",
    "Step",
    "Submission",
    "Tally",
    "TallyMark",
    "Template",
    "Trouble",
]
