"""Runs each task in a process of its own, which can be killed and which does not outlive us."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, TypeVar

import psutil

from tuilab.agents.npm import NotPublished
from tuilab.errors import TuilabError
from tuilab.runs import capacity
from tuilab.runs.scenario import describe
from tuilab.terminal.enclosure import sweep_abandoned

T = TypeVar("T")

MEMORY_LIMIT_MB = 1000
_GRACE = 5.0
_TICK = 0.25
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@dataclass
class Task(Generic[T]):
    work: Callable[[], T]
    done: Callable[[T | TuilabError], None]
    time_limit: float
    label: str = ""
    cpu_share: float = 1.0
    memory_mb: int = 0


@dataclass
class _Worker:
    task: Task[Any]
    process: BaseProcess
    deadline: float
    stopped_for: str = ""


class Pool:
    """With no `jobs`, as many tasks run at once as the cores and the free memory carry."""

    def __init__(
        self, jobs: int | None = None, on_tick: Callable[[list[str]], None] = lambda _: None
    ) -> None:
        self._jobs, self._on_tick = jobs, on_tick
        self._cores, self._memory_mb = capacity.cores(), capacity.free_memory_mb() * 0.8
        self._waiting: deque[Task[Any]] = deque()
        self._workers: dict[Connection, _Worker] = {}

    def add(self, tasks: Iterable[Task[Any]]) -> None:
        """A task's `done` may add more."""
        self._waiting.extend(tasks)

    def run(self) -> None:
        try:
            while self._waiting or self._workers:
                while self._waiting and self._has_room(self._waiting[0]):
                    self._start(self._waiting.popleft())
                self._on_tick([worker.task.label for worker in self._workers.values()])
                ready = wait(list(self._workers), _TICK)
                for connection in [one for one in self._workers if one in ready]:
                    self._finish(connection)
                for worker in self._workers.values():
                    _enforce_limits(worker)
        finally:
            self._stop_all()

    def _has_room(self, task: Task[Any]) -> bool:
        if self._jobs or not self._workers:
            return len(self._workers) < (self._jobs or 1)
        tasks = [task, *(worker.task for worker in self._workers.values())]
        fits = sum(one.memory_mb for one in tasks) <= self._memory_mb
        return fits and sum(one.cpu_share for one in tasks) <= self._cores * 1.25

    def _start(self, task: Task[Any]) -> None:
        # Forked, so that a case pays for no import. The caller runs no thread.
        context = multiprocessing.get_context("fork")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(task, theirs, [ours, *self._workers]))
        # A signal that is handled inside a fork hook is lost, so it is held back until after.
        unblocked = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING_SIGNALS)
        try:
            process.start()
            theirs.close()
            self._workers[ours] = _Worker(task, process, time.monotonic() + task.time_limit)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, unblocked)

    def _finish(self, connection: Connection) -> None:
        worker = self._workers.pop(connection)
        try:
            answer = connection.recv()
        except (EOFError, OSError):
            worker.process.join(_GRACE)
            answer = TuilabError(
                worker.stopped_for or f"its process died with status {worker.process.exitcode}"
            )
            sweep_abandoned()
        # It has cleaned up, and a thread that the scenario left must not keep it.
        worker.process.kill()
        worker.process.join()
        worker.process.close()
        connection.close()
        worker.task.done(answer)

    def _stop_all(self) -> None:
        self._waiting.clear()
        for worker in self._workers.values():
            worker.process.kill()
        for connection, worker in self._workers.items():
            worker.process.join()
            connection.close()
        if self._workers:
            self._workers.clear()
            sweep_abandoned()


def _enforce_limits(worker: _Worker) -> None:
    try:
        too_big = psutil.Process(worker.process.pid).memory_info().rss > MEMORY_LIMIT_MB * 2**20
    except psutil.Error:
        return
    if too_big:
        worker.stopped_for = f"it used more than {MEMORY_LIMIT_MB} MB of memory"
        worker.process.kill()
    elif time.monotonic() > worker.deadline:
        # First a signal that becomes an exception, so that the result can say where it stood.
        worker.process.kill() if worker.stopped_for else worker.process.terminate()
        worker.stopped_for, worker.deadline = _overdue(worker.task), time.monotonic() + _GRACE


def _overdue(task: Task[Any]) -> str:
    return f"it ran past its time limit of {task.time_limit:g} s"


def _serve(task: Task[Any], parent: Connection, inherited: list[Connection]) -> None:
    for connection in inherited:
        connection.close()

    def out_of_time(*_: object) -> None:
        raise TuilabError(_overdue(task))

    def follow_parent() -> None:
        parent.poll(None)
        os._exit(1)

    signal.signal(signal.SIGTERM, out_of_time)
    # A handler, since an ignored signal would stay ignored in the agent. These are the parent's to act on.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGHUP, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDING_SIGNALS)
    threading.Thread(target=follow_parent, daemon=True).start()
    # What a scenario prints must not land in `--json`.
    os.dup2(2, 1)
    try:
        answer = task.work()
    except Exception as problem:
        answer = problem if isinstance(problem, NotPublished) else TuilabError(describe(problem))
    sys.stdout.flush()
    parent.send(answer)
