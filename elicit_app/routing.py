"""The ASGI application: `/mcp` goes to the MCP server, other HTTP to Django, websockets to Channels."""

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import URLRouter
from django.urls import re_path

from elicit_app import background
from elicit_app.chat import updates
from elicit_app.http import lanes
from elicit_app.http.gateway import Gateway, Receive, Scope, Send, send_error
from elicit_app.mcp import endpoint as mcp
from elicit_app.protocol.errors import ElicitError
from elicit_app.sockets.chat import ChatStream
from elicit_app.sockets.inbox import InboxStream


class _NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


_http = Gateway()
_sockets = URLRouter(
    [
        re_path(r"^ws/chats/(?P<chat_id>[^/]+)/?$", ChatStream.as_asgi(with_html=updates.chat_frames)),
        re_path(
            r"^ws/inbox/?$", InboxStream.as_asgi(draw_cards=updates.inbox_cards, draw_signals=updates.signals)
        ),
        re_path(r"", _NoSuchSocket.as_asgi()),
    ]
)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    try:
        # daphne has no lifespan events, so under a bare `daphne` the first request starts this.
        await background.start()
    except ElicitError as error:
        await (send_error(send, error) if scope["type"] == "http" else send({"type": "websocket.close"}))
        return
    if scope["type"] != "http":
        lanes.enter(scope)
        await _sockets(scope, receive, send)
    else:
        await (mcp.serve if scope["path"] in mcp.PATHS else _http)(scope, receive, send)
