"""One task in a process of its own, which can be killed, and which does not outlive us."""

import io
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from tuilab.errors import TuilabError
from tuilab.lifeline import Lifeline
from tuilab.runner.resources import ProcessTree, excess_memory
from tuilab.runner.scenario import describe
from tuilab.runner.time_limit import OutOfTime, run_out

LONGEST_OUTPUT = 2**20
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE = 5.0


@dataclass
class Task[T]:
    work: Callable[[], T]
    done: Callable[[T | TuilabError], None]
    time_limit: float
    label: str = ""
    cpu_share: float = 1.0
    memory_mb: int = 0


class Worker:
    """Make it with `ENDING_SIGNALS` blocked: one that is handled inside a fork hook is lost."""

    def __init__(self, task: Task[Any], others: Sequence[Worker]) -> None:
        self.task = task
        self.died = False
        self._stopped_for = ""
        self._lifeline = Lifeline()
        # Forked, so that a case pays for no import. The caller runs no thread.
        context = multiprocessing.get_context("fork")
        self.connection, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=self._serve, args=(theirs, others))
        with theirs:
            self._process.start()
        self._deadline = time.monotonic() + task.time_limit

    def answer(self) -> Any:
        """What the task gave, or the error that says why it gave nothing."""
        try:
            return self.connection.recv()
        except EOFError, OSError:
            self.died = True
            self._process.join(_GRACE)
            return TuilabError(self._stopped_for or f"its process died with status {self._process.exitcode}")

    def enforce_limits(self, tree: ProcessTree | None) -> None:
        assert self._process.pid
        if excess := excess_memory(self._process.pid, tree):
            self._stopped_for = excess
            self.kill()
        elif time.monotonic() > self._deadline:
            # First a signal that becomes an exception, so that the result can say where it stood.
            self.kill() if self._stopped_for else self._process.terminate()
            self._stopped_for, self._deadline = self._overdue, time.monotonic() + _GRACE

    def kill(self) -> None:
        """The processes that a scenario started itself go too."""
        self._process.kill()
        self._lifeline.let_go()

    def close(self) -> None:
        self.kill()
        self._process.join()
        self._process.close()
        self._lifeline.close()
        self.connection.close()

    @property
    def _overdue(self) -> str:
        return f"it ran past its time limit of {self.task.time_limit:g} s"

    def _serve(self, parent: Connection, others: Sequence[Worker]) -> None:
        # It joins before it lets go, so that a parent killed meanwhile still takes it along.
        os.setpgid(0, self._lifeline.group)
        for worker in (self, *others):
            worker.connection.close()
            worker._lifeline.let_go()

        signal.signal(signal.SIGTERM, lambda *_: run_out(self._overdue))
        # These are the parent's to act on. A handler, since an ignored signal stays ignored in the agent.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGHUP, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)
        # What a scenario prints must not land in `--json`.
        os.dup2(2, 1)
        sys.stdout = sys.stderr = io.TextIOWrapper(_CappedOutput(), "utf-8", "replace", write_through=True)
        try:
            answer = self.task.work()
        except (Exception, OutOfTime) as problem:
            answer = TuilabError(describe(problem))
        parent.send(answer)


class _CappedOutput(io.BufferedWriter):
    """pytest keeps all that a test prints in memory, also from a scenario that prints in a loop."""

    def __init__(self) -> None:
        super().__init__(io.FileIO(2, "w", closefd=False))
        self._room = LONGEST_OUTPUT

    def write(self, data: Any) -> int:
        if self._room > 0:
            super().write(data[: self._room])
            self._room -= len(data)
            if self._room <= 0:
                super().write(b"\n(the rest of this case's output is left out)\n")
            self.flush()
        return len(data)
