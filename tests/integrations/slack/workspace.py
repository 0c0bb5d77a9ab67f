"""A stand-in for Slack on loopback: the Web API and Socket Mode, with their documented limits and errors.

The app in it has only what docs/slack-manifest.json grants.
"""

import asyncio
import json
import math
import re
import secrets
import threading
import time
from collections import defaultdict
from concurrent.futures import Future
from contextlib import suppress
from itertools import count

from aiohttp import web

from tests.integrations.slack import block_kit
from tests.integrations.slack.block_kit import Refusal
from tests.support.server import ROOT

MANIFEST = json.loads((ROOT / "docs/slack-manifest.json").read_text())
BOT_TOKEN, APP_TOKEN = "xoxb-1-hush", "xapp-1-hush"
ENTERPRISE, TEAM, BOT = "E0ACME", "T0ACME", "U0BOT"

METHOD_SCOPES = {
    "auth.test": None,
    "apps.connections.open": None,
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.update": "chat:write",
    "views.open": None,
}
EVENT_SCOPES = {"message.im": "im:history"}
# How many may come in a burst, and then how many a second.
RATES = {"chat.postMessage": (8, 1), "chat.update": (50, 50 / 60)}
MOST_SOCKETS = 10
# For an acknowledgement, and for using a trigger.
SECONDS = 3


class Workspace:
    def __init__(self):
        self.messages, self.ephemerals, self.violations, self.calls = [], [], [], []
        # The open ones, oldest first.
        self.sockets = []
        # The open dialog of each member.
        self.views = {}
        # What the next calls get instead, by method: an error's code, or a response.
        self.faults = defaultdict(list)
        self.is_revoked = False
        self.deactivated = set()
        self.allowances = {}
        # While this is a list, events gather in it, as when Slack has yet to try them again.
        self.delayed_events = None
        self._stalls, self._acks, self._triggers, self._tickets = {}, {}, {}, set()
        self._numbers = count(1)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._run(self._start())
        self.environment = {
            "ELICIT_SLACK_BOT_TOKEN": BOT_TOKEN,
            "ELICIT_SLACK_APP_TOKEN": APP_TOKEN,
            "ELICIT_SLACK_API": f"http://127.0.0.1:{self.port}/api",
        }

    def close(self):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def stall(self, method, *, is_done):
        """The next such call is never replied to. The event is set once it has come."""
        arrived = threading.Event()
        self._stalls[method] = (arrived, is_done)
        return arrived

    def send(self, kind, payload, socket=None):
        """Gives a future of the acknowledgement's payload. Slack may pick any socket."""
        envelope = {"envelope_id": secrets.token_hex(8), "type": kind, "payload": payload}
        envelope["accepts_response_payload"] = payload.get("type") == "view_submission"
        acknowledged = self._acks[envelope["envelope_id"]] = Future()
        socket = self.sockets[next(self._numbers) % len(self.sockets)] if socket is None else socket
        asyncio.run_coroutine_threadsafe(socket.send_json(envelope), self._loop)
        return acknowledged

    def message_event(self, **message):
        assert "message.im" in MANIFEST["settings"]["event_subscriptions"]["bot_events"]
        event = {"type": "message", "channel_type": "im", "team": TEAM, **message}
        return {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{self.stamp()}", "event": event}

    def trigger(self, member, age=0):
        trigger_id = secrets.token_hex(8)
        self._triggers[trigger_id] = (member, time.monotonic() - age)
        return trigger_id

    def stamp(self):
        return f"{int(time.time())}.{next(self._numbers):06}"

    def warn(self, socket, reason):
        self._run(socket.send_json({"type": "disconnect", "reason": reason}))

    def drop(self, socket):
        self._run(socket.close())

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(30)

    async def _start(self):
        app = web.Application()
        app.add_routes([web.post("/api/{method}", self._api), web.get("/link/", self._socket)])
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]

    async def _socket(self, request):
        if request.query["ticket"] not in self._tickets:
            raise web.HTTPUnauthorized
        self._tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        if len(self.sockets) >= MOST_SOCKETS:
            await socket.send_json({"type": "disconnect", "reason": "too_many_websockets"})
            return socket
        with suppress(ConnectionError):
            await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append(socket)
        try:
            async for frame in socket:
                if frame.type is web.WSMsgType.TEXT:
                    acknowledgement = frame.json()
                    self._acks.pop(acknowledgement["envelope_id"]).set_result(acknowledgement.get("payload"))
        finally:
            self.sockets.remove(socket)
        return socket

    async def _api(self, request):
        method, given = request.match_info["method"], await request.json() if request.can_read_body else {}
        self.calls.append(method)
        arrived, is_done = self._stalls.pop(method, (None, True))
        response = self._respond(method, request.headers.get("Authorization"), given) if is_done else None
        if arrived:
            arrived.set()
            await asyncio.Event().wait()
        return response

    def _respond(self, method, authorization, given):
        fault = self.faults[method].pop(0) if self.faults[method] else self._throttled(method, given)
        if isinstance(fault, web.Response):
            return fault
        try:
            if fault:
                raise Refusal(fault)
            self._authorize(method, authorization)
            result = getattr(self, "_" + re.sub(r"\.|(?=[A-Z])", "_", method).lower())(**given)
        except Refusal as refusal:
            if refusal.code in ("invalid_blocks", "missing_scope", "unknown_method") and not fault:
                self.violations.append(str(refusal))
            return web.json_response({"ok": False, "error": refusal.code})
        except (AssertionError, LookupError, TypeError) as error:
            self.violations.append(repr(error))
            return web.json_response({"ok": False, "error": "invalid_arguments"})
        return web.json_response({"ok": True, **result})

    def _throttled(self, method, given):
        if method not in RATES:
            return None
        (burst, rate), now = RATES[method], time.monotonic()
        key = (method, given["channel"][1:] if method == "chat.postMessage" else TEAM)
        left, then = self.allowances.get(key, (burst, now))
        left = min(burst, left + (now - then) * rate)
        self.allowances[key] = (left - (left >= 1), now)
        return None if left >= 1 else rate_limited(math.ceil((1 - left) / rate))

    def _authorize(self, method, authorization):
        if method not in METHOD_SCOPES:
            raise Refusal("unknown_method", method)
        if authorization not in (f"Bearer {BOT_TOKEN}", f"Bearer {APP_TOKEN}"):
            raise Refusal("invalid_auth")
        if (authorization == f"Bearer {APP_TOKEN}") != (method == "apps.connections.open"):
            raise Refusal("not_allowed_token_type")
        if self.is_revoked:
            raise Refusal("token_revoked")
        if METHOD_SCOPES[method] not in (None, *MANIFEST["oauth_config"]["scopes"]["bot"]):
            raise Refusal("missing_scope", method)

    def _auth_test(self):
        return {
            "team": "Acme",
            "team_id": TEAM,
            "user": "elicit",
            "user_id": BOT,
            "enterprise_id": ENTERPRISE,
        }

    def _apps_connections_open(self):
        assert MANIFEST["settings"]["socket_mode_enabled"]
        self._tickets.add(ticket := f"hush-{secrets.token_hex(8)}")
        return {"url": f"ws://127.0.0.1:{self.port}/link/?ticket={ticket}"}

    def _chat_post_message(self, channel, thread_ts=None, reply_broadcast=False, **given):
        if not MANIFEST["features"]["app_home"]["messages_tab_enabled"]:
            raise Refusal("messages_tab_disabled")
        content = self._new_content(**given)
        message = {
            "channel": self._conversation(channel),
            "ts": self.stamp(),
            "thread_ts": thread_ts,
            **content,
        }
        self.messages.append(message)
        echo = self.message_event(user=BOT, bot_id="B0BOT", **message)
        if self.delayed_events is not None:
            self.delayed_events.append(echo)
        elif self.sockets:
            self.send("events_api", echo)
        return {"channel": message["channel"], "ts": message["ts"]}

    def _chat_post_ephemeral(self, channel, user, **given):
        assert self._conversation(channel) == self._conversation(user)
        self.ephemerals.append({"channel": channel, **self._new_content(**given)})
        return {}

    def _chat_update(self, channel, ts, **given):
        self._conversation(channel)
        content = self._content(**given)
        # It takes no unfurl_links.
        assert "://" not in content["text"]
        for message in self.messages:
            if (message["channel"], message["ts"]) == (channel, ts):
                message.update(content)
                return {"channel": channel, "ts": ts}
        raise Refusal("message_not_found")

    def _views_open(self, trigger_id, view):
        if trigger_id not in self._triggers:
            raise Refusal("exchanged_trigger_id")
        member, made_at = self._triggers.pop(trigger_id)
        if time.monotonic() - made_at > SECONDS:
            raise Refusal("expired_trigger_id")
        block_kit.check_view(view)
        self.views[member] = {**view, "id": f"V{next(self._numbers)}"}
        return {}

    def _conversation(self, channel):
        if channel[0] not in "UD" or f"U{channel[1:]}" in self.deactivated:
            raise Refusal("channel_not_found")
        return f"D{channel[1:]}"

    def _new_content(self, mrkdwn=True, unfurl_links=True, unfurl_media=True, **given):
        assert not (mrkdwn or unfurl_links or unfurl_media)
        return self._content(**given)

    def _content(self, blocks, text, parse="client", link_names=False):
        assert parse == "none" and not link_names and not re.search("[<>]", text) and 0 < len(text) <= 4000
        block_kit.check_message(blocks)
        return {"blocks": blocks, "text": text}


def rate_limited(seconds):
    body = {"ok": False, "error": "ratelimited"}
    return web.json_response(body, status=429, headers={"Retry-After": str(seconds)})
