"""A program's output with its times. It is unmasked, so it never leaves memory."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tuilab.sandbox.command import Word
from tuilab.terminal.screen import Screen
from tuilab.terminal.terminal import Terminal

KEPT_AT_START = 512 << 10
KEPT_AT_END = 1 << 20
# What a piece costs beside its bytes, so that a flood of single bytes is bounded too.
PIECE_COST = 16


class Piece(NamedTuple):
    at: float
    """On the monotonic clock."""
    data: bytes
    size: tuple[int, int]


class Tape:
    """Of a flood it keeps the start and the end. One thread at a time may write."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._start: list[Piece] = []
        self._end: deque[Piece] = deque()
        self._room_at_start, self._room_at_end = KEPT_AT_START, KEPT_AT_END
        self._stopped = False
        self.shown: Callable[[Screen], Screen] = lambda screen: screen
        """A user's own masks, beside the usual ones."""
        self.first_size = self.size = size
        self.received = self.left_out = 0
        """How many bytes have come, and how many are missing between the start and the end."""

    def write(self, data: bytes) -> None:
        self.received += len(data)
        if self._stopped:
            return
        piece = Piece(time.monotonic(), data, self.size)
        if self._room_at_start > 0:
            self._room_at_start -= len(data) + PIECE_COST
            self._start.append(piece)
            return
        self._end.append(piece)
        self._room_at_end -= len(data) + PIECE_COST
        while self._room_at_end < 0:
            dropped = len(self._end.popleft().data)
            self._room_at_end += dropped + PIECE_COST
            self.left_out += dropped

    def stop(self) -> None:
        """What a program prints while it is being cleaned up is no part of a test."""
        self._stopped = True

    def parts(self) -> tuple[list[Piece], list[Piece]]:
        """The pieces before what is left out, and those after it."""
        start, end = self._start[:], list(self._end.copy())
        return (start, end) if self.left_out else (start + end, [])


class TapedTerminal(Terminal):
    """A `Terminal` whose output also goes on `tape`."""

    def __init__(self, command: Sequence[Word], **options: Any) -> None:
        also_tell = options.pop("on_output", None)
        self.tape = Tape(options.setdefault("size", (80, 24)))

        def hear(data: bytes) -> None:
            self.tape.write(data)
            if also_tell:
                also_tell(data)

        super().__init__(command, on_output=hear, **options)

    def resize(self, columns: int, rows: int) -> None:
        self._window.output.catch_up()
        # Before the program hears of it, since it draws again at once.
        self.tape.size = columns, rows
        try:
            super().resize(columns, rows)
        finally:
            self.tape.size = self._size

    def _take_last_look(self) -> None:
        super()._take_last_look()
        self.tape.stop()
