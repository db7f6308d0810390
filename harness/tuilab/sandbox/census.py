"""Which processes are in a sandbox, and whether they are doing anything."""

import sys
import threading
from contextlib import suppress

import psutil

from tuilab.sandbox.inside import procfs
from tuilab.sandbox.inside.marked import UNREADABLE
from tuilab.sandbox.launch import Launcher, Level
lazy from tuilab.sandbox import darwin

ON_MACOS = sys.platform == "darwin"


class Census:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._last_working: str | None = None
        self._last_walk: tuple[list[str], dict[int, int]] = [], {}
        self._reaper = launcher.pid
        if launcher.level is Level.NAMESPACES:
            self._reaper = next(iter(procfs.children(launcher.pid)), launcher.pid)
        self._helpers: set[psutil.Process] = set()
        self._parents_of_helpers: set[psutil.Process] = set()

    def find(self, inner_pid: int) -> psutil.Process | None:
        """The process that has this number inside the sandbox, where a namespace numbers them anew."""
        renumbered = self._launcher.level is Level.NAMESPACES
        for pid in self._parents() if renumbered else [inner_pid]:
            if not renumbered or _innermost_pid(pid) == inner_pid:
                with suppress(*UNREADABLE):
                    return psutil.Process(pid)
        return None

    def count_as_helper(self, inner_pid: int, with_children: bool) -> psutil.Process | None:
        if process := self.find(inner_pid):
            self._helpers.add(process)
            if with_children:
                self._parents_of_helpers.add(process)
        return process

    def programs(self) -> list[psutil.Process]:
        """All but the helpers."""
        found = []
        parents_of_helpers = {one.pid for one in self._parents_of_helpers if one.is_running()}
        for pid, parent in self._parents().items():
            if parent not in parents_of_helpers:
                with suppress(*UNREADABLE):
                    process = psutil.Process(pid)
                    if process not in self._helpers and process.status() != psutil.STATUS_ZOMBIE:
                        found.append(process)
        return found

    def at_rest(self) -> bool:
        if ON_MACOS:
            return not any(map(darwin.is_working, self._parents()))
        # The thread that worked at the last look mostly still does, which saves the walk.
        if not (self._last_working and _is_working(self._last_working)):
            folders = self._listed() or map(str, self._walk())
            threads = (f"{pid}/task/{one}" for pid in folders for one in procfs.threads(pid))
            self._last_working = next(filter(_is_working, threads), None)
        return self._last_working is None

    def cpu_seconds(self) -> float:
        return sum(map(_cpu_time, self._parents()))

    def _listed(self) -> list[str]:
        """The namespace's own /proc lists its processes at once, where the walk asks each thread."""
        inner = f"{self._reaper}/root/proc"
        names = procfs.entries(inner) if self._reaper != self._launcher.pid else []
        return [f"{inner}/{name}" for name in names if name.isdigit()]

    def _parents(self) -> dict[int, int]:
        """A walk that found just the listed processes serves until the list changes."""
        listed, (walked_for, parents) = self._listed(), self._last_walk
        if not listed or listed != walked_for:
            parents = self._walk()
            # The list has the reaper too.
            if len(parents) + 1 == len(listed) and self._listed() == listed:
                self._last_walk = listed, parents
        return parents

    def _walk(self) -> dict[int, int]:
        parents: dict[int, int] = {}
        if self._launcher.level is Level.PORTABLE:
            for process in self._launcher.marked.find():
                with suppress(*UNREADABLE):
                    parents[process.pid] = process.ppid()
            return parents
        # The reaper is asked again at the end, for a process whose parent died during the walk.
        pending = [self._reaper, self._reaper]
        while pending:
            parent = pending.pop()
            children = [child for child in procfs.children(parent) if child not in parents]
            parents |= dict.fromkeys(children, parent)
            pending += children
        return parents


def thread_is_working(thread: threading.Thread) -> bool:
    """For a thread of this process. False where that cannot be seen."""
    return _is_working(f"self/task/{thread.native_id}")


def process_is_working(pid: int) -> bool:
    """Whether any thread of it is running or waits for a disk. False where that cannot be seen."""
    return any(_is_working(f"{pid}/task/{thread}") for thread in procfs.threads(pid))


def _innermost_pid(pid: int) -> int:
    numbers = procfs.read(f"{pid}/status").partition(b"\nNSpid:")[2].partition(b"\n")[0].split()
    return int(numbers[-1]) if numbers else 0


def _is_working(thread: str) -> bool:
    return procfs.read(f"{thread}/stat").rpartition(b") ")[2][:1] in (b"R", b"D")


def _cpu_time(pid: int) -> float:
    with suppress(*UNREADABLE):
        times = psutil.Process(pid).cpu_times()
        return times.user + times.system
    return 0.0
