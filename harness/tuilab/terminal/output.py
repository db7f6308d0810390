"""Follows the bytes that a program writes: from its pseudo-terminal, or as tmux copies them out.

Control mode's `%output` would do the same, but tmux escapes it byte by byte, which more than doubles the
time that a flood takes.
"""

import os
import select
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from tuilab.terminal.scanner import EXIT_REPORT, OutputScanner

Listener = Callable[[bytes], object]

LONGEST_READ = 4 << 20
# An emulator takes far longer over output than the scanner does.
LONGEST_DRAWN_READ = 256 << 10
# With a backlog, tmux writes at least this much at a time: the smallest socket buffer, which is macOS's.
BACKLOG_WRITE = 8192
SKIM_INTERVAL = 0.001
LONGEST_POLL = 3600.0
# Seconds. In this time the fastest flood leaves about ten megabytes waiting in tmux.
STAND_BACK = 0.25
# A listener notes the time of each piece, and this is less than one frame of a replay.
STAND_BACK_FOR_LISTENERS = 0.005


class Output(OutputScanner):
    """A scanner fed by whoever waits on it, and otherwise by a thread, so that nothing piles up.

    It closes `source`. `draw` and the listeners get each piece in order, on the thread that has read it.
    """

    def __init__(
        self, source: int, token: str, listeners: Sequence[Listener] = (), draw: Listener | None = None
    ) -> None:
        super().__init__(token)
        self.ended = False
        self._source, self._listeners, self._draw = source, listeners, draw
        self._listener_fault: Exception | None = None
        os.set_blocking(source, False)
        # One way, it wakes a waiter whose data another thread has read; the other way, the thread at the end.
        self._bell, self._bell_push = socket.socketpair()
        for channel in (self._bell, self._bell_push):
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
        received = self._read()
        if fault := self._listener_fault:
            self._listener_fault = None
            raise fault
        return received

    def _read(self) -> int:
        with self._lock:
            before, limit = self.received, LONGEST_DRAWN_READ if self._draw else LONGEST_READ
            while not self.ended and self.received - before < limit:
                try:
                    data = os.read(self._source, 1 << 16)
                except BlockingIOError:
                    break
                except OSError:  # A pseudo-terminal ends with an error.
                    data = b""
                if data:
                    self._hand_on(data)
                else:
                    self.ended = True
            if self._sleepers and self.received != before:
                with suppress(BlockingIOError):
                    self._bell_push.send(b".")
            return self.received

    def _hand_on(self, data: bytes) -> None:
        # Drawn first, so that whoever learns of the exit finds the last screen complete.
        if self._draw:
            self._draw(data)
        self.feed(data)
        for listener in self._listeners:
            try:
                listener(data if self.exit_status is None else EXIT_REPORT.sub(b"", data))
            except Exception as fault:  # It would end the thread, and the program would then stall.
                self._listener_fault = fault

    def wait_beyond(self, received: int, timeout: float) -> None:
        """Return when there may be more than this much output, or the time is up."""
        with self._lock:
            if self.received != received or self.ended:
                return
            poller = _poller(self._source, self._bell)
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
        poller, amount = _poller(self._source, self._bell_push), 0
        while not self.ended:
            poller.poll()
            # While somebody else reads and keeps up, taking turns with them would only slow every key.
            # But a program waits for its emulator's answers.
            if self._attended and amount < BACKLOG_WRITE and not self._draw:
                self._attended = False
                self._closing.wait(STAND_BACK_FOR_LISTENERS if self._listeners else STAND_BACK)
            before = self.received
            amount = self._read() - before

    def close(self) -> None:
        with self._lock:
            if self._closing.is_set():
                return
            self.ended = True
            self._closing.set()
            self._bell.send(b".")
        self._thread.join()
        with self._lock:
            os.close(self._source)
            self._bell.close()
            self._bell_push.close()


def _poller(*channels: socket.socket | int) -> select.poll:
    poller = select.poll()
    for channel in channels:
        poller.register(channel, select.POLLIN)
    return poller
