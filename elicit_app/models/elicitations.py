from datetime import datetime, timedelta
from typing import Literal, cast

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models
from django.db.models.functions import Abs, Upper
from django.utils import timezone

from elicit_app.models.accounts import Agent, ApiKey
from elicit_app.models.chats import Chat, Message, TextFormat
from elicit_app.models.columns import JSONText, id_column
from elicit_app.models.rules import Rule
from elicit_app.protocol import Priority, Status

# Partial indexes use this, not the status: SQLite cannot match their condition to a bound parameter.
OPEN = models.Q(closed_at__isnull=True)
# These equal their columns, and a query opts in to their indexes by naming them. SQLite has no statistics,
# and would use a plain index on either column even where a chat's own is far narrower.
BY_AGENT = Abs("agent", output_field=models.BigIntegerField())
BY_STATUS = Upper("status")
# An inbox's order.
BY_PRIORITY = models.Case(
    models.When(priority="urgent", then=-1), models.When(priority="low", then=1), default=0
)


def _set(column: str) -> models.Q:
    return models.Q(**{f"{column}__isnull": False})


def asked_between(start: datetime | None, end: datetime | None) -> models.Q:
    """From `start` until before `end`. An id begins with its time, so this needs no index of its own."""
    # The id and `created_at` are two readings of the clock.
    slack = timedelta(minutes=1)

    def first_id(moment: datetime) -> str:
        return f"elicit_{int(moment.timestamp()) * 1_000_000:013x}"

    since = models.Q(created_at__gte=start, id__gte=first_id(start - slack)) if start else models.Q()
    return since & models.Q(created_at__lt=end, id__lt=first_id(end + slack)) if end else since


class Elicitation(models.Model):
    id = id_column("elicit")
    chat = models.ForeignKey(Chat, models.PROTECT, related_name="elicitations", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, db_index=False)
    key = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+", db_index=False)
    placeholder = models.OneToOneField(Message, models.PROTECT, related_name="elicitation")

    message = models.TextField()
    text_format = models.CharField(max_length=10, choices=TextFormat, default=TextFormat.MARKDOWN)
    schema = JSONText(null=True)
    url = models.TextField(blank=True)
    # The records of its files.
    attachments = JSONText(null=True)
    call = JSONText(null=True)
    # Each risk of the call, with the part to mark. Those of an approved edit join them.
    risks = JSONText(null=True)
    # The scopes that its card offers as rules.
    offers = JSONText(null=True)
    # Which of them the person who decided it took, for how long, and the rules that this made.
    made_rules = JSONText(null=True)
    session = JSONText(null=True)
    session_key = models.CharField(max_length=200, null=True)  # noqa: DJ001
    tool_name = models.CharField("tool", max_length=200, blank=True)
    danger = models.BooleanField(default=False)
    metadata = JSONText(default=dict)
    template = models.CharField(max_length=100, blank=True)
    callback_url = models.TextField(blank=True)
    quorum = models.PositiveIntegerField(default=1)
    has_assignees = models.BooleanField(default=False)
    # These seven are null where unused, which lets SQLite add them without copying the table.
    has_groups = models.BooleanField(null=True)
    priority = models.CharField(max_length=10, null=True)  # noqa: DJ001
    # Its timed steps, in order: whom each names and, once it has fired, when and whom it told.
    escalation = JSONText(null=True)
    # When the next of them is due.
    escalates_at = models.DateTimeField(null=True)
    reassignments = JSONText(null=True)
    # Since when fewer people can answer than its quorum.
    stranded_at = models.DateTimeField(null=True)
    # Since when its agent is inactive, or out of the chat.
    agent_removed_at = models.DateTimeField(null=True)
    # The `seq` of the event that last changed the placeholder or the thread, and 0 if none has.
    revision = models.BigIntegerField(default=0)
    replaces = models.CharField(max_length=40, blank=True)
    replaced_by = models.CharField(max_length=40, blank=True)
    # The first question in its chain of revisions, whose place in an inbox it takes.
    original = models.CharField(max_length=40, null=True)  # noqa: DJ001
    # The adapter that it came through, and what that adapter needs to give its own result.
    dialect = models.CharField(max_length=20, blank=True)
    origin = JSONText(null=True)
    idempotency_key = models.CharField(max_length=64, null=True)  # noqa: DJ001
    fingerprint = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)

    status = models.CharField(
        max_length=10,
        choices=[(status.value, status.title()) for status in Status],
        default=Status.PENDING.value,
    )
    content = JSONText(null=True)
    # The records of the files that `content` names.
    files = JSONText(null=True)
    # A call's arguments, if a person edited them.
    arguments = JSONText(null=True)
    rule = models.ForeignKey(Rule, models.PROTECT, null=True, related_name="decisions", db_index=False)
    # The asker's own prompt can answer it too, and the asker has yet to say what became of it.
    awaits_report = models.BooleanField(default=False)
    # When the asker reported that the call ran as asked, on an approval in its own prompt.
    answered_elsewhere_at = models.DateTimeField(null=True)
    comment = models.TextField(blank=True)
    handoff = JSONText(null=True)
    closed_at = models.DateTimeField(null=True)
    # The revision that was on the card when it was closed.
    closed_revision = models.BigIntegerField(null=True)
    # The name, at the time, of whoever closed it: a person, the asker or staff.
    closed_by = models.CharField(max_length=150, blank=True)
    channel = models.CharField(max_length=20, blank=True)
    responded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    responded_key = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+", db_index=False)

    agent_seen_at = models.DateTimeField(null=True)
    # While the asker is there, the process that saw it last. This and `agent_listens` sum up its claims.
    agent_process = models.CharField(max_length=40, null=True)  # noqa: DJ001
    # Whether its latest wait was one that a message on the card ends. Null until it has waited.
    agent_listens = models.BooleanField(null=True)
    collected_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "question"
        constraints = [
            models.UniqueConstraint(
                name="asked_once", fields=["agent", "idempotency_key"], condition=_set("idempotency_key")
            ),
            models.CheckConstraint(
                name="closed_unless_pending",
                condition=(models.Q(status="PENDING") & OPEN) | (~models.Q(status="PENDING") & ~OPEN),
            ),
            models.CheckConstraint(
                name="only_a_person_accepts",
                condition=(models.Q(status="ACCEPTED") & _set("content") & _set("responded_by"))
                | (~models.Q(status="ACCEPTED") & ~_set("content")),
            ),
        ]
        indexes = [
            models.Index(name="question_by_chat", fields=["chat", "id"]),
            models.Index(name="question_by_key", fields=["key", "created_at"]),
            # The admin's filters and statistics. The partial ones cost a new question nothing.
            models.Index(BY_AGENT, "id", name="question_by_agent"),
            models.Index(name="question_by_tool", fields=["tool_name", "id"]),
            models.Index(BY_STATUS, "id", name="question_by_status"),
            models.Index(
                name="answer_by_person", fields=["responded_by", "id"], condition=_set("responded_by")
            ),
            models.Index(name="answer_by_rule", fields=["rule", "id"], condition=_set("rule")),
            models.Index(name="answer_by_any_rule", fields=["id"], condition=_set("rule")),
            models.Index(name="question_by_danger", fields=["id"], condition=models.Q(danger=True)),
            models.Index(
                name="question_by_session", fields=["session_key", "id"], condition=_set("session_key")
            ),
            models.Index(
                name="unreported_by_session",
                fields=["agent", "session_key"],
                condition=models.Q(awaits_report=True),
            ),
            models.Index(name="question_by_priority", fields=["priority", "id"], condition=_set("priority")),
            models.Index(name="closed_by_time", fields=["closed_at"], condition=_set("closed_at")),
            models.Index(name="open_by_chat", fields=["chat", "id"], condition=OPEN),
            models.Index(name="open_by_key", fields=["key"], condition=OPEN),
            models.Index(name="open_by_deadline", fields=["expires_at"], condition=OPEN & _set("expires_at")),
            models.Index(name="open_by_step", fields=["escalates_at"], condition=OPEN & _set("escalates_at")),
        ]

    def __str__(self) -> str:
        return self.message if len(self.message) <= 80 else self.message[:79] + "…"

    def get_absolute_url(self) -> str:
        return f"/questions/{self.id}"

    @property
    def is_pending(self) -> bool:
        return self.status == Status.PENDING

    @property
    def is_shared(self) -> bool:
        """Whether its card names people: those it is assigned to, or who voted."""
        return self.has_assignees or self.quorum > 1

    @property
    def shown_priority(self) -> Priority:
        return cast(Priority, self.priority or "normal")

    @property
    def is_urgent(self) -> bool:
        return self.priority == "urgent"

    @property
    def is_overdue(self) -> bool:
        return self.is_pending and self.expires_at is not None and self.expires_at <= timezone.now()

    def shows_as_placeholder(self, text: str) -> bool:
        """A placeholder that only repeats its question has nothing to add to the card."""
        return text not in ("", self.message)

    @property
    def mode(self) -> Literal["FORM", "URL"]:
        return "URL" if self.url else "FORM"


class Participant(models.Model):
    """One person's part in one question: assigned to it, voted on it, or snoozed it."""

    elicitation = models.ForeignKey(Elicitation, models.CASCADE, related_name="participants", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    assigned = models.BooleanField(default=False)
    # Orders the assignees, people and groups together.
    place = models.PositiveIntegerField(null=True)
    # They gave up their right to answer, even if an assigned group has them.
    handed_over_at = models.DateTimeField(null=True)
    # When it last came to them after it was asked: by a step, a hand-over or joining.
    called_at = models.DateTimeField(null=True)
    vote = models.CharField(max_length=10, blank=True)
    comment = models.TextField(blank=True)
    channel = models.CharField(max_length=20, blank=True)
    voted_at = models.DateTimeField(null=True)
    # The question's revision that was on the card when they voted.
    voted_revision = models.BigIntegerField(null=True)
    # The votes were counted while this person could not answer, so theirs is out until they vote again.
    has_lapsed = models.BooleanField(default=False)
    snoozed_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="participant_once", fields=["elicitation", "user"])]

    def __str__(self) -> str:
        return str(self.user)


class AssignedGroup(models.Model):
    """A group whose people in the chat may answer a question."""

    elicitation = models.ForeignKey(Elicitation, models.CASCADE, related_name="assigned_groups")
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="+")
    # It follows the group's name only while the question is pending.
    name = models.CharField(max_length=150)
    place = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"@{self.name}"


class Template(models.Model):
    """A stored question with `{slot}` placeholders, cast by name."""

    class Format(models.TextChoices):
        ELICIT = "elicit", "JSON Schema"
        ATTUNE = "attune", "attune form"

    name = models.SlugField(max_length=100, unique=True)
    format = models.CharField(max_length=10, choices=Format, default=Format.ELICIT)
    message = models.TextField(
        blank=True, help_text="The question. An attune form has its own title instead."
    )
    form = JSONText()
    danger = models.BooleanField(default=False)
    slots = JSONText(default=list, blank=True)
    example_slots = JSONText(default=dict, blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
