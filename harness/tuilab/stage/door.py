"""Where the shims on PATH report each launch, and are told what to become."""

import json
import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from tuilab.errors import TuilabError

_PATIENCE = 30.0


class Knock(msgspec.Struct):
    """A launch, as its shim saw it."""

    agent: str
    arguments: list[str]
    pid: int
    """Its number inside the sandbox."""
    folder: str
    has_terminal: bool
    environment: dict[str, str]


Admit = Callable[[Knock], tuple[Sequence[str], Mapping[str, str]]]


class Door:
    """`admit` gives the agent's command and environment. It is called for one launch at a time."""

    def __init__(self, path: Path, admit: Admit) -> None:
        self.fault: Exception | None = None
        """The first that kept a launch from starting."""
        self._path, self._admit, self._closing = path, admit, False
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(path))
        self._listener.listen(128)
        self._listener.setblocking(True)
        self._thread = threading.Thread(target=self._serve, name="stage door", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        # Closing a socket does not wake a thread that waits in `accept`.
        with suppress(OSError), socket.socket(socket.AF_UNIX) as waker:
            waker.connect(str(self._path))
            self._thread.join()
        self._listener.close()

    def _serve(self) -> None:
        while not self._closing:
            connection, _ = self._listener.accept()
            connection.settimeout(_PATIENCE)
            # A shim that was killed meanwhile needs no answer.
            with connection, suppress(OSError), connection.makefile("rb") as lines:
                if not self._closing and (line := lines.readline()).endswith(b"\n"):
                    connection.sendall(json.dumps(self._answer(line)).encode() + b"\n")

    def _answer(self, line: bytes) -> object:
        try:
            # The standard library's JSON keeps bytes that are not UTF-8, as a path or a variable may have.
            command, environment = self._admit(Knock(**json.loads(line)))
        except Exception as error:
            self.fault = self.fault or error
            return {"problem": str(error) if isinstance(error, TuilabError) else repr(error)}
        return {"command": list(command), "environment": dict(environment)}
