"""What is measured. Each workload gives some samples from a contender whose program has just started."""

import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from bench.terminal.contenders import SUBJECT, Contender

KEYS_PER_ROUND = 40
FRAMES_PER_ROUND = 10


def keys(contender: Contender) -> list[float]:
    return [contender.time("k") * 1000 for _ in range(KEYS_PER_ROUND)]


def flood(contender: Contender) -> list[float]:
    return [contender.time("f")]


def sightings(key: str) -> Callable[[Contender], list[float]]:
    return lambda contender: [contender.sees(key, 0.12) is not None for _ in range(FRAMES_PER_ROUND)]


def cpu_while(key: str) -> Callable[[Contender], list[float]]:
    def measure(contender: Contender) -> list[float]:
        roots = [psutil.Process(pid) for pid in (contender.process.pid, *contender.ask("daemons"))]
        family = [process for root in roots for process in (root, *root.children(recursive=True))]
        before = _cpu_seconds(family)
        seconds = contender.time(key)
        after = _cpu_seconds(family)
        return [100 * sum(after[pid] - before[pid] for pid in after) / seconds]

    return measure


def _cpu_seconds(processes: list[psutil.Process]) -> dict[int, float]:
    seconds = {}
    for process in processes:
        with suppress(psutil.Error, OSError):
            if process.cmdline() != SUBJECT:
                times = process.cpu_times()
                # Linux's id for a process's CPU clock, which counts nanoseconds where psutil has ticks.
                own = time.clock_gettime(~process.pid << 3 | 2)
                seconds[process.pid] = own + times.children_user + times.children_system
    return seconds


WORKLOADS = {
    "key": keys,
    "seen": sightings("t"),
    "torn": sightings("h"),
    "still": cpu_while("w"),
    "spinner": cpu_while("s"),
    "flood": flood,
}


def flood_in_tmux_alone(scratch: Path) -> float:
    """With no client and no capture: the program times itself."""
    folder = scratch / os.urandom(4).hex()
    folder.mkdir()
    os.mkfifo(report := folder / "report")
    tmux = ["tmux", "-S", str(folder / "tmux"), "-f", os.devnull]
    subprocess.run([*tmux, "new-session", "-d", "-x", "100", "-y", "30", *SUBJECT, report], check=True)
    try:
        while b"done 0." not in subprocess.check_output([*tmux, "capture-pane", "-p"]):
            pass
        subprocess.run([*tmux, "send-keys", "a"], check=True)
        return float(report.read_text())
    finally:
        subprocess.run([*tmux, "kill-server"], check=True)
