"""Follows the bytes that a pane's program writes, as tmux copies them out after drawing them.

Control mode's `%output` would do the same, but tmux escapes it byte by byte, which more than doubles the
time that a flood takes.
"""

import re
import select
import socket
import threading
import time
from contextlib import suppress

LAST_FRAME_MARK = re.compile(rb".*\x1b\[\?(?:\d+;)*2026(?:;\d+)*([hl])", re.DOTALL)
LONGEST_MARK = 64
LONGEST_READ = 4 << 20
# With a backlog, tmux writes at least this much at a time: the smallest socket buffer, which is macOS's.
BACKLOG_WRITE = 8192
SKIM_INTERVAL = 0.001
LONGEST_POLL = 3600.0
# Seconds. In this time the fastest flood leaves about ten megabytes waiting in tmux.
STAND_BACK = 0.25


class OutputScanner:
    """Finds synchronized frames and the supervisor's report in a stream that comes in pieces of any size."""

    def __init__(self, token: str) -> None:
        self._exit_report = re.compile(rb"\x1b\]7770;%s;(-?\d+)\x07" % token.encode())
        self._tail = b""
        self.received = 0
        self.in_frame = False
        self.last_mark = -1
        """How much had been received when a frame last began or ended."""
        self.draws_lines = False
        """Whether the line-drawing character set may have been used."""
        self.exit_status: int | None = None

    @property
    def uses_frames(self) -> bool:
        return self.last_mark >= 0

    def feed(self, data: bytes) -> None:
        self.received += len(data)
        seen, stream = len(self._tail), self._tail + data
        self._tail = stream[-LONGEST_MARK:]
        if b"\x0e" in data:
            self.draws_lines = True
        if b"\x1b" not in stream:
            return
        if b"\x1b(0" in stream:
            self.draws_lines = True
        if (mark := LAST_FRAME_MARK.match(stream) if b"2026" in stream else None) and mark.end() > seen:
            self.in_frame = mark[1] == b"h"
            self.last_mark = self.received
        if report := self._exit_report.search(stream):
            self.exit_status = int(report[1])


class Output(OutputScanner):
    """A scanner fed by whoever waits on it, and otherwise by a thread, so that nothing piles up in tmux."""

    def __init__(self, tap: socket.socket, token: str) -> None:
        super().__init__(token)
        self.ended = False
        self._tap = tap
        # Wakes a waiter whose data another thread has read.
        self._bell, self._bell_push = socket.socketpair()
        for channel in (tap, self._bell, self._bell_push):
            channel.setblocking(False)
        self._sleepers = 0
        self._attended = False
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="tuilab-output", daemon=True)
        self._thread.start()

    def catch_up(self) -> int:
        """Read what has arrived, and return how much has been received in all."""
        self._attended = True
        return self._read()

    def _read(self) -> int:
        with self._lock:
            before = self.received
            try:
                while not self.ended and self.received - before < LONGEST_READ:
                    if data := self._tap.recv(1 << 16):
                        self.feed(data)
                    else:
                        self.ended = True
            except BlockingIOError:
                pass
            except ConnectionError:
                self.ended = True
            if self._sleepers and self.received != before:
                with suppress(BlockingIOError):
                    self._bell_push.send(b".")
            return self.received

    def wait_beyond(self, received: int, timeout: float) -> None:
        """Return when there may be more than this much output, or the time is up."""
        with self._lock:
            if self.received != received or self.ended:
                return
            poller = _poller(self._tap, self._bell)
            self._sleepers += 1
        ready = []
        try:
            ready = poller.poll(1000 * min(max(timeout, 0), LONGEST_POLL))
        finally:
            with self._lock:
                self._sleepers -= 1
                if not self._sleepers and self._bell.fileno() in dict(ready):
                    self._bell.recv(4096)

    def skim(self, seconds: float) -> None:
        """Keep reading for this long, or until the output pauses."""
        deadline = time.monotonic() + seconds
        received = -1
        while received != (received := self.catch_up()) and time.monotonic() < deadline:
            time.sleep(SKIM_INTERVAL)

    def _follow(self) -> None:
        poller, amount = _poller(self._tap), 0
        while not self.ended:
            poller.poll()
            # While somebody else reads and keeps up, taking turns with them would only slow every key.
            if self._attended and amount < BACKLOG_WRITE:
                self._attended = False
                self._closing.wait(STAND_BACK)
            before = self.received
            amount = self._read() - before

    def close(self) -> None:
        with self._lock:
            self.ended = True
        with suppress(OSError):
            self._tap.shutdown(socket.SHUT_RDWR)
        self._closing.set()
        self._thread.join()
        with self._lock:
            for channel in (self._tap, self._bell, self._bell_push):
                channel.close()


def _poller(*channels: socket.socket) -> "select.poll":
    poller = select.poll()
    for channel in channels:
        poller.register(channel, select.POLLIN)
    return poller
