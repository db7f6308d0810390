"""The scripted MCP server. Importing the SDK takes about a second, so only a launch that asks for it does."""

import logging
import threading
from contextlib import ExitStack
from typing import Annotated

import anyio
from anyio.from_thread import start_blocking_portal
from mcp.server.mcpserver import Elicit, ElicitationResult, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, ConfigDict, Field

from tuilab.model import asgi
from tuilab.model.transport import Exchange

_FORM_OUTCOMES = {"accept": "form accepted", "decline": "form declined", "cancel": "form cancelled"}


class Colour(BaseModel):
    # Codex cancels, unseen, a form whose schema has a title of its own.
    model_config = ConfigDict(json_schema_extra=lambda schema: schema.pop("title"))

    colour: str = Field(title="Colour")


class McpServer:
    """Appends to `events` what becomes of each call, and keeps nothing of what a client sends."""

    def __init__(self, events: list[str]) -> None:
        # The SDK's log quotes requests, and with no handler it would go to the user's stderr.
        sdk_log = logging.getLogger("mcp")
        sdk_log.handlers, sdk_log.propagate = [logging.NullHandler()], False
        server = _with_tools(MCPServer("lab", log_level=None), events)
        self._app = server.streamable_http_app()
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            stack.enter_context(self._portal.wrap_async_context_manager(server.session_manager.run()))
            self.thread = self._portal.call(threading.current_thread)
            self._running = stack.pop_all()

    def respond(self, exchange: Exchange) -> None:
        asgi.serve(self._app, exchange, self._portal)

    def close(self) -> None:
        self._running.close()


def _with_tools(server: MCPServer, events: list[str]) -> MCPServer:
    @server.tool(description="Answers at once.")
    async def answer() -> str:
        events.append("answered")
        return "The tool's answer."

    @server.tool(description="Never answers.")
    async def hang() -> None:
        events.append("hanging")
        try:
            await anyio.sleep_forever()
        finally:
            events.append("cancelled")

    @server.tool(description="Always fails.")
    async def fail() -> None:
        events.append("failed")
        raise ToolError("The tool's failure.")

    async def ask_for_a_colour() -> Elicit[Colour]:
        # In the newer protocol the call comes a second time, with the answer.
        if events[-1:] != ["form asked"]:
            events.append("form asked")
        return Elicit("Which colour?", Colour)

    @server.tool(description="Asks the user to fill in a form.")
    async def form(filled: Annotated[ElicitationResult[Colour], Resolve(ask_for_a_colour)]) -> str:
        events.append(_FORM_OUTCOMES[filled.action])
        return "The form is closed."

    return server
