"""Waits on a window for a goal, and says why one was not reached."""

import time
from collections.abc import Callable

from tuilab.errors import ExpectationFailed, ProgramExited, TuilabError, WaitTimedOut
from tuilab.terminal.goals import Goal
from tuilab.terminal.limits import checked_seconds
from tuilab.terminal.screen import Screen
from tuilab.terminal.window import Window
from tuilab.terminal.wording import ending

# How long a look at the screen waits for a synchronized frame to end, before it settles for the one before.
FRAME_PATIENCE = 1.0
# While output pours in, looks are spaced out: each takes time from tmux, and shows what nobody could read.
FLOOD = 128 << 10
TRICKLE = 2048
FLOOD_PAUSE = 0.008
OPEN_FRAME = "the program has not ended its synchronized frame; this screen is from before it"


def is_a_verdict(failure: object) -> bool:
    """As `__tracebackhide__`, it has pytest leave a module's frames out of a failed check's traceback."""
    return isinstance(getattr(failure, "value", None), ExpectationFailed | TuilabError)


__tracebackhide__ = is_a_verdict


class Waiter:
    def __init__(self, window: Window, shown: Callable[[Screen], Screen]) -> None:
        self._window, self._shown = window, shown
        self.closed = False

    @property
    def last_text(self) -> str:
        """For a failure."""
        return self._shown(self._window.screen).text

    def refresh(self, patience: float = FRAME_PATIENCE) -> bool:
        """False if the latest whole screen is still from before a frame."""
        deadline = time.monotonic() + patience
        while not self.closed and not self._window.refresh():
            if time.monotonic() >= deadline:
                return False
            self._window.output.wait_beyond(self._window.seen, deadline - time.monotonic())
        return True

    def watch[T](self, test: Callable[[Screen], T | None], during: float, text_only: bool) -> T | None:
        window, first = self._window, self._window.output.received
        deadline = time.monotonic() + checked_seconds(during)
        while True:
            # The clock is read before the look, so a stalled harness still gets a look after the deadline.
            if time.monotonic() >= deadline or self.closed:
                return (test(window.screen) or None) if self.refresh() else None
            seen = window.seen
            if result := window.look(test, text_only):
                return result
            if window.exit_status is not None:
                return None
            if window.seen - first > FLOOD and window.seen - seen > TRICKLE:
                window.output.skim(min(FLOOD_PAUSE, deadline - time.monotonic()))
            window.output.wait_beyond(window.seen, deadline - time.monotonic())

    def reach[T](self, goal: Goal[T], seconds: float) -> T:
        if result := self.watch(goal.test, seconds, goal.text_only):
            return result
        screen = self._shown(self._window.screen)
        if self.closed or self._window.exit_status is not None:
            raise self.ended(goal.what, goal.detail(screen))
        notes = [f"expected {goal.what} within {seconds:g} s", goal.detail(screen)]
        if self._window.output.in_frame:
            notes.append(OPEN_FRAME)
        raise WaitTimedOut("\n".join(filter(None, notes)), screen.text)

    def ended(self, what: str, detail: str = "") -> ProgramExited:
        status = self._window.exit_status
        cause = "the terminal is closed" if status is None else f"the program {ending(status)}"
        return ProgramExited(f"expected {what}, but {cause}\n{detail}".rstrip(), self.last_text)
