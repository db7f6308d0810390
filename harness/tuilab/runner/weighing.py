"""How much memory a process uses, and how much all that it has started."""

from collections import defaultdict
from contextlib import suppress

import psutil


def megabytes(pid: int) -> float:
    """Its own memory. Pages of files are left out: every process of an agent maps the same large program."""
    with suppress(psutil.Error):
        memory = psutil.Process(pid).memory_info()
        return float(memory.rss - getattr(memory, "shared", 0)) / 2**20
    return 0.0


class ProcessTree:
    """Making one reads every process of the machine, so one serves all workers."""

    def __init__(self) -> None:
        self._children: dict[int, list[int]] = defaultdict(list)
        for process in psutil.process_iter(["ppid"]):
            self._children[process.info["ppid"]].append(process.pid)

    def megabytes_below(self, pid: int) -> float:
        found, pending = {pid}, [pid]
        while pending:
            children = set(self._children[pending.pop()]) - found
            found |= children
            pending += children
        return sum(map(megabytes, found - {pid}))
