"""Serves an ASGI application on the port of the scripted model, which an enclosed agent already reaches."""

import socket
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import anyio
from anyio.from_thread import BlockingPortal
from starlette.types import ASGIApp, Message

from tuilab.model.transport import Exchange


def serve(app: ASGIApp, exchange: Exchange, portal: BlockingPortal) -> None:
    """Returns when the application has answered, or has heard that the client hung up."""
    url = urlsplit(exchange.path)
    scope = {
        "type": "http",
        "asgi": {"version": "3.0"},
        "http_version": "1.1",
        "scheme": "http",
        "method": exchange.command,
        "path": url.path,
        "query_string": url.query.encode(),
        "headers": [(name.lower().encode(), value.encode()) for name, value in exchange.headers.items()],
    }
    unread = [exchange.read_body()]

    async def receive() -> Message:
        if unread:
            return {"type": "http.request", "body": unread.pop()}
        await _hang_up(exchange.connection)
        return {"type": "http.disconnect"}

    with ExitStack() as response:
        writers = []

        async def send(message: Message) -> None:
            # The application learns of a hang-up from `receive`.
            with suppress(ConnectionError):
                if message["type"] == "http.response.start":
                    headers = {name.decode(): value.decode() for name, value in message.get("headers", ())}
                    for framing in ("content-length", "connection"):
                        headers.pop(framing, None)
                    writers.append(response.enter_context(exchange.chunked_body(message["status"], headers)))
                elif writers:
                    writers[0](message.get("body", b""))

        portal.call(app, scope, receive, send)


async def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        await anyio.wait_readable(connection)
        while connection.recv(65536):
            await anyio.wait_readable(connection)
