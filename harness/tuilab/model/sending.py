"""A reply's bytes, and their way onto the wire: at once, paced, held or cut short."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tuilab.model.replies import CutShort, Hold, HttpError, Response, SingleReply
from tuilab.model.transport import Exchange
from tuilab.model.wire import Answer, Chunk, Refusal, Request, WireProtocol


class Payload(NamedTuple):
    chunks: Sequence[Chunk]
    is_stream: bool
    status: int = 200


def payload_of(answer: Answer, protocol: WireProtocol, request: Request) -> Payload:
    if protocol.wants_stream(request):
        return Payload(list(protocol.stream(answer, request)), is_stream=True)
    # With no stream to hold or cut, it is the body's last byte that comes late or never.
    whole = json.dumps(protocol.whole(answer, request)).encode()
    return Payload([Chunk(whole[:-1], is_token=True), Chunk(whole[-1:])], is_stream=False)


def refusal_of(error: HttpError, answer: Answer, protocol: WireProtocol, request: Request) -> Payload:
    if isinstance(error.status, int):
        refusal = Refusal(error.status, protocol.error(error.status, f"Scripted HTTP {error.status}."))
    elif protocol.wants_stream(request) and (
        chunks := protocol.streamed_refusal(error.status, answer, request)
    ):
        return Payload(chunks, is_stream=True)
    else:
        refusal = protocol.refusal(error.status)
    return Payload([Chunk(json.dumps(refusal.body).encode())], is_stream=False, status=refusal.status)


def send(exchange: Exchange, payload: Payload, reply: SingleReply) -> None:
    """Raises `ConnectionError` if the agent hangs up first."""
    headers = reply.headers if isinstance(reply, HttpError) else {}
    if payload.is_stream:
        with exchange.chunked_body(payload.status, {**headers, "Content-Type": "text/event-stream"}) as write:
            _send_body(exchange, write, payload.chunks, reply)
    else:
        exchange.send_json_head(payload.status, sum(len(chunk.data) for chunk in payload.chunks), headers)
        _send_body(exchange, exchange.wfile.write, payload.chunks, reply)


def _send_body(
    exchange: Exchange, write: Callable[[bytes], object], chunks: Sequence[Chunk], reply: SingleReply
) -> None:
    ends = [index + 1 for index, chunk in enumerate(chunks) if chunk.is_token]
    manner = reply if isinstance(reply, Response) else Response()
    sent, pause = 0, manner.delay
    for end in ends if manner.tokens_per_second else ends[-1:]:
        if pause:
            exchange.wait(pause)
        write(b"".join(chunk.data for chunk in chunks[sent:end]))
        sent, pause = end, 1 / (manner.tokens_per_second or 1)
    if isinstance(reply, Hold):
        reply.streaming.set()
        exchange.wait(reply.seconds, reply)
    if not isinstance(reply, CutShort):
        write(b"".join(chunk.data for chunk in chunks[sent:]))
