"""`tuilab with`: one command on the stage, in the caller's folder and on the caller's streams."""

import json
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

from tuilab.results.events import Event, TruthChanged
from tuilab.results.privacy import Privacy
from tuilab.sandbox.command import Word
from tuilab.sandbox.process import Process
from tuilab.sandbox.sandbox import Sandbox
from tuilab.session.truth import JointTruth
from tuilab.stage.stage import Stage

_PASSED_ON = ("HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "WINCH", "CONT")


class EventWriter:
    """A listener of the log that writes a line each time that the state of a launch changes."""

    def __init__(self, file: TextIO, truth: JointTruth, privacy: Privacy) -> None:
        self.fault: OSError | None = None
        self._file, self._truth, self._privacy = file, truth, privacy
        self._states: dict[int, str] = {}

    def __call__(self, event: Event) -> None:
        if not isinstance(event, TruthChanged) or self._states.get(event.launch) == event.state:
            return
        self._states[event.launch] = event.state
        truth = self._truth.launches[event.launch - 1]
        line = {
            "t": event.t,
            "state": event.state,
            "activity": event.activity,
            "agent": truth.agent,
            "launch": event.launch,
            "prompts": self._privacy.value(list(map(asdict, truth.prompts)), is_label=True),
            "commands": self._privacy.value(list(map(asdict, truth.commands)), is_label=True),
        }
        try:
            self._file.write(json.dumps(line) + "\n")
            self._file.flush()
        except OSError as error:
            self.fault = self.fault or error


def show_caller(sandbox: Sandbox, named: Sequence[Word], folders: Sequence[Word]) -> None:
    """Show the caller's folder, and the files that the command names elsewhere, such as its own script."""
    sandbox.show(Path.cwd(), writable=True)
    writable = [Path.cwd(), sandbox.root, *(Path(folder).resolve() for folder in folders)]
    for file in (Path(word).absolute() for word in named if os.path.isfile(word)):  # noqa: PTH113
        if not any(map(file.resolve().is_relative_to, writable)):
            sandbox.show_tools(file)


def run_in_place(stage: Stage, command: Sequence[str]) -> int:
    """Gives the exit status as a shell would: 128 and the number, if a signal ended the command."""
    started: list[Process] = []
    with _passing_signals(started) as early:
        started.append(stage.start(command, (0, 1, 2), Path.cwd()))
        for number in early:
            started[0].signal(number, group=True)
        status = started[0].wait()
    return status if status >= 0 else 128 - status


@contextmanager
def _passing_signals(started: list[Process]) -> Iterator[list[int]]:
    """The command leads a session of its own, so what a terminal sends to its job has to be handed on."""
    early: list[int] = []

    def pass_on(number: int, _: object) -> None:
        started[0].signal(number, group=True) if started else early.append(number)

    def suspend(_number: int, frame: object) -> None:
        # SIGTSTP does not stop a process that is outside its terminal's job control.
        pass_on(signal.SIGSTOP, frame)
        os.kill(os.getpid(), signal.SIGSTOP)

    handlers = {getattr(signal, f"SIG{name}"): pass_on for name in _PASSED_ON} | {signal.SIGTSTP: suspend}
    before = {
        number: signal.signal(number, handler)
        for number, handler in handlers.items()
        # One that the caller ignores, as `nohup` does, stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield early
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
