"""The tools on the official SDK. Nothing is kept between requests, so any process can serve any of them."""

import base64
from typing import Any

from django.conf import settings
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError

from elicit_app.dialects.parameters import Parameters
from elicit_app.http.gateway import Receive, Scope, Send
from elicit_app.mcp import catalog
from elicit_app.mcp.attaching import NeedsUpload
from elicit_app.mcp.tool import Call, Dialog, DialogReply, Image, Shown, Visitor
from elicit_app.protocol import jsontext
from elicit_app.protocol.errors import ElicitError
from elicit_app.protocol.files import UPLOAD_TO

_VISITOR = "elicit.visitor"
_DIALOG = "form"


async def handle(visitor: Visitor, scope: Scope, receive: Receive, send: Send) -> None:
    # daphne has no lifespan events. A manager for each request leaves nothing running at shutdown.
    manager = StreamableHTTPSessionManager(
        _server, stateless=True, max_request_body_size=settings.ELICIT_LIMITS.body_bytes
    )
    async with manager.run():
        await manager.handle_request({**scope, _VISITOR: visitor}, receive, send)


async def _list_tools(context: ServerRequestContext, params: Any) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.input_schema,
                output_schema=tool.gives,
                annotations=types.ToolAnnotations(read_only_hint=tool.is_read_only, destructive_hint=False),
            )
            for tool in catalog.TOOLS.values()
        ]
    )


async def _call_tool(
    context: ServerRequestContext, params: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    tool = catalog.TOOLS.get(params.name)
    if tool is None:
        raise MCPError(types.INVALID_PARAMS, f"Unknown tool. The tools are: {', '.join(catalog.TOOLS)}.")
    given = Parameters(params.arguments or {})
    reply = (params.input_responses or {}).get(_DIALOG)
    assert context.request
    call = Call(
        context.request.scope[_VISITOR],
        given,
        context.session.report_progress,
        _has_dialog(context),
        DialogReply(reply.action, reply.content or {}) if isinstance(reply, types.ElicitResult) else None,
    )
    try:
        given.refuse_unknown(tool.arguments)
        result = await tool.run(call)
    except ElicitError as error:
        meta = {UPLOAD_TO: error.chat_id} if isinstance(error, NeedsUpload) else None
        return types.CallToolResult(
            content=[types.TextContent(text=error.message)], is_error=True, _meta=meta
        )
    if isinstance(result, Shown):
        return types.CallToolResult(content=_blocks(result))
    if isinstance(result, Dialog):
        form = types.ElicitRequestFormParams(message=result.message, requested_schema=result.schema)
        return types.InputRequiredResult(input_requests={_DIALOG: types.ElicitRequest(params=form)})
    text = types.TextContent(text=jsontext.dumps(result))
    return types.CallToolResult(content=[text], structured_content=result)


def _blocks(shown: Shown) -> list[types.ContentBlock]:
    facts = types.TextContent(text=jsontext.dumps(shown.facts))
    if isinstance(shown.content, Image):
        data = base64.b64encode(shown.content.content).decode()
        return [facts, types.ImageContent(data=data, mime_type=shown.content.media_type)]
    return [facts, types.TextContent(text=shown.content)] if shown.content else [facts]


def _has_dialog(context: ServerRequestContext) -> bool:
    """Before 2026-07-28 a client states this only in a session's handshake, so it is never known here."""
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


def _input_schema(name: str) -> dict[str, Any] | None:
    return catalog.TOOLS[name].input_schema if name in catalog.TOOLS else None


_server: Server[Any] = Server(
    "elicit",
    title="Elicit",
    version="1",
    instructions=catalog.INSTRUCTIONS,
    get_tool_input_schema=_input_schema,
    on_list_tools=_list_tools,
    on_call_tool=_call_tool,
)
