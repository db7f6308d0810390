"""The cores and memory that this process may really use. A container often has less than its host shows."""

import os
from pathlib import Path

import psutil

_CGROUP = Path("/sys/fs/cgroup")


def cores() -> float:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    match _cgroup_numbers("cpu.max"):
        case [quota, period]:
            return min(visible, quota / period)
    return visible


def free_memory_mb() -> float:
    return min([psutil.virtual_memory().available, *_cgroup_numbers("memory.max")]) / 2**20


def _cgroup_numbers(name: str) -> list[int]:
    """Empty where there is no such limit, which the kernel writes as `max`."""
    try:
        return [int(word) for word in (_CGROUP / name).read_text().split()]
    except (OSError, ValueError):
        return []
