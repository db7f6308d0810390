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
    asked_for: bool = True
    """False for the reply to a hook's command, or to the one that tmux was started with."""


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
            replies.append(Reply(stream[body + 1 : end + 1], failed, not tag.endswith(b" 0\n")))
            position = stream.index(b"\n", end + 1)
        self._pending = stream[position:]
        return replies


class ControlClient:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        connection.settimeout(PATIENCE)
        self._parser = ReplyParser()
        self._lock = threading.Lock()
        self._interrupted = False

    def run(self, commands: str = "") -> list[bytes]:
        """Run commands that are joined by " ; ", with nothing in between them. Gives the output of each."""
        with self._lock:
            try:
                if self._interrupted:
                    self._skip_old_replies()
                self._interrupted = True
                # An empty line would detach the client.
                replies = self._exchange(commands or "display-message -p ''")
                self._interrupted = False
            except TimeoutError:
                self._connection.settimeout(SECOND_CHANCE)
                raise TuilabError(f"the tmux server did not answer within {PATIENCE:g} s") from None
            except OSError:
                raise TuilabError(GONE) from None
        if replies[-1].failed:
            raise TuilabError(
                f"tmux refused a command: {replies[-1].output.decode(errors='replace').strip()}"
            )
        return [reply.output for reply in replies]

    def _exchange(self, commands: str) -> list[Reply]:
        """Each command has one reply, and one that fails is the last to run."""
        self._connection.sendall(commands.encode() + b"\n")
        replies: list[Reply] = []
        while len(replies) <= commands.count(" ; ") and not (replies and replies[-1].failed):
            replies += self._receive()
        return replies

    def _skip_old_replies(self) -> None:
        echo = os.urandom(4).hex().encode() + b"\n"
        self._connection.sendall(b"display-message -p " + echo)
        while Reply(echo, failed=False) not in self._receive():
            pass

    def _receive(self) -> list[Reply]:
        if not (data := self._connection.recv(1 << 16)):
            raise TuilabError(GONE)
        return [reply for reply in self._parser.feed(data) if reply.asked_for]

    def await_greeting(self) -> None:
        """tmux answers the command that it was started with before it is fit for others."""
        try:
            while data := self._connection.recv(1 << 16):
                if self._parser.feed(data):
                    return
        except OSError:
            pass
        raise TuilabError(f"tmux did not start: {self._parser.unparsed or 'it gave no reason'}")
