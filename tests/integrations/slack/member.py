"""A person in the stand-in's workspace, who does only what Slack's own app would let them."""

import html
import re
import secrets
from copy import deepcopy

from tests.integrations.outbox import pages
from tests.integrations.slack import block_kit
from tests.integrations.slack.workspace import MANIFEST, SECONDS, TEAM
from tests.support.timing import eventually

PATIENCE = 40


class Member:
    def __init__(self, slack):
        self.slack = slack
        self.id = f"U{secrets.token_hex(4).upper()}"
        self.conversation = f"D{self.id[1:]}"

    @property
    def messages(self):
        return [message for message in self.slack.messages if message["channel"] == self.conversation]

    def cards(self, question):
        unthreaded = [one for one in self.messages if not one["thread_ts"]]
        return [one for one in unthreaded if question["id"] in "".join(block_kit.links(one["blocks"]))]

    def card(self, question):
        return eventually(lambda: self.cards(question), timeout=PATIENCE)[0]

    def find(self, text):
        def matching():
            return [one for one in self.messages if text in block_kit.words(one["blocks"])]

        return eventually(matching, timeout=PATIENCE)[-1]

    def say(self, text):
        assert not MANIFEST["features"]["app_home"]["messages_tab_read_only_enabled"]
        typed = {"user": self.id, "channel": self.conversation, "text": html.escape(text, quote=False)}
        payload = self.slack.message_event(ts=self.slack.stamp(), **typed)
        self.deliver(payload)
        return payload

    def deliver(self, payload, socket=None):
        """Gives what it is acknowledged with. Slack waits no longer than this."""
        eventually(lambda: self.slack.sockets, timeout=PATIENCE)
        kind = "events_api" if "event" in payload else "interactive"
        return self.slack.send(kind, payload, socket).result(SECONDS)

    def pressing(self, message, label, trigger_age=0):
        """The payload, to be delivered."""
        button = eventually(lambda: block_kit.buttons(message["blocks"]).get(label), timeout=PATIENCE)
        action = {**button, "action_ts": self.slack.stamp()}
        container = {"type": "message", "channel_id": message["channel"], "message_ts": message["ts"]}
        return self._interaction("block_actions", trigger_age, container=container, actions=[action])

    def press(self, message, label):
        self.slack.views.pop(self.id, None)
        payload = self.pressing(message, label)
        self.deliver(payload)
        return payload

    def dialog(self):
        return eventually(lambda: self.slack.views.get(self.id), timeout=PATIENCE)

    def alert(self):
        text = block_kit.words(self.dialog()["blocks"])
        del self.slack.views[self.id]
        return text

    def submitting(self, entries):
        """`entries` has text, or a list of options' labels, by each input's label. The rest are untouched."""
        view = deepcopy(self.dialog())
        boxes = block_kit.inputs(view)
        assert entries.keys() <= boxes.keys(), boxes.keys()
        values = {
            box["block_id"]: {box["element"]["action_id"]: _state(box["element"], entries.get(label))}
            for label, box in boxes.items()
        }
        return self._interaction("view_submission", 0, view={**view, "state": {"values": values}})

    def submit(self, entries):
        """Gives the problems that are then shown, by label."""
        view, submission = self.dialog(), self.submitting(entries)
        if blank := _left_blank(submission["view"]):
            return dict.fromkeys(blank, "Please complete this required field.")
        response = self.deliver(submission)
        if response is None:
            del self.slack.views[self.id]
        elif response["response_action"] == "update":
            block_kit.check_view(response["view"])
            self.slack.views[self.id] = {**response["view"], "id": view["id"]}
        else:
            labels = {box["block_id"]: label for label, box in block_kit.inputs(view).items()}
            return {labels[name]: problem for name, problem in response["errors"].items()}
        return {}

    def _interaction(self, kind, trigger_age, **details):
        assert MANIFEST["settings"]["interactivity"]["is_enabled"]
        who = {"team": {"id": TEAM}, "user": {"id": self.id, "team_id": TEAM}}
        return {"type": kind, **who, "trigger_id": self.slack.trigger(self.id, trigger_age), **details}


def _left_blank(view):
    """The labels of the inputs for which Slack itself would keep the dialog open."""

    def is_blank(box):
        [state] = view["state"]["values"][box["block_id"]].values()
        return not any(held for name, held in state.items() if name != "type")

    return [label for label, box in block_kit.inputs(view).items() if is_blank(box) and not box["optional"]]


def _state(element, entry):
    kind = element["type"]
    if kind == "plain_text_input":
        # Slack's docs do not say whether it respells an emoji here, so this assumes the worse.
        text = element.get("initial_value", "") if entry is None else entry
        return {"type": kind, "value": text.replace("🎉", ":tada:") or None}
    if kind == "datepicker":
        return {"type": kind, "selected_date": element.get("initial_date") if entry is None else entry}
    by_label = {option["text"]["text"]: option for option in element["options"]}
    picked = block_kit.initial_options(element) if entry is None else [by_label[label] for label in entry]
    if kind in ("checkboxes", "multi_static_select"):
        return {"type": kind, "selected_options": picked}
    return {"type": kind, "selected_option": picked[0] if picked else None}


def link_code(world):
    return re.search(r"link [0-9a-f]{24}", pages(world).post("/settings/slack/link").text)[0]


def link(world, slack):
    """Link a new member as a person does, and have questions sent to them at once."""
    member = Member(slack)
    member.say(link_code(world))
    saved = pages(world).post("/settings/channels", data={"notify_by_slack": "on", "notify_delay": 0})
    assert "notifications are saved" in saved.text
    member.find("Linked.")
    return member


def says(message, text):
    eventually(lambda: text in block_kit.words(message["blocks"]), timeout=PATIENCE)


def a_minute_passes(world):
    """For all that this person has in Slack, and all that has closed in their chat."""
    world.server.django(
        "from datetime import timedelta; from django.db.models import F\n"
        "from elicit_app.integrations.slack.models import SlackMessage\n"
        "def earlier(*columns): return {name: F(name) - timedelta(minutes=2) for name in columns}\n"
        f"theirs = SlackMessage.objects.filter(user__username={world.user!r})\n"
        "theirs.update(**earlier('sent_at', 'revised_at'))\n"
        f"Elicitation.objects.filter(chat={world.chat_id!r}).update(**earlier('closed_at'))"
    )


def settle(world):
    """Wait until all that is due has been sent to this person and recorded, and then a minute more."""
    unsent = f"Delivery.objects.filter(user__username={world.user!r}, channel='slack', state='queued')"
    eventually(lambda: not world.server.django(f"result = {unsent}.exists()"), timeout=PATIENCE)
    a_minute_passes(world)


def shown(world, member, message="Go ahead?", **fields):
    """A question, and its message once that has been there long enough to read."""
    question = world.ask(message, **fields)
    card = member.card(question)
    settle(world)
    return question, card


def outcome(world, question):
    found = world.get(question)
    return found["status"], found["content"]
