"""The ways through a sandbox's loopback, which may be another than the harness's."""

import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from tuilab.errors import TuilabError, UsageError
from tuilab.sandbox.launch import Launcher

# A server that binds "localhost" may get either.
LOOPBACKS = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::1"}


class Network:
    def __init__(self, launch: Launcher, separate: bool) -> None:
        self._launcher = launch
        self._separate = separate
        self._listeners = ExitStack()
        self._forwarded: set[int] = set()
        self._relayed: set[socket.socket] = set()
        self._threads: set[threading.Thread] = set()
        self._lock = threading.Lock()
        self._closed = False

    def listen(self, port: int) -> socket.socket:
        _check_port(port, lowest=0)
        listener = self._listeners.enter_context(self._inner_socket(socket.AF_INET))
        _bind(listener, port, "listen on")
        return listener

    def forward(self, port: int) -> None:
        _check_port(port, lowest=1)
        if port in self._forwarded:
            return
        door = socket.socket()
        try:
            # Where the loopback is shared, this only tells that no stranger would answer in its place.
            _bind(door, port, "forward")
        except BaseException:
            door.close()
            raise
        self._forwarded.add(port)
        if self._separate:
            self._start(door, lambda: self._accept(door, port))
        else:
            door.close()

    def _inner_socket(self, family: int) -> socket.socket:
        if not self._separate:
            return socket.socket(family)
        _, (descriptor,) = self._launcher.ask("socket", int(family))
        return socket.socket(fileno=descriptor)

    def _start(self, connection: socket.socket, work: Callable[[], None]) -> None:
        """Run `work` in a thread that owns `connection`, and that `close` wakes by shutting it."""

        def run() -> None:
            with suppress(OSError):
                work()
            with self._lock:
                self._relayed.discard(connection)
                self._threads.discard(thread)
                connection.close()

        connection.setblocking(True)
        thread = threading.Thread(target=run, name="tuilab-forward", daemon=True)
        with self._lock:
            if self._closed:
                connection.close()
                return
            self._relayed.add(connection)
            self._threads.add(thread)
            thread.start()

    def _accept(self, door: socket.socket, port: int) -> None:
        while True:
            caller, _ = door.accept()
            self._start(caller, lambda caller=caller: self._relay(caller, port))  # type: ignore[misc]

    def _relay(self, caller: socket.socket, port: int) -> None:
        for family, address in LOOPBACKS.items():
            with suppress(OSError, TuilabError), self._inner_socket(family) as server:
                server.setblocking(True)
                server.connect((address, port))
                requests = threading.Thread(target=_copy, args=(caller, server), daemon=True)
                requests.start()
                _copy(server, caller)
                requests.join()
                return

    def close(self) -> None:
        self._listeners.close()
        with self._lock:
            self._closed = True
            threads = list(self._threads)
            for connection in self._relayed:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
        for thread in threads:
            thread.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def _check_port(port: int, lowest: int) -> None:
    if type(port) is not int or not lowest <= port <= 65535:
        raise UsageError(f"a port is a number from {lowest} to 65535, not {port!r}")


def _bind(listener: socket.socket, port: int, purpose: str) -> None:
    try:
        if port:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port))
        listener.listen(128)
    except OSError as error:
        raise TuilabError(f"cannot {purpose} port {port}: {error.strerror}") from None
