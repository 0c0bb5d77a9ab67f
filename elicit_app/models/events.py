from django.db import models
from django.utils import timezone

from elicit_app.models.accounts import ApiKey
from elicit_app.models.chats import Chat, Message
from elicit_app.models.columns import JSONText
from elicit_app.models.elicitations import Elicitation


class Event(models.Model):
    """One change: the audit trail, the replay log of sockets, and the news between processes."""

    class Type(models.TextChoices):
        CHAT_UPDATED = "chat.updated", "Chat renamed"
        MEMBER_ADDED = "member.added", "Member added"
        MEMBER_REMOVED = "member.removed", "Member removed"
        MESSAGE_CREATED = "message.created", "Message posted"
        MESSAGE_UPDATED = "message.updated", "Message changed"
        MESSAGE_DELETED = "message.deleted", "Message deleted"
        ASKED = "elicitation.created", "Asked"
        VOTED = "elicitation.voted", "Voted"
        CLOSED = "elicitation.closed", "Closed"
        COLLECTED = "elicitation.collected", "Collected by the agent"
        HANDOFF = "elicitation.handoff", "Handoff reported"
        OVERTAKEN = "elicitation.overtaken", "Ran, approved elsewhere"
        ESCALATED = "elicitation.escalated", "Escalated"
        REASSIGNED = "elicitation.reassigned", "Reassigned"
        ANSWERERS_CHANGED = "elicitation.answerers_changed", "Who can answer changed"
        STRANDED = "elicitation.stranded", "Too few left to answer"
        UNSTRANDED = "elicitation.unstranded", "Can be answered again"
        AGENT_REMOVED = "elicitation.agent_removed", "Agent removed"
        AGENT_RESTORED = "elicitation.agent_restored", "Agent restored"
        SESSION_UPDATED = "session.updated", "Session changed"
        AGENT_WAITING = "agent.waiting", "Agent began waiting"
        AGENT_LEFT = "agent.left", "Agent stopped waiting"
        # These concern one person or agent, not a chat.
        ACCESS_CHANGED = "access.changed", "Access changed"
        SNOOZED = "inbox.snoozed", "Snoozed"
        RULE_CHANGED = "rule.changed", "Rule made or ended"

    chat = models.ForeignKey(Chat, models.CASCADE, null=True, related_name="events", db_index=False)
    seq = models.BigIntegerField(null=True)
    type = models.CharField(max_length=30, choices=Type)
    elicitation = models.ForeignKey(Elicitation, models.CASCADE, null=True, related_name="events")
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="+")
    actor = models.CharField(max_length=150, blank=True)
    channel = models.CharField(max_length=20, blank=True)
    key = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+", db_index=False)
    data = JSONText(default=dict)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(name="event_position", fields=["chat", "seq"])]

    def __str__(self) -> str:
        return self.get_type_display()
