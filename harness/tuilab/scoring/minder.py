"""Runs a detector so that nothing of it outlives its answer, or this process, whatever group it joins."""

import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from tuilab.errors import TuilabError
from tuilab.sandbox.census import Census
from tuilab.sandbox.command import Command
from tuilab.sandbox.inside.marks import VARIABLE
from tuilab.sandbox.launch import Launcher, Level
from tuilab.sandbox.process import Process

# `setsid` returns at once if it leads its group, as what the launcher starts does. So a shell leads it.
_SHELL = ("/bin/sh", "-c", '"$@"; exit', "detector")


class Running(NamedTuple):
    """With our ends of its pipes."""

    program: Process
    stdin: int | None
    stdout: int
    stderr: int


class Minder:
    """Uses the sandbox's launcher, but no namespace: a detector sees the machine as its author does."""

    def __init__(self) -> None:
        can_adopt = Path("/proc/thread-self/children").exists()
        self._level = Level.SUBREAPER if can_adopt else Level.PORTABLE
        self._environment = dict(os.environ)
        self._free: list[Launcher] = []
        self._programs: set[Process] = set()

    @contextmanager
    def running(self, arguments: Sequence[str], stdin: IO[bytes] | None) -> Iterator[Running]:
        """With no `stdin`, it gets a pipe."""
        with self._launcher() as launch, ExitStack() as ours:
            with ExitStack() as theirs:
                far_input, to_input = (stdin.fileno(), None) if stdin else _pipe(theirs, ours)
                (output, far_output), (errors, far_errors) = _pipe(ours, theirs), _pipe(ours, theirs)
                environment = self._environment | {VARIABLE: str(launch.root)}
                command = Command(_SHELL[0], [*_SHELL, *arguments], Path.cwd(), environment)
                request = ("spawn", *command.encoded())
                program = Process(launch, command.words, request, (far_input, far_output, far_errors), None)
            self._programs.add(program)
            ours.callback(self._end, program)
            yield Running(program, to_input, output, errors)

    def stop(self) -> None:
        """End the programs that other threads wait for."""
        for program in list(self._programs):
            with suppress(TuilabError):
                program.signal(signal.SIGKILL, group=True)

    def close(self) -> None:
        while self._free:
            self._free.pop().close()

    def _end(self, program: Process) -> None:
        self._programs.discard(program)
        program.signal(signal.SIGKILL, group=True)
        program.wait()

    @contextmanager
    def _launcher(self) -> Iterator[Launcher]:
        """One that is left empty serves the next screen too. Closing any other ends all under it."""
        try:
            launch = self._free.pop()
        except IndexError:
            launch = Launcher(self._level, isolated=False, offline=False)
        try:
            yield launch
        finally:
            if Census(launch).programs():
                launch.close()
            else:
                self._free.append(launch)


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    """Each end is closed with its stack."""
    ends = os.pipe()
    for stack, end in zip((reader, writer), ends, strict=True):
        stack.callback(os.close, end)
    return ends
