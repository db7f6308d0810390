"""The cores and memory that there are, and the memory that a case uses.

A container often has less than its host shows.
"""

import os
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

MEMORY_LIMIT_MB = 1000
PROGRAMS_MEMORY_LIMIT_MB = 4000
_CGROUP = Path("/sys/fs/cgroup")


def _allowed_cores() -> Collection[int]:
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1)


def cores() -> float:
    visible = len(_allowed_cores())
    match _cgroup_numbers("cpu.max"):
        case [quota, period]:
            return min(visible, quota / period)
    return visible


def idle_seconds() -> float:
    """For how long our cores have had nothing to do. Under a quota, that time is not ours to use."""
    allowed = _allowed_cores()
    if cores() < len(allowed):
        return 0.0
    return sum(one.idle for core, one in enumerate(psutil.cpu_times(percpu=True)) if core in allowed)


def free_memory_mb() -> float:
    return min([psutil.virtual_memory().available, *_cgroup_numbers("memory.max")]) / 2**20


def _cgroup_numbers(name: str) -> list[int]:
    """Empty where there is no such limit, which the kernel writes as `max`."""
    try:
        return [int(word) for word in (_CGROUP / name).read_text().split()]
    except OSError, ValueError:
        return []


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


def excess_memory(pid: int, tree: ProcessTree | None, used_before: float = 0.0) -> str:
    """Which limit a process is past, if any. Its programs are weighed only when there is a `tree`."""
    if megabytes(pid) - used_before > MEMORY_LIMIT_MB:
        return f"it used more than {MEMORY_LIMIT_MB} MB of memory"
    if tree and tree.megabytes_below(pid) > PROGRAMS_MEMORY_LIMIT_MB:
        return f"its programs used more than {PROGRAMS_MEMORY_LIMIT_MB} MB of memory"
    return ""
