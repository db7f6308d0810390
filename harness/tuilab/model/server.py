"""The scripted model: reads a request in its protocol, asks the script, and sends the reply."""

import json
import socket
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from tuilab.errors import TuilabError, Unsupported, UsageError
from tuilab.model.anthropic import Anthropic
from tuilab.model.chat import Chat
from tuilab.model.gemini import Gemini
from tuilab.model.replies import Action, Call, CutShort, Hold, HttpError, Parallel, Say, SingleReply
from tuilab.model.responses import Responses
from tuilab.model.script import Binding, Script
from tuilab.model.transport import BadRequest, Exchange, Server
from tuilab.model.wire import Answer, Dialect, Json, Request, Stream, ToolCall, WireProtocol

PROTOCOLS = (Responses(), Chat(), Anthropic(), Gemini())

# Text ends the turn, where an error status would set the agent retrying.
_AFTER_A_FAULT = Say("The scripted model could not answer.")


class ScriptedModel:
    """Serves `listener` from now until `close()`, which closes it too."""

    def __init__(self, listener: socket.socket, dialect: Dialect) -> None:
        self.script = Script()
        self.fault: TuilabError | None = None
        """The first thing that went wrong. It is set before the `started` of the binding that it hit."""
        self.turn_requests = 0
        self.on_reply: Callable[[SingleReply], None] = lambda _: None
        """Hears each reply to a turn's request, before it is sent."""
        self.tools: frozenset[str] = frozenset()
        """The tools that the last request of a turn offered."""
        self._dialect = dialect
        self._side_requests = 0
        self._lock = threading.Lock()
        self._server = Server(listener, self._respond, self._keep_fault)
        self._server.start()

    def close(self) -> None:
        self._server.close()

    def threads(self) -> list[threading.Thread]:
        return self._server.threads()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _respond(self, exchange: Exchange) -> None:
        path = unquote(urlsplit(exchange.path).path)
        protocol = next((protocol for protocol in PROTOCOLS if protocol.serves(path)), None)
        if protocol is None or exchange.command != "POST":
            exchange.send_whole(404, b"")
            return
        try:
            self._answer(exchange, protocol, path)
        except ConnectionError:
            raise
        except Exception as error:
            self._keep_fault(error)
            if not exchange.responded:
                status = error.status if isinstance(error, BadRequest) else 500
                exchange.send_whole(status, _encode(protocol.error(status, _AFTER_A_FAULT.text)))

    def _answer(self, exchange: Exchange, protocol: WireProtocol, path: str) -> None:
        body = exchange.read_json()
        if count := protocol.token_count(path):
            exchange.send_whole(200, _encode(count))
            return
        request = protocol.read(path, {name.lower(): value for name, value in exchange.headers.items()}, body)
        with self._lock:
            choose = self._turn_reply if self._dialect.is_turn(request) else self._side_reply
            reply, payload = choose(protocol, request)
        try:
            if isinstance(reply, HttpError):
                exchange.send_whole(reply.status, b"".join(payload), reply.headers)
            elif protocol.wants_stream(request):
                _send_streamed(exchange, reply, payload)
            else:
                _send_at_once(exchange, reply, payload)
        except ConnectionError:
            if isinstance(reply, Hold) and not self._server.closing:
                reply.dropped.set()

    def _side_reply(self, protocol: WireProtocol, request: Request) -> tuple[SingleReply, Stream]:
        # Counted apart, because side requests race with the turn and must not move its ids.
        self._side_requests += 1
        reply = Say(self._dialect.side_answer(request))
        return reply, _payload(protocol, Answer(f"side_{self._side_requests:06d}", reply.text), request)

    def _turn_reply(self, protocol: WireProtocol, request: Request) -> tuple[SingleReply, Stream]:
        self.tools = frozenset(request.tools)
        self.turn_requests += 1
        binding = self.script.route(request.messages)
        try:
            reply = binding.next_reply()
            self.on_reply(reply)
            return reply, self._translate(reply, binding, protocol, request)
        except Exception as error:
            self._keep_fault(error)
            return _AFTER_A_FAULT, self._translate(_AFTER_A_FAULT, binding, protocol, request)
        finally:
            binding.count_answer()

    def _translate(
        self, reply: SingleReply, binding: Binding, protocol: WireProtocol, request: Request
    ) -> Stream:
        if isinstance(reply, HttpError):
            return Stream(_encode(protocol.error(reply.status, f"Scripted HTTP {reply.status}.")), b"")
        answer_id = f"turn_{self.turn_requests:06d}"
        if isinstance(reply, Say | Hold | CutShort):
            return _payload(protocol, Answer(answer_id, reply.text), request)
        actions = reply.actions if isinstance(reply, Parallel) else (reply,)
        calls = [self._tool_call(action, request) for action in actions]
        by_id = {self.script.new_call_id(binding): call for call in calls}
        return _payload(protocol, Answer(answer_id, calls=by_id), request)

    def _tool_call(self, action: Action, request: Request) -> ToolCall:
        if isinstance(action, Call):
            return ToolCall(action.name, action.arguments)
        return self._dialect.tool_call(action, request)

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


def _encode(body: Json) -> bytes:
    return json.dumps(body).encode()


def _payload(protocol: WireProtocol, answer: Answer, request: Request) -> Stream:
    if protocol.wants_stream(request):
        return protocol.stream(answer, request)
    whole = _encode(protocol.whole(answer, request))
    return Stream(whole[:-1], whole[-1:])


def _pause_if_held(exchange: Exchange, reply: SingleReply) -> None:
    if isinstance(reply, Hold):
        reply.streaming.set()
        exchange.wait_for_release(reply)


def _send_streamed(exchange: Exchange, reply: SingleReply, payload: Stream) -> None:
    with exchange.event_stream() as send:
        send(payload.opening)
        _pause_if_held(exchange, reply)
        if not isinstance(reply, CutShort):
            send(payload.closing)


def _send_at_once(exchange: Exchange, reply: SingleReply, payload: Stream) -> None:
    """With no stream to hold or cut, it is the body's last byte that comes late or never."""
    exchange.send_json_head(200, len(payload.opening) + len(payload.closing))
    exchange.wfile.write(payload.opening)
    _pause_if_held(exchange, reply)
    if not isinstance(reply, CutShort):
        exchange.wfile.write(payload.closing)
