"""Breaks one thing in one step, so that `audit` can see whether the case notices."""

from contextlib import suppress
from typing import Literal, NamedTuple

import psutil

from tuilab.results import events
from tuilab.session.session import Session

NOTHING_TO_BREAK = "there was nothing to break"


class Control(NamedTuple):
    broken: Literal["withheld", "killed"]
    """The step's input does not arrive; or the agent is killed before it does."""
    step: int | None
    """Its place among the case's steps. None in a case that has no steps."""


class Tamperer:
    """With no `control` it does nothing."""

    def __init__(self, session: Session, control: Control | None) -> None:
        self._session, self._control = session, control
        self._steps_begun = self._open_verbs = 0
        self._in_its_step = control is not None and control.step is None
        self.applied = False
        if control:
            session.log.listen(self._follow)

    def withholds_input(self) -> bool:
        # With no steps, only the safe verbs mark what is set-up.
        if not self._control or not self._in_its_step or (self._control.step is None and self._open_verbs):
            return False
        if self._control.broken == "killed":
            self._kill()
        else:
            self.applied = True
        return True

    def _follow(self, event: events.Event) -> None:
        assert self._control
        if isinstance(event, events.VerbBegan | events.VerbEnded):
            self._open_verbs += 1 if isinstance(event, events.VerbBegan) else -1
        elif isinstance(event, events.StepBegan):
            self._in_its_step = self._steps_begun == self._control.step
            self._steps_begun += 1
        elif isinstance(event, events.StepEnded):
            self._in_its_step = False
        starts = isinstance(event, events.StepBegan | events.Launched)
        if starts and self._in_its_step and self._control.broken == "killed":
            self._kill()

    def _kill(self) -> None:
        for process in self._session.enclosure.processes():
            with suppress(psutil.Error):
                process.kill()
                self.applied = True
