"""Finds a sandbox's processes where the kernel does not keep them together."""

import os
import time
from contextlib import suppress

import psutil

from .removal import MARKER

VARIABLE = "TUILAB_ENCLOSURE"


class MarkedProcesses:
    """Those that inherited the sandbox's variable, with their descendants and the rest of their sessions.

    A process stays known once seen. psutil tells processes apart by start time too, so a reused PID is safe.
    """

    def __init__(self, root: str, launcher: int | None = None) -> None:
        self._root = root
        self._launcher = launcher
        self._born = (
            psutil.Process(launcher).create_time() if launcher else os.stat(f"{root}/{MARKER}").st_mtime
        )
        self._known: set[psutil.Process] = set()

    def find(self) -> list[psutil.Process]:
        kin: dict[psutil.Process, set[int]] = {}
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                # Start times follow the system clock, which may have been set meanwhile.
                if pid in (self._launcher, os.getpid()) or process.create_time() < self._born - 2:
                    continue
                if process.status() != psutil.STATUS_ZOMBIE:
                    kin[process] = {process.ppid(), os.getsid(pid)}
                    if process not in self._known and process.environ().get(VARIABLE) == self._root:
                        self._known.add(process)
        found = self._known & kin.keys()
        while True:
            pids = {self._launcher, *(process.pid for process in found)}
            if not (more := {process for process in kin.keys() - found if kin[process] & pids}):
                break
            found |= more
        self._known = found
        return sorted(found, key=lambda process: process.pid)

    def end(self, patience: float = 5.0) -> None:
        deadline = time.monotonic() + patience
        stopped: set[psutil.Process] = set()
        # Stop them all first: one that forks while its parent is killed would lose its trail.
        while (running := set(self.find()) - stopped) and time.monotonic() < deadline:
            for process in running:
                with suppress(psutil.Error):
                    process.suspend()
            stopped |= running
        while survivors := self.find():
            for process in survivors:
                with suppress(psutil.Error):
                    process.kill()
            if time.monotonic() > deadline:
                return
