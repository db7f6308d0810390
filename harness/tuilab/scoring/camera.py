"""Keeps every frame of a launched agent, with the truth beside it. It never asks the screen rules."""

import time
from collections.abc import Callable

from tuilab.errors import TuilabError
from tuilab.lab.tui import Tui
from tuilab.scoring.frames import LabelledFrame
from tuilab.session.truth import Truth
from tuilab.terminal.screen import Screen

LAG = 0.3
"""Seconds that a screen may take to follow the truth, once the agent has come to rest."""
_BETWEEN_TESTS = 0.05


class Camera:
    def __init__(self, tui: Tui, truth: Truth) -> None:
        self._tui, self._truth = tui, truth
        self.frames: list[LabelledFrame] = []
        self.draft: bool | None = False
        self._scene, self._kind = "", ""
        self._shown: Screen | None = None
        self._change: list[LabelledFrame] | None = []
        """The frames of a change that is under way. They are lost if it never ends."""
        self._changes_before = 0
        self._began = time.monotonic()

    def film(self, seconds: float) -> None:
        self._tui.watch(self._keep, seconds)

    def film_until(self, test: Callable[[], object], what: str, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not test():
            if time.monotonic() > deadline or not self._tui.running:
                raise TuilabError(
                    f"expected {what}, but the truth is {self._truth.state} ({self._truth.activity})"
                )
            self.film(_BETWEEN_TESTS)

    def begin_change(self) -> None:
        """Before an input or a reply that will change the state."""
        self._change, self._changes_before = [], max(len(self._truth.changes) - 1, 0)

    def end_change(self, scene: str, kind: str = "") -> None:
        """When the truth has arrived. After the lag, the frame that still shows is judged like a new one."""
        self._tui.settle()
        self.film(LAG)
        self._tui.settle()
        states = sorted({str(change.state) for change in self._truth.changes[self._changes_before :]})
        for frame in self._change or ():
            frame.scene, frame.states = scene, states
            self.frames.append(frame)
        self._scene, self._kind, self._change, self._shown = scene, kind, None, None
        self.take()

    def take(self) -> None:
        """Keep what shows now, even if it is not new."""
        self._shown = None
        self._keep(self._tui.screen)

    def _keep(self, screen: Screen) -> None:
        if self._shown and (screen.ansi, screen.title) == (self._shown.ansi, self._shown.title):
            return
        self._shown = screen
        frame = LabelledFrame(screen.ansi, screen.title, "", [], t=round(time.monotonic() - self._began, 3))
        if self._change is not None:
            frame.changing = True
            self._change.append(frame)
        else:
            frame.scene, frame.kind, frame.draft = self._scene, self._kind, self.draft
            frame.states = [str(self._truth.state)]
            self.frames.append(frame)
