"""What tuilab costs beyond the agent, and beyond Python's own start."""

import os
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from bench.commands.timing import python, tuilab
from tuilab.places import BUILT_IN
from tuilab.results.store import Store
from tuilab.runner.case import run_case
from tuilab.runner.catalog import Catalog
from tuilab.runner.plan import Planner

AGENT = ("--agent", "codex@0.164.0")
Row = tuple[str, str]
"""What was measured, and the figure."""


def start_up(scratch: Path) -> Iterator[Row]:
    screen = BUILT_IN / "screens/codex/task-running-v0-164-0.ansi"
    staged = ["with", AGENT[1], "--", "true"]
    for arguments in (["--help"], ["list"], ["classify", "--agent", "codex", screen], staged):
        # In turn, since the machine's speed drifts.
        pairs = [
            (python("-c", "import click", cwd=scratch), tuilab(*arguments, cwd=scratch)) for _ in range(21)
        ]
        bare, cost = (statistics.median(one.seconds for one in side) for side in zip(*pairs, strict=True))
        yield (
            f"`tuilab {arguments[0]}`, against `import click`",
            f"{cost / bare:.1f}x ({cost * 1000:.0f} ms)",
        )


class Census(threading.Thread):
    """Looks at every descendant ten times a second, since daemons are never waited for by us."""

    def __init__(self) -> None:
        super().__init__()
        self.cpu: dict[psutil.Process, tuple[bool, float]] = {}
        self.largest_own = 0
        self.stop = threading.Event()

    def run(self) -> None:
        while not self.stop.wait(0.1):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error), process.oneshot():
                    own = process.name().startswith(("python", "tmux"))
                    self.cpu[process] = own, sum(process.cpu_times()[:2])
                    self.largest_own = max(self.largest_own, process.memory_info().rss * own)


def _watched(scratch: Path, facts: str) -> tuple[float, int]:
    """The agents' CPU time in a run, and the size of tuilab's largest process. Watching slows the run."""
    census = Census()
    census.start()
    try:
        tuilab("run", facts, *AGENT, "--out", "out", cwd=scratch)
    finally:
        census.stop.set()
        census.join()
    return sum(used for own, used in census.cpu.values() if not own), census.largest_own


def _longest_case(scratch: Path) -> float:
    return max(result.seconds for entry in Store(scratch / "out").entries() for result in entry.results)


def _against_limit(name: str, wall: float, longest: float, agent_cpu: float) -> Row:
    limit = max(longest, agent_cpu / (os.cpu_count() or 1))
    measured = (
        f"{wall / limit:.2f}x ({wall:.1f} s; longest case {longest:.1f} s; Codex's CPU {agent_cpu:.1f} s)"
    )
    return f"{name}, against its limit", measured


def codex(scratch: Path) -> Iterator[Row]:
    tuilab("run", "037", *AGENT, "--out", "out", "--jobs", "1", cwd=scratch)
    alone = _longest_case(scratch)
    wall = tuilab("run", "037", *AGENT, "--out", "out", cwd=scratch, repeat=3).seconds
    yield _against_limit("Fact 037", wall, alone, _watched(scratch, "037")[0])
    agent_cpu, memory = _watched(scratch, "codex")
    wall = tuilab("run", "codex", *AGENT, "--out", "out", cwd=scratch).seconds
    yield _against_limit("The Codex book", wall, _longest_case(scratch), agent_cpu)
    yield "The largest of tuilab's processes", f"{memory / 2**20:.0f} MB"
    yield _own_share(scratch)


def _own_share(scratch: Path) -> Row:
    """Everything outside the scenario's function, and all CPU time that tuilab uses inside it."""
    catalog = Catalog(scratch)
    (measurement,) = Planner(catalog, AGENT[1:]).plan(catalog.select(["037::cancel"]))
    waited = []

    def timed(lab):
        started, cpu = time.perf_counter(), time.process_time()
        measurement.case.function(lab)
        waited.append(time.perf_counter() - started - (time.process_time() - cpu))

    shares = []
    for _ in range(5):
        started = time.perf_counter()
        assert run_case(replace(measurement, case=replace(measurement.case, function=timed))).claims_hold
        shares.append(1 - waited[-1] / (time.perf_counter() - started))
    share = statistics.median(shares)
    return "tuilab's share of one Codex case", f"{share:.1%}"


GROUPS = {"start-up": start_up, "codex": codex}
