"""A loopback stand-in for Telegram's Bot API, which refuses what the API's documentation rules out."""

import html
import itertools
import json
import re
import select
import threading
import time

from tests.integrations.webhook.receiver import Loopback
from tests.support.server import eventually

TOKEN = "7001:stand-in-Secret_token"
BOT = {"id": 7001, "is_bot": True, "first_name": "Elicit", "username": "elicit_test_bot"}

_TAG = re.compile(r"<(/?)(b|i|u|s|code|pre|blockquote)>")
_ENTITY = re.compile(r"&(lt|gt|amp|quot|#[0-9]+|#x[0-9a-fA-F]+);")
# What TDLib does to every text.
_CLEANED = str.maketrans("\t", " ", "\u030a\u0333\u033f")


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.body = {"ok": False, "error_code": code, "description": description, "parameters": parameters}


def require(condition, description):
    if not condition:
        raise Refusal(400, f"Bad Request: {description}")


def units(text):
    return len(text.encode("utf-16-le")) // 2


def parse(text, parse_mode="HTML", reply_markup=None, **ignored):
    """A message as Telegram would keep it."""
    require(parse_mode == "HTML", "this stand-in reads only HTML")
    opened = []
    for closes, tag in _TAG.findall(text):
        if closes:
            require(opened and opened.pop() == tag, "can't parse entities: unmatched end tag")
        else:
            require(not {"pre", "code"} & set(opened), "can't parse entities: nested in code")
            require(tag != "blockquote" or tag not in opened, "can't parse entities: nested quotes")
            opened.append(tag)
    bare = _TAG.sub("", text)
    require(not opened and not re.search("[<>&]", _ENTITY.sub("", bare)), "can't parse entities")
    require(1 <= units(html.unescape(bare).strip()) <= 4096, "message is too long")
    markup = reply_markup or {}
    buttons = [button for row in markup.get("inline_keyboard", ()) for button in row]
    require(len(buttons) <= 100, "reply markup is too long")
    for button in buttons:
        require(button["text"] and 1 <= len(button["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
    require(1 <= units(markup.get("input_field_placeholder", "-")) <= 64, "wrong placeholder")
    return {
        "text": html.unescape(bare).translate(_CLEANED),
        "html": text,
        "buttons": {button["text"]: button["callback_data"] for button in buttons},
        "grid": [[button["text"] for button in row] for row in markup.get("inline_keyboard", ())],
        "forces_reply": bool(markup.get("force_reply")),
    }


class BotAPI(Loopback):
    def __init__(self):
        self.accounts = {}
        self.updates = []
        self.alerts = {}
        # Calls that broke a rule, two pollers at once included.
        self.violations = []
        # For a method, a function that runs once it has taken effect, before its reply.
        self.after = {}
        # Whether another program has set a webhook on the bot.
        self.has_webhook = False
        self.ids = itertools.count(5000)
        self.lock = threading.RLock()
        self._poll = None
        super().__init__()

    @property
    def environment(self):
        return {"ELICIT_TELEGRAM_TOKEN": TOKEN, "ELICIT_TELEGRAM_API": self.url}

    def account(self):
        account = Account(self, next(self.ids))
        self.accounts[account.id] = account
        return account

    def push(self, **update):
        with self.lock:
            self.updates.append({"update_id": (update_id := next(self.ids)), **update})
        return update_id

    def is_confirmed(self, update_id):
        return all(update["update_id"] != update_id for update in self.updates)

    def answer(self, request, body):
        token, _, method = request.path.removeprefix("/bot").partition("/")
        parameters = json.loads(body)
        try:
            if token != TOKEN:
                raise Refusal(401, "Unauthorized")
            if "chat_id" in parameters:
                self.accounts[parameters["chat_id"]].admit()
            reply = {"ok": True, "result": getattr(self, method)(request, **parameters)}
            self.after.pop(method, lambda: None)()
        except Refusal as refusal:
            reply = refusal.body
            if reply["error_code"] in (400, 409) and not re.search(
                "not (modified|found)", reply["description"]
            ):
                self.violations.append((method, reply["description"]))
        request.reply(reply.get("error_code", 200), body=json.dumps(reply).encode())

    def getMe(self, request):
        return BOT

    def getUpdates(self, request, offset=0, timeout=0, allowed_updates=()):
        if self.has_webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        with self.lock:
            self._poll = request
            self.updates = [update for update in self.updates if update["update_id"] >= offset]
        deadline = time.monotonic() + timeout
        while not self.updates and time.monotonic() < deadline:
            is_displaced = self._poll is not request
            if select.select([request.connection], [], [], 0.01)[0] or self.closing.is_set():
                raise ConnectionError
            if is_displaced:
                raise Refusal(409, "Conflict: terminated by other getUpdates request")
        with self.lock:
            return self.updates[:100]

    def sendMessage(self, request, chat_id, **content):
        message = {"message_id": next(self.ids), "from": BOT, **parse(**content)}
        self.accounts[chat_id].messages[message["message_id"]] = message
        return {"message_id": message["message_id"]}

    def editMessageText(self, request, chat_id, message_id, **content):
        message, changed = self.accounts[chat_id].messages.get(message_id), parse(**content)
        require(message, "message to edit not found")
        require(not message["forces_reply"] and not changed["forces_reply"], "message can't be edited")
        require({**message, **changed} != message, "message is not modified")
        message.update(changed)
        return {"message_id": message_id}

    def deleteMessage(self, request, chat_id, message_id):
        require(self.accounts[chat_id].messages.pop(message_id, None), "message to delete not found")
        return True

    def answerCallbackQuery(self, request, callback_query_id, text="", show_alert=False):
        require(units(text) <= 200, "MESSAGE_TOO_LONG")
        self.alerts[callback_query_id] = text
        return True


class Account:
    """One person's private chat with the bot."""

    def __init__(self, api, id):
        self.api, self.id = api, id
        self.messages = {}
        self.refusals = []
        self._quiet_until = 0
        self._user = {"id": id, "is_bot": False, "first_name": "Tester", "username": f"tester{id}"}
        self._chat = {"id": id, "type": "private"}

    def admit(self):
        if time.monotonic() < self._quiet_until:
            raise Refusal(400, "called again before retry_after")
        if self.refusals:
            refusal = self.refusals.pop(0)
            self._quiet_until = time.monotonic() + refusal.body["parameters"].get("retry_after", 0)
            raise refusal

    def all(self, words, prompt=False):
        return [m for m in list(self.messages.values()) if words in m["text"] and m["forces_reply"] == prompt]

    def find(self, words, prompt=False):
        """Waits for a message with these words. It changes in place when the bot edits it."""
        return eventually(lambda: self.all(words, prompt), timeout=40)[0]

    def send(self, text, reply_to=None, at=None, **chat):
        message = {"message_id": next(self.api.ids), "date": int(at or time.time()), "from": self._user}
        message |= {"chat": self._chat | chat, "text": text}
        if reply_to:
            message["reply_to_message"] = {key: reply_to[key] for key in ("message_id", "from", "text")}
        return self.api.push(message=message)

    def say(self, text, reply_to=None, at=None, **chat):
        """Send, and wait until the bot has dealt with it."""
        update_id = self.send(text, reply_to, at, **chat)
        eventually(lambda: self.api.is_confirmed(update_id), timeout=40)

    def press(self, message, label=None, data=None):
        data = data or eventually(lambda: message["buttons"].get(label), timeout=40)
        tap = {"id": str(next(self.api.ids)), "from": self._user, "data": data}
        self.api.push(
            callback_query={**tap, "message": {"message_id": message["message_id"], "chat": self._chat}}
        )
        return tap["id"]

    def tap(self, message, label=None, data=None):
        """Press, and give the bot's alert."""
        tap_id = self.press(message, label, data)
        eventually(lambda: tap_id in self.api.alerts, timeout=40)
        return self.api.alerts[tap_id]
