"""Finds a sandbox's processes where the kernel does not keep them together."""

import os
import time
from contextlib import suppress

import psutil

from . import marks
from .removal import MARKER

# On macOS, psutil raises SystemError for a process that is starting or ending.
UNREADABLE = (psutil.Error, OSError, SystemError)


class MarkedProcesses:
    """Those that carry one of the sandbox's marks, with their descendants and the rest of their sessions.

    A process stays known once seen. psutil tells processes apart by start time too, so a reused PID is safe.
    """

    def __init__(self, root: str, launcher: int | None = None) -> None:
        self._root = root
        self._launcher = launcher
        self._born = (
            psutil.Process(launcher).create_time() if launcher else os.stat(f"{root}/{MARKER}").st_mtime
        )
        self._known: set[psutil.Process] = set()
        self._strangers: set[int] = set()
        self._looked = 0.0

    def find(self) -> list[psutil.Process]:
        kin: dict[psutil.Process, set[int]] = {}
        # Most of the machine's processes are strangers, and stay so. No PID comes round again in a second.
        if time.monotonic() - self._looked > 1:
            self._strangers, self._looked = set(), time.monotonic()
        for pid in set(psutil.pids()) - self._strangers:
            with suppress(*UNREADABLE):
                process = psutil.Process(pid)
                # Start times follow the system clock, which may have been set meanwhile.
                if pid in (self._launcher, os.getpid()) or process.create_time() < self._born - 2:
                    self._strangers.add(pid)
                    continue
                if process.status() != psutil.STATUS_ZOMBIE:
                    kin[process] = {process.ppid(), os.getsid(pid)}
                    if process not in self._known and self._is_marked(process):
                        self._known.add(process)
        found = self._known & kin.keys()
        while True:
            pids = {self._launcher, *(process.pid for process in found)}
            if not (more := {process for process in kin.keys() - found if kin[process] & pids}):
                break
            found |= more
        self._known = found
        self._strangers.update(process.pid for process in kin.keys() - found)
        return sorted(found, key=lambda process: process.pid)

    def _is_marked(self, process: psutil.Process) -> bool:
        if environment := process.environ():
            return environment.get(marks.VARIABLE) == self._root
        mark = (f"{self._root}/{marks.FILE}", marks.DESCRIPTOR)
        if any((file.path, file.fd) == mark for file in process.open_files()):
            return True
        # Node.js passes no descriptors on. A shell of the user's that looks around in there has a parent.
        return process.ppid() == 1 and f"{process.cwd()}/".startswith(f"{self._root}/")

    def end(self, patience: float = 5.0) -> None:
        deadline = time.monotonic() + patience
        stopped: set[psutil.Process] = set()
        self._strangers.clear()
        # Stop them all first: one that forks while its parent is killed would lose its trail.
        while (running := set(self.find()) - stopped) and time.monotonic() < deadline:
            for process in running:
                with suppress(*UNREADABLE):
                    process.suspend()
            stopped |= running
        while survivors := self.find():
            for process in survivors:
                with suppress(*UNREADABLE):
                    process.kill()
            if time.monotonic() > deadline:
                return
