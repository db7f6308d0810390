"""The one connection to tmux: a control-mode client that takes commands and gives their output."""

import os
import socket
import threading
from typing import NamedTuple

from tuilab.errors import TuilabError

PATIENCE = 30.0
# For a server that has hung once, so that closing does not wait all over again.
SECOND_CHANCE = 1.0
GONE = "the tmux server is gone"


class Reply(NamedTuple):
    output: bytes
    failed: bool


class ReplyParser:
    """Takes the control stream in pieces of any size, and gives whole replies."""

    def __init__(self) -> None:
        self._pending = b"\n"

    @property
    def unparsed(self) -> str:
        return self._pending.decode(errors="replace").strip()

    def feed(self, data: bytes) -> list[Reply]:
        stream, position, replies = self._pending + data, 0, []
        while (begin := stream.find(b"\n%begin ", position)) >= 0:
            if (body := stream.find(b"\n", begin + 1)) < 0:
                break
            # A screen may hold the text "%end", so the whole tag must match.
            tag = stream[begin + len(b"\n%begin") : body + 1]
            failed = (end := stream.find(b"\n%end" + tag, body)) < 0
            if failed and (end := stream.find(b"\n%error" + tag, body)) < 0:
                break
            replies.append(Reply(stream[body + 1 : end + 1], failed))
            position = stream.index(b"\n", end + 1)
        self._pending = stream[position:]
        return replies


class Control:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        connection.settimeout(PATIENCE)
        self._parser = ReplyParser()
        self._lock = threading.Lock()
        self._prefix = os.urandom(4).hex().encode()
        self._requests = 0

    def run(self, commands: str = "") -> list[bytes]:
        """Run one line of commands, with nothing in between them, and return the output of each."""
        with self._lock:
            self._requests += 1
            # A line gives any number of replies, so a numbered echo marks the last.
            last = b"%s-%d\n" % (self._prefix, self._requests)
            line = commands.encode() + b"\n" if commands else b""
            try:
                self._connection.sendall(line + b"display-message -p " + last)
                replies = self._replies_until(last)
            except TimeoutError:
                self._connection.settimeout(SECOND_CHANCE)
                raise TuilabError(f"the tmux server did not answer within {PATIENCE:g} s") from None
            except OSError:
                raise TuilabError(GONE) from None
        for reply in replies:
            if reply.failed:
                raise TuilabError(f"tmux refused a command: {reply.output.decode(errors='replace').strip()}")
        return [reply.output for reply in replies]

    def _replies_until(self, last: bytes) -> list[Reply]:
        replies: list[Reply] = []
        while data := self._connection.recv(1 << 16):
            for reply in self._parser.feed(data):
                if reply.output == last:
                    return replies
                if reply.output.startswith(self._prefix):
                    replies.clear()  # They answer a request that was interrupted.
                else:
                    replies.append(reply)
        raise TuilabError(GONE)

    def await_greeting(self) -> None:
        """tmux answers the command that it was started with before it is fit for others."""
        try:
            while data := self._connection.recv(1 << 16):
                if self._parser.feed(data):
                    return
        except OSError:
            pass
        raise TuilabError(f"tmux did not start: {self._parser.unparsed or 'it gave no reason'}")
