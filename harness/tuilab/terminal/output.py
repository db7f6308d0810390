"""Follows the bytes that a pane's program writes, as tmux copies them out after drawing them.

Control mode's `%output` would do the same, but tmux escapes it byte by byte, which more than doubles the
time that a flood takes.
"""

import re
import select
import socket
import threading
from contextlib import suppress

FRAME_MARK = re.compile(rb"\x1b\[\?(?:\d+;)*2026(?:;\d+)*([hl])")
LONGEST_MARK = 64
RECENT = 1 << 20


class OutputScanner:
    """Finds synchronized frames and the supervisor's reports in a stream that comes in pieces of any size."""

    def __init__(self, token: str) -> None:
        self._report = re.compile(rb"\x1b\]7770;%s;(\w+);(-?\d+)\x07" % token.encode())
        self._tail = b""
        self.received = 0
        self.in_frame = False
        self.last_mark = -1
        """How much had been received when a frame last began or ended."""
        self.reports: dict[str, int] = {}

    @property
    def uses_frames(self) -> bool:
        return self.last_mark >= 0 and self.received - self.last_mark < RECENT

    def feed(self, data: bytes) -> None:
        self.received += len(data)
        seen, stream = len(self._tail), self._tail + data
        self._tail = stream[-LONGEST_MARK:]
        if b"\x1b" not in stream:
            return
        for mark in FRAME_MARK.finditer(stream):
            if mark.end() > seen:
                self.in_frame = mark[1] == b"h"
                self.last_mark = self.received
        for report in self._report.finditer(stream):
            self.reports[report[1].decode()] = int(report[2])


class Output(OutputScanner):
    """A scanner that a thread keeps fed, so that output never piles up in tmux."""

    def __init__(self, tap: socket.socket, token: str) -> None:
        super().__init__(token)
        self.ended = False
        self._tap = tap
        tap.setblocking(False)
        self._changed = threading.Condition(threading.Lock())
        self._thread = threading.Thread(target=self._follow, name="tuilab-output", daemon=True)
        self._thread.start()

    def catch_up(self) -> int:
        """Read what has arrived, and return how much has been received in all."""
        with self._changed:
            before = self.received
            with suppress(BlockingIOError):
                while not self.ended and self.received - before < 1 << 20:
                    if data := self._tap.recv(1 << 16):
                        self.feed(data)
                    else:
                        self.ended = True
            if self.received != before or self.ended:
                self._changed.notify_all()
            return self.received

    def wait_beyond(self, received: int, timeout: float) -> None:
        with self._changed:
            if self.received == received and not self.ended:
                self._changed.wait(min(timeout, threading.TIMEOUT_MAX))

    def _follow(self) -> None:
        poller = select.poll()
        poller.register(self._tap, select.POLLIN)
        while not self.ended:
            poller.poll()
            self.catch_up()

    def close(self) -> None:
        with self._changed:
            self.ended = True
            self._changed.notify_all()
        with suppress(OSError):
            self._tap.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._tap.close()
