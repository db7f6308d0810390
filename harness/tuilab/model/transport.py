"""HTTP for the scripted model: connections, request bodies, streams, and refusing to be a proxy."""

import json
import selectors
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import urlsplit

from tuilab.errors import TuilabError
from tuilab.model.replies import Hold

MAX_BODY_BYTES = 64 * 1024 * 1024
_MAX_LINE_BYTES = 1024
_LINGER_SECONDS = 2
_JOIN_SECONDS = 5
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")


class BadRequest(TuilabError):
    def __init__(self, status: int, problem: str) -> None:
        super().__init__(f"the scripted model got a request {problem}")
        self.status = status


class Exchange(BaseHTTPRequestHandler):
    """One request and its response. Each has its own connection, so a hang-up can mean only one thing."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ListenerServer
    responded = False

    def log_message(self, format: str, *args: Any) -> None:
        """Request lines are content, and stderr is the user's."""

    def do_CONNECT(self) -> None:
        self._refuse_to_forward()

    def do_POST(self) -> None:
        if not self.path.startswith("/") and not self._is_own_url():
            self._refuse_to_forward()
        else:
            self.server.respond(self)

    do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_POST

    def _is_own_url(self) -> bool:
        try:
            url = urlsplit(self.path)
            return url.scheme == "http" and url.hostname in _LOOPBACK_NAMES and url.port == self.server.port
        except ValueError:
            return False

    def read_json(self) -> dict[str, Any]:
        if self.headers.get("Content-Encoding", "identity").lower() != "identity":
            raise BadRequest(415, "with a compressed body")
        try:
            body = json.loads(self.read_body())
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise BadRequest(400, "whose body is not a JSON object")
        return body

    def read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            return self._read(int(self.headers.get("Content-Length", "0")), MAX_BODY_BYTES)
        body = bytearray()
        while size := int(self._read_line().partition(b";")[0], 16):
            body += self._read(size, MAX_BODY_BYTES - len(body))
            self._read_line()
        return bytes(body)

    def _read(self, size: int, allowed: int) -> bytes:
        if not 0 <= size <= allowed:
            raise BadRequest(413, f"whose size is not within the limit of {MAX_BODY_BYTES // 2**20} MB")
        data = self.rfile.read(size)
        if len(data) < size:
            raise ConnectionAbortedError
        return data

    def _read_line(self) -> bytes:
        line = self.rfile.readline(_MAX_LINE_BYTES)
        if len(line) < _MAX_LINE_BYTES and not line.endswith(b"\n"):
            raise ConnectionAbortedError
        return line

    def send_head(self, status: int, headers: Mapping[str, str]) -> None:
        self.responded = True
        self.send_response_only(status)
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, status: int, content: Mapping[str, Any]) -> None:
        body = json.dumps(content).encode()
        self.send_json_head(status, len(body))
        if self.command != "HEAD":
            self.wfile.write(body)

    def _refuse_to_forward(self) -> None:
        self.send_json_head(403, 0)

    def send_json_head(self, status: int, length: int, headers: Mapping[str, str] | None = None) -> None:
        framing = {"Content-Type": "application/json", "Content-Length": str(length)}
        self.send_head(status, {**(headers or {}), **framing})

    @contextmanager
    def chunked_body(self, status: int, headers: Mapping[str, str]) -> Iterator[Callable[[bytes], None]]:
        def send(data: bytes) -> None:
            # An empty chunk would end the body.
            if data:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

        self.send_head(status, {**headers, "Transfer-Encoding": "chunked"})
        yield send
        self.wfile.write(b"0\r\n\r\n")

    def wait(self, seconds: float | None, hold: Hold | None = None) -> None:
        """For so long, or with None for ever, unless the hold is released.

        Raises `ConnectionError` if the connection ends first, as it does when the server closes.
        """
        end = None if seconds is None else time.monotonic() + seconds
        released, releaser = socket.socketpair()
        with released, releaser, selectors.DefaultSelector() as selector:
            if hold:
                hold.when_released(releaser.close)
            selector.register(released, selectors.EVENT_READ)
            selector.register(self.connection, selectors.EVENT_READ)
            while ready := selector.select(end and end - time.monotonic()):
                if any(key.fileobj is released for key, _ in ready):
                    return
                if not self.connection.recv(65536):
                    raise ConnectionAbortedError


class ListenerServer(HTTPServer):
    """Serves a socket that already listens, and owns it. The socket may be of another network namespace."""

    timeout = 0

    def __init__(
        self,
        listener: socket.socket,
        respond: Callable[[Exchange], None],
        keep_fault: Callable[[Exception], None],
    ) -> None:
        self.port: int = listener.getsockname()[1]
        super().__init__(("127.0.0.1", self.port), Exchange, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        listener.setblocking(False)
        self.respond = respond
        self.closing = False
        self._keep_fault = keep_fault
        self._lock = threading.Lock()
        self._connections: dict[socket.socket, threading.Thread] = {}
        self._stopped, self._stopper = socket.socketpair()
        self._acceptor = threading.Thread(target=self._accept, name="scripted model", daemon=True)

    def start(self) -> None:
        self._acceptor.start()

    def threads(self) -> list[threading.Thread]:
        with self._lock:
            return [self._acceptor, *self._connections.values()]

    def _accept(self) -> None:
        # `serve_forever` notices a shutdown only by polling.
        with selectors.DefaultSelector() as selector:
            selector.register(self.socket, selectors.EVENT_READ)
            selector.register(self._stopped, selectors.EVENT_READ)
            while selector.select() and not self.closing:
                self.handle_request()

    def process_request(self, request: Any, client_address: Any) -> None:
        # On macOS and the BSDs an accepted socket inherits the listener's non-blocking flag.
        request.setblocking(True)
        thread = threading.Thread(target=self._serve, args=(request, client_address), daemon=True)
        with self._lock:
            thread.start()
            self._connections[request] = thread

    def _serve(self, connection: socket.socket, address: Any) -> None:
        try:
            self.finish_request(connection, address)
        except ConnectionError:
            pass
        except Exception as error:
            self._keep_fault(error)
        # Closing with input unread resets the connection, and the client may lose a refusal to that.
        with suppress(OSError):
            connection.shutdown(socket.SHUT_WR)
            connection.settimeout(_LINGER_SECONDS)
            while connection.recv(65536) and not self.closing:
                pass
        with self._lock:
            del self._connections[connection]
            connection.close()

    def close(self) -> None:
        self.closing = True
        self._stopper.close()
        self._acceptor.join()
        self._stopped.close()
        self.server_close()
        with self._lock:
            threads = list(self._connections.values())
            for connection in self._connections:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
        for thread in threads:
            # Only a scenario's own `Repeat` function can keep one from ending.
            thread.join(_JOIN_SECONDS)
