import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def python(*arguments: object, cwd: Path, repeat: int = 1, statuses: tuple[int, ...] = (0,)) -> Cost:
    """The median time and the peak memory of a command, with bytecode caches on as users have them."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    costs = []
    for _ in range(repeat):
        started = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            raise RuntimeError(f"{command} exited with {process.returncode}")
        costs.append(Cost(time.perf_counter() - started, usage.ru_maxrss / 1024))
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def tuilab(*arguments: object, cwd: Path, repeat: int = 1, statuses: tuple[int, ...] = (0,)) -> Cost:
    return python("-m", "tuilab", *arguments, cwd=cwd, repeat=repeat, statuses=statuses)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
