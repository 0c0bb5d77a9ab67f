"""The questions that `elicit demo` asks: one release, told through every kind of form."""

from elicit_app.protocol import JSONObject, builders
from elicit_app.protocol.builders import checkbox, choice, form, multi, note, number, option, text

_DIFF = """\
--- a/billing/retry.py
+++ b/billing/retry.py
@@ -12,4 +12,5 @@ def charge(invoice):
-    for attempt in range(10):
+    for attempt in range(3):
         if gateway.charge(invoice, key=invoice.id):
             return
+        time.sleep(2**attempt)"""

# By the name of the question that has them: each file's name and content.
ATTACHED = {
    "files": {
        "gateway.log": (
            b"09:14:02 refund 4182 sent to the gateway\n"
            b"09:14:32 refund 4182 timed out after 30 s\n"
            b"09:14:33 refund 4182 will not be retried\n"
        )
    }
}

_ZONES = {
    "Africa": "Cairo Johannesburg Lagos Nairobi",
    "America": "Chicago Denver Mexico_City New_York Sao_Paulo Toronto",
    "Asia": "Dubai Kolkata Seoul Singapore Tokyo",
    "Europe": "Berlin Lisbon London Madrid Warsaw",
}


def _ask(message: str, fields: JSONObject, optional: tuple[str, ...] = (), **details: object) -> JSONObject:
    return {"message": message, "schema": form(fields, optional=optional), **details}


def _run(command: str, message: str) -> JSONObject:
    # A tool that no real agent has, so that a rule taken on the tour allows nothing real.
    call = {
        "name": "demo_shell",
        "arguments": {"command": command},
        "shell": "command",
        "cwd": "/srv/billing",
    }
    return {"call": call, "message": message, "session": {"id": "demo", "label": "Release 2.4"}}


_region = choice(
    [
        option("eu", "Frankfurt", description="Closest to most of your customers."),
        option("us", "Virginia", description="The most spare capacity."),
        option("ap", "Singapore", description="The least traffic today."),
    ],
    "Region",
)
_log_format = choice(
    [
        option("json", "JSON lines", preview='{"level": "info", "invoice": 4182, "event": "paid"}'),
        option("logfmt", "Key and value", preview="level=info invoice=4182 event=paid"),
    ],
    "Log format",
    other=True,
)
_file = {"type": "string", "format": "file-id"}
_evidence = {
    "screenshot": {**_file, "title": "Screenshot", "contentMediaType": "image/*"},
    "logs": {"type": "array", "title": "Logs", "items": _file},
}
_release = {
    "name": text("Release name", description="Shown on the status page.", maxLength=60),
    "replicas": number("Replicas", whole=True, minimum=1, maximum=20, default=3),
    "budget": number("Error budget, in percent", minimum=0, maximum=100),
    "announce": checkbox("Announce it to customers", default=True),
    "notes": text("Release notes", multiline=True),
}
_schedule = {
    "freeze": text("Code freeze", format="date"),
    "start": text("Start of the rollout", format="date-time"),
    "report": text("Daily report at", format="time"),
}
_recipients = {"type": "array", "title": "Recipients", "items": text(format="email"), "minItems": 1}
_database = form(
    {"host": text("Host", default="db.internal"), "port": number("Port", whole=True, default=5432)}
)
_stage = form(
    {"traffic": number("Traffic, in percent", whole=True), "hold": number("Hold, in minutes", whole=True)}
)
_stages = {
    "type": "array",
    "title": "Stages",
    "items": {**_stage, "title": "Stage"},
    "minItems": 1,
    "default": [{"traffic": 5, "hold": 30}, {"traffic": 50, "hold": 60}],
}
_labels = {
    "type": "object",
    "title": "Labels",
    "additionalProperties": text(),
    "default": {"team": "payments"},
}
_alert = {
    "title": "Alerts",
    "oneOf": [
        {**form({"kind": {"const": "email"}, "to": text("Address", format="email")}), "title": "By email"},
        {**form({"kind": {"const": "chat"}, "room": text("Room")}), "title": "In a chat room"},
    ],
}
_place = {
    **form({"cloud": choice([option("aws", "AWS"), option("gcp", "Google Cloud")], "Cloud")}),
    "if": {"properties": {"cloud": {"const": "aws"}}},
    "then": form({"zone": choice(["eu-central-1a", "eu-central-1b"], "Zone")}),
    "else": form({"zone": choice(["europe-west3-a", "europe-west3-b"], "Zone"), "project": text("Project")}),
}
_steps = {
    "type": "array",
    "title": "Steps",
    "items": {
        "oneOf": [
            {**form({"do": {"const": "wait"}, "minutes": number("Minutes", whole=True)}), "title": "Wait"},
            {**form({"do": {"const": "tell"}, "room": text("Room")}), "title": "Tell a chat room"},
        ]
    },
    "default": [{"do": "wait", "minutes": 15}],
}
_replicas = {
    "type": "array",
    "title": "Replicas",
    "prefixItems": [number("Fewest", whole=True), number("Most", whole=True)],
    "minItems": 2,
    "maxItems": 2,
}
_flags = {"type": "object", "title": "Feature flags", "default": {"new_invoices": {"percent": 10}}}
_queue = choice(
    [
        option("table", "A database table", tradeoff="Polling adds up to a second of delay."),
        option("redis", "Redis streams", tradeoff="One more service to run and back up."),
        option("kafka", "Kafka", tradeoff="Far more than 40 jobs a minute need."),
    ],
    "Queue",
    recommended="table",
    rationale="A job is then stored in the same transaction as its invoice.",
)
_migration = choice(
    [
        option("steps", "Add, backfill, then drop", tradeoff="Takes two releases."),
        option("once", "Rename in one migration", tradeoff="Locks the table for about four minutes."),
    ],
    "Migration",
    recommended="steps",
    position="once",
    rationale="The table has 31 million rows, and payments fail while it is locked.",
)
_money = choice(
    [
        option(
            "cents", "Whole cents", endorsed_by=["Planner", "Reviewer"], tradeoff="No fractions of a cent."
        ),
        option(
            "decimal", "Decimals", endorsed_by=["Tester"], tradeoff="Every client must parse them exactly."
        ),
    ],
    "Amounts",
    recommended="cents",
    rationale="The payment gateway already counts in cents.",
)
_done = [{"label": "Build the image", "status": "done"}, {"label": "Run the tests", "status": "done"}]
_work = [
    *_done,
    {"label": "Backfill invoices", "status": "in_flight", "detail": "62% of 31 million rows"},
    {"label": "Renew the certificate", "status": "blocked", "detail": "Needs a DNS record."},
    {"label": "Raise the disk quota", "status": "blocked", "detail": "Needs a budget owner."},
]
_findings = [
    {"id": "race", "label": "Two workers can charge one invoice", "tag": "high", "recommended": "Fix now"},
    {"id": "index", "label": "No index on the due date", "tag": "medium", "detail": "The report takes 9 s."},
    {"id": "typo", "label": "A typo in the receipt's footer", "tag": "low"},
]
_assumed = [
    {"id": "currency", "label": "Every invoice is in euros", "detail": "True of the last 90 days."},
    {"id": "downtime", "label": "Five minutes of downtime is acceptable"},
]
_next = choice(
    [
        option("watch", "Keep watching the rollout"),
        builders.new_session(
            "refunds",
            "Start on refunds",
            description="In a new session.",
            prefill="Plan partial refunds for the billing service. Start from the invoice model.",
        ),
        builders.end_turn("stop", "Stop here"),
    ],
    "Next step",
)
_losses = [
    {
        "label": "Deletes 1,204 archived invoices",
        "severity": "irreversible",
        "detail": "The last backup is from May.",
    },
    {"label": "Reports for 2019 come back empty", "severity": "medium"},
]

# Each entry is a name and the body of `POST /elicitations`, without `chat_id`.
TOUR: list[tuple[str, JSONObject]] = [
    ("choice", _ask("Where should **billing 2.4** go first?", {"region": _region})),
    ("text", {"message": "What should the release branch be called?"}),
    (
        "multi-select",
        _ask(
            "Which checks should run before the rollout?",
            {
                "checks": multi(
                    ["Unit tests", "Browser tests", "Load test", "Licence scan"], "Checks", minItems=1
                )
            },
        ),
    ),
    ("type-your-own", _ask("How should the service write its logs?", {"format": _log_format})),
    (
        "note",
        _ask(
            "The changelog is drafted. Is it ready?",
            {
                "verdict": choice([option("ship", "Ready"), option("revise", "Needs changes")], "Changelog"),
                "changes": note("verdict", "revise", "What should change?"),
            },
        ),
    ),
    (
        "compact",
        {
            "message": "One flaky test failed. Run it again?",
            "schema": form({"rerun": choice(["Yes", "No"], "Run again")}, compact=True),
        },
    ),
    (
        "search",
        _ask(
            "Which time zone should invoices be dated in?",
            {
                "zone": choice(
                    [f"{area}/{city}" for area, cities in _ZONES.items() for city in cities.split()],
                    "Time zone",
                )
            },
        ),
    ),
    ("fields", _ask("Tell me about this release.", _release, ("budget", "notes"))),
    ("dates", _ask("When should it happen?", _schedule, ("start", "report"))),
    ("list", _ask("Who should get the rollout report?", {"recipients": _recipients})),
    ("nested", _ask("Where is the read replica?", {"database": {**_database, "title": "Database"}})),
    ("rows", _ask("How should traffic move to the new version?", {"stages": _stages})),
    ("map", _ask("Which labels should the deployment carry?", {"labels": _labels})),
    ("union", _ask("How should I tell you if the rollout stalls?", {"alert": _alert})),
    ("conditions", {"message": "Where should the standby run?", "schema": _place}),
    ("mixed-rows", _ask("What should happen after each stage?", {"steps": _steps})),
    ("tuple", _ask("How far may the service scale?", {"replicas": _replicas})),
    ("json", _ask("Check the feature flags that ship with it.", {"flags": _flags})),
    (
        "files",
        _ask(
            "A refund failed for you in staging. This is my log. What did you see?",
            _evidence,
            tuple(_evidence),
        ),
    ),
    ("decision", _ask("Where should retries be queued?", {"queue": _queue})),
    ("pushback", _ask("You asked for one migration. I suggest another way.", {"migration": _migration})),
    ("deliberation", _ask("The agents disagree on how to store amounts.", {"amounts": _money})),
    (
        "progress",
        _ask("Two steps are blocked. Which should I take up?", {"next": builders.progress(_work, "Rollout")}),
    ),
    (
        "status",
        _ask("The build is ready. Nothing is blocked.", {"report": builders.progress(_done, "Build")}),
    ),
    (
        "triage",
        _ask(
            "The review found three things. What should happen to each?",
            {"findings": builders.triage(_findings, ["Fix now", "Later", "Dismiss"], "Findings")},
        ),
    ),
    (
        "ranking",
        _ask(
            "What matters most in the next release?",
            {"priorities": builders.ranking(["Refunds", "Faster reports", "More currencies"], "Priorities")},
        ),
    ),
    (
        "assumptions",
        _ask(
            "I assumed two things. Are they right?",
            {"assumptions": builders.assumptions(_assumed, "Assumptions")},
        ),
    ),
    (
        "approve-with-edits",
        _ask(
            "Here is the announcement. Change anything before I send it.",
            {
                "subject": text("Subject", default="Billing maintenance on Tuesday"),
                "body": text(
                    "Body", multiline=True, default="Invoices pause for ten minutes.\nNothing is lost."
                ),
            },
        ),
    ),
    (
        "diff",
        {
            "message": "Apply this change to the retry loop?",
            "schema": builders.confirmation(
                context="Ten quick retries tripped the gateway's rate limit.", diff=_DIFF
            ),
        },
    ),
    (
        "deadline",
        {
            "message": "Start the rollout in this hour's window?",
            "schema": builders.confirmation(),
            "expires_in": 3600,
        },
    ),
    (
        "consequences",
        {
            "message": "Drop the old archive table?",
            "schema": builders.confirmation(consequences=_losses),
            "danger": True,
        },
    ),
    (
        "command",
        {
            "message": "Clear the build cache?",
            "schema": builders.command("rm -rf ./build/cache"),
            "tool_name": "shell",
            "danger": True,
        },
    ),
    (
        "call",
        _run("uv run pytest tests/invoices", "Run it, edit it, or allow its like: a similar one is next."),
    ),
    (
        "rule",
        _run("uv run pytest tests/refunds", "If you allow its like, a rule decides such calls for you."),
    ),
    (
        "risky-call",
        _run("git fetch && git push --force origin release", "No rule can allow a call with a risk."),
    ),
    (
        "url",
        {"message": "Connect your payment account, then come back.", "url": "https://example.com/connect"},
    ),
    ("handoff", _ask("The release is out. What next?", {"next": _next})),
]
