"""Runs tasks side by side, as many as the machine carries."""

import signal
import time
from collections import deque
from collections.abc import Callable, Iterable
from multiprocessing.connection import wait
from typing import Any

from tuilab.runner.resources import ProcessTree, cores, free_memory_mb, idle_seconds
from tuilab.runner.worker import ENDING_SIGNALS, Task, Worker
from tuilab.terminal.enclosure import sweep_abandoned

_TICK = 0.25
_WEIGHING_INTERVAL = 1.0
# Cases that wait may all wake at once.
_MOST_FOR_A_CORE = 5


class Pool:
    """With no `jobs`, as many tasks run at once as the cores and the free memory carry."""

    def __init__(
        self, jobs: int | None = None, on_tick: Callable[[list[str]], None] = lambda _: None
    ) -> None:
        self._jobs, self._on_tick = jobs, on_tick
        self._cores, self._memory_mb = cores(), free_memory_mb() * 0.8
        self._waiting: deque[Task[Any]] = deque()
        self._workers: list[Worker] = []
        self._next_weighing = time.monotonic() + _WEIGHING_INTERVAL
        self._idle_at = time.monotonic(), idle_seconds()

    def add(self, tasks: Iterable[Task[Any]]) -> None:
        """A task's `done` may add more."""
        self._waiting.extend(tasks)

    def run(self) -> None:
        try:
            while self._waiting or self._workers:
                spare_cores = self._spare_cores()
                while self._waiting and self._has_room(self._waiting[0], spare_cores):
                    self._start(self._waiting.popleft())
                    spare_cores -= 1
                self._on_tick([worker.task.label for worker in self._workers])
                ready = wait([worker.connection for worker in self._workers], _TICK)
                for worker in [one for one in self._workers if one.connection in ready]:
                    self._finish(worker)
                self._enforce_limits()
        finally:
            self._stop_all()

    def _enforce_limits(self) -> None:
        tree = None
        if time.monotonic() >= self._next_weighing:
            tree, self._next_weighing = ProcessTree(), time.monotonic() + _WEIGHING_INTERVAL
        for worker in self._workers:
            worker.enforce_limits(tree)

    def _spare_cores(self) -> float:
        """How many stood idle since the last look, as they do while cases watch an agent for some seconds."""
        then, idle_then = self._idle_at
        if (passed := time.monotonic() - then) < _TICK:
            return 0.0
        self._idle_at = time.monotonic(), idle_seconds()
        return (self._idle_at[1] - idle_then) / passed

    def _has_room(self, task: Task[Any], spare_cores: float) -> bool:
        if self._jobs or not self._workers:
            return len(self._workers) < (self._jobs or 1)
        tasks = [task, *(worker.task for worker in self._workers)]
        fits = sum(one.memory_mb for one in tasks) <= self._memory_mb
        fills_a_gap = spare_cores >= 0.25 and len(tasks) <= self._cores * _MOST_FOR_A_CORE
        return fits and (fills_a_gap or sum(one.cpu_share for one in tasks) <= self._cores * 1.25)

    def _start(self, task: Task[Any]) -> None:
        unblocked = signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)
        try:
            self._workers.append(Worker(task, self._workers))
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, unblocked)

    def _finish(self, worker: Worker) -> None:
        answer = worker.answer()
        self._workers.remove(worker)
        # It has cleaned up, and a thread that the scenario left must not keep it.
        worker.close()
        if worker.died:
            sweep_abandoned()
        worker.task.done(answer)

    def _stop_all(self) -> None:
        self._waiting.clear()
        stopped, self._workers = self._workers, []
        for worker in stopped:
            worker.kill()
        for worker in stopped:
            worker.close()
        if stopped:
            sweep_abandoned()
