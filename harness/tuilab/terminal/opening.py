"""Opens empty windows, and keeps one ready for a process that opens the same kind again and again.

An enclosure, its tmux server and a pane take longer to make than many programs take to start. None of them
depends on the program, so they are made while the terminal before is still in use. None is used twice.
"""

import atexit
import functools
import os
import threading
from contextlib import suppress
from typing import NamedTuple

from tuilab.errors import UsageError
from tuilab.sandbox.forker import inheritance
from tuilab.sandbox.levels import SETTING
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.pane import Options, Pane
from tuilab.terminal.window import Window
lazy from tuilab.terminal.bare import BareWindow


class Blueprint(NamedTuple):
    """All that must be known of a window before its program is."""

    kind: str
    size: tuple[int, int]
    options: Options


def open_window(enclosure: Enclosure, shape: Blueprint) -> Window:
    if shape.kind != "pty":
        return Pane(enclosure, shape.size, shape.kind == "detached", shape.options)
    if shape.options:
        raise UsageError("the terminal pty has no tmux, so it takes no tmux_options")
    return BareWindow(enclosure, shape.size)


class Opened(NamedTuple):
    enclosure: Enclosure
    window: Window

    @classmethod
    def anew(cls, shape: Blueprint) -> Opened:
        enclosure = Enclosure()
        try:
            return cls(enclosure, open_window(enclosure, shape))
        except BaseException:
            enclosure.close()
            raise

    def discard(self) -> None:
        with self.enclosure:
            self.window.discard()


def _conditions(shape: Blueprint) -> tuple[object, ...]:
    """A window that was made earlier is as good as a new one while these are the same."""
    return shape, os.environ.get("PATH"), os.environ.get(SETTING), inheritance()


class _Spare(threading.Thread):
    def __init__(self, shape: Blueprint, conditions: tuple[object, ...]) -> None:
        super().__init__(name="tuilab-spare")
        self._shape, self._conditions = shape, conditions
        self._opened: Opened | None = None

    def run(self) -> None:
        # Whoever wanted it makes their own instead, and meets the same error where it can be reported.
        with suppress(Exception):
            self._opened = Opened.anew(self._shape)
            if _conditions(self._shape) != self._conditions:
                self._conditions = ()

    def take(self, conditions: tuple[object, ...] | None) -> Opened | None:
        self.join()
        if not (opened := self._opened):
            return None
        if (
            conditions == self._conditions
            and opened.window.job.is_waiting()
            and opened.enclosure.work.exists()
        ):
            return opened
        opened.discard()
        return None


class Opener:
    """Gives each terminal that shares no enclosure a new one, with a window in it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._spare: _Spare | None = None
        self._recent: list[tuple[object, ...]] = [(), ()]

    def open(self, shape: Blueprint) -> Opened:
        conditions = _conditions(shape)
        with self._lock:
            self._recent = [self._recent[1], conditions]
        return self._take_spare(conditions) or Opened.anew(shape)

    def prepare_next(self, shape: Blueprint, in_use: Enclosure) -> None:
        """Only after two alike in a row. The work ends with `in_use`, so no thread outlasts a terminal."""
        with self._lock:
            earlier, latest = self._recent
            if self._spare or earlier != latest or latest[0] != shape:
                return
            spare = _Spare(shape, latest)
            spare.start()
            self._spare = spare
        in_use.after_close(spare.join)

    def close(self) -> None:
        self._take_spare(None)

    def _take_spare(self, conditions: tuple[object, ...] | None) -> Opened | None:
        with self._lock:
            spare, self._spare = self._spare, None
        return spare.take(conditions) if spare else None


@functools.cache
def _opener_of(process: int) -> Opener:
    return Opener()


def opener() -> Opener:
    """A forked child gets its own, and leaves its parent's spare alone."""
    return _opener_of(os.getpid())


atexit.register(lambda: opener().close())
