"""The scripted model: reads a request in its protocol, asks the script, and sends the reply."""

import socket
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self
from urllib.parse import unquote, urlsplit

from tuilab.errors import TuilabError, Unsupported, UsageError
from tuilab.model.anthropic import Anthropic
from tuilab.model.chat import Chat
from tuilab.model.gemini import Gemini
from tuilab.model.replies import (
    Action,
    Call,
    Hold,
    HttpError,
    McpCall,
    Parallel,
    Say,
    SingleReply,
    SubAgent,
    Text,
)
from tuilab.model.responses import Responses
from tuilab.model.script import CLOSING, Binding, Script
from tuilab.model.sending import Payload, payload_of, refusal_of, send
from tuilab.model.transport import BadRequest, Exchange, ListenerServer
from tuilab.model.wire import MCP_PATH, TOKENS, Answer, Dialect, Request, ToolCall, WireProtocol
lazy from tuilab.model.mcp_server import McpServer

PROTOCOLS = (Responses(), Chat(), Anthropic(), Gemini())

# Text ends the turn, where an error status would set the agent retrying.
_AFTER_A_FAULT = Say("The scripted model could not answer.")
_MOST_UNSERVED = 5


@dataclass(eq=False)
class Asked:
    """One request of a turn. It holds the request's content, so an observer must not keep it."""

    request: Request
    client_port: int
    binding: Binding
    reply: SingleReply = _AFTER_A_FAULT
    calls: dict[str, Action] = field(default_factory=dict)
    outcome: Literal["", "sent", "dropped"] = ""


class ScriptedModel:
    """Serves `listener` from now until `close()`, which closes it too.

    One that stands `beside` another serves a second agent from the same script.
    """

    def __init__(self, listener: socket.socket, dialect: Dialect, beside: Self | None = None) -> None:
        self.script: Script = beside.script if beside else Script()
        self.fault: TuilabError | None = None
        """The first thing that went wrong. It is set before the `started` of the binding that it hit."""
        self.turn_requests = 0
        self.observers: list[Callable[[Asked], None]] = []
        """Each hears of a turn's request twice: before anything is sent, and then with the `outcome`."""
        self.tools: frozenset[str] = frozenset()
        """The tools that the last request of a turn offered."""
        self.unserved: list[str] = []
        """The first few things that the agent asked for in vain, such as `GET /v1/models`."""
        self.mcp_events: list[str] = []
        """What has become of the calls of the MCP server's tools, in order."""
        self._mcp: McpServer | None = None
        self._dialect = dialect
        self._side_requests = 0
        self._lock: threading.Lock = beside._lock if beside else threading.Lock()
        self._server = ListenerServer(listener, self._respond, self._keep_fault)
        self._server.start()

    def serve_mcp(self) -> None:
        """From now on, answer at `MCP_PATH` too."""
        self._mcp = self._mcp or McpServer(self.mcp_events)

    def close(self) -> None:
        self._server.close()
        if self._mcp:
            self._mcp.close()

    def threads(self) -> list[threading.Thread]:
        return self._server.threads() + ([self._mcp.thread] if self._mcp else [])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _respond(self, exchange: Exchange) -> None:
        path = unquote(urlsplit(exchange.path).path)
        if self._mcp and path == MCP_PATH:
            self._mcp.respond(exchange)
            return
        protocol = next((protocol for protocol in PROTOCOLS if protocol.serves(path)), None)
        if protocol is None or exchange.command != "POST":
            self._turn_away(exchange, path)
            return
        try:
            self._answer(exchange, protocol, path)
        except ConnectionError:
            raise
        except Exception as error:
            self._keep_fault(error)
            if not exchange.responded:
                status = error.status if isinstance(error, BadRequest) else 500
                exchange.send_json(status, protocol.error(status, _AFTER_A_FAULT.text))

    def _turn_away(self, exchange: Exchange, path: str) -> None:
        """No fault, since agents probe for what a provider may have, and do without."""
        is_websocket = exchange.headers.get("Upgrade", "").lower() == "websocket"
        wanted = f"{'a WebSocket at' if is_websocket else exchange.command} {path[:80]}"
        if wanted not in self.unserved and len(self.unserved) < _MOST_UNSERVED:
            self.unserved.append(wanted)
        # At 426 Codex goes over to HTTP at once, where it would retry another status.
        status = 426 if is_websocket else 404
        exchange.send_json(status, {"error": {"message": f"The scripted model does not serve {wanted}."}})

    def _answer(self, exchange: Exchange, protocol: WireProtocol, path: str) -> None:
        body = exchange.read_json()
        if answer := protocol.housekeeping(path, body):
            exchange.send_json(200, answer)
            return
        request = protocol.read(path, {name.lower(): value for name, value in exchange.headers.items()}, body)
        with self._lock:
            if binding := self._binding_for(request):
                asked, payload = self._turn_reply(protocol, request, binding, exchange.client_address[1])
            else:
                asked, payload = None, self._side_reply(protocol, request)
        if asked is None:
            send(exchange, payload, CLOSING)
            return
        try:
            send(exchange, payload, asked.reply)
            asked.outcome = "sent"
        except ConnectionError:
            asked.outcome = "dropped"
            if isinstance(asked.reply, Hold) and not self._server.closing:
                asked.reply.dropped.set()
        self._tell(asked)

    def _tell(self, asked: Asked) -> None:
        for observer in self.observers:
            observer(asked)

    def _side_reply(self, protocol: WireProtocol, request: Request) -> Payload:
        # Counted apart, because side requests race with the turn and must not move its ids.
        self._side_requests += 1
        self.script.note_side_request(request.messages)
        answer = Answer(f"side_{self._side_requests:06d}", self._dialect.side_answer(request))
        return payload_of(answer, protocol, request)

    def _binding_for(self, request: Request) -> Binding | None:
        """None for a side request."""
        if summary := self._dialect.summary(request):
            return self.script.route_compaction(summary)
        if not self._dialect.is_turn(request):
            return None
        self.tools = frozenset(request.tools)
        return self.script.route(request.messages)

    def _turn_reply(
        self, protocol: WireProtocol, request: Request, binding: Binding, client_port: int
    ) -> tuple[Asked, Payload]:
        self.turn_requests += 1
        try:
            try:
                asked = Asked(request, client_port, binding, binding.next_reply())
                payload = self._translate(asked, protocol)
            except Exception as error:
                self._keep_fault(error)
                asked = Asked(request, client_port, binding)
                payload = self._translate(asked, protocol)
            self._tell(asked)
        finally:
            binding.count_answer()
        return asked, payload

    def _translate(self, asked: Asked, protocol: WireProtocol) -> Payload:
        reply, request, answer_id = asked.reply, asked.request, f"turn_{self.turn_requests:06d}"
        if isinstance(reply, HttpError):
            return refusal_of(reply, Answer(answer_id), protocol, request)
        answer = Answer(
            answer_id,
            reply.text if isinstance(reply, Text) else "",
            self._calls(asked, reply),
            reply.reasoning,
            word_by_word=reply.tokens_per_second is not None,
            input_tokens=TOKENS if reply.input_tokens is None else reply.input_tokens,
            output_tokens=TOKENS if reply.output_tokens is None else reply.output_tokens,
        )
        return payload_of(answer, protocol, request)

    def _calls(self, asked: Asked, reply: Text | Action | Parallel) -> dict[str, ToolCall]:
        """By their ids."""
        binding = asked.binding
        if isinstance(reply, Text):
            ends_a_sub_agent = binding.parent and isinstance(reply, Say)
            report = self._dialect.report_call(reply.text, asked.request) if ends_a_sub_agent else None
            return {self.script.new_call_id(binding): report} if report else {}
        actions = reply.actions if isinstance(reply, Parallel) else (reply,)
        calls = [self._tool_call(action, asked.request) for action in actions]
        for action in actions:
            asked.calls[self.script.new_call_id(binding)] = action
            if isinstance(action, SubAgent):
                self.script.bind_sub_agent(binding, action)
        return dict(zip(asked.calls, calls, strict=True))

    def _tool_call(self, action: Action, request: Request) -> ToolCall:
        if isinstance(action, McpCall) and not self._mcp:
            raise UsageError("McpCall needs the scripted MCP server: launch with `mcp=True`")
        if not isinstance(action, Call):
            return self._dialect.tool_call(action, request)
        if action.offered and not request.offers(action.name):
            raise UsageError(
                f"Call: the agent offers no tool {action.name!r}, only {', '.join(sorted(request.tools))}. "
                "To call it all the same, give `offered=False`"
            )
        return ToolCall(action.name, action.arguments)

    def _keep_fault(self, error: Exception) -> None:
        if self.fault is None:
            self.fault = _without_content(error)


def _without_content(error: Exception) -> TuilabError:
    """A new error: the old one's frames and causes hold the request, and a foreign message may quote it."""
    for kind in (Unsupported, UsageError, TuilabError):
        if isinstance(error, kind):
            return kind(str(error))
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return TuilabError(f"the scripted model could not answer a request: {type(error).__name__} at {place}")
