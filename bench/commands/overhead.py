"""What tuilab costs beyond the agent, and beyond Python's own start."""

import os
import re
import shutil
import statistics
import threading
import time
from collections.abc import Iterator, Sequence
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
OWN_COMMAND = re.compile(r" -m tuilab |from inside\.|^\S*tmux\b")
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
    """Looks at every descendant five times a second, since daemons are never waited for by us.

    It misses what a process uses after the last look, so the agents' time is a little too low.
    """

    def __init__(self) -> None:
        super().__init__()
        self.agents: dict[psutil.Process, float] = {}
        self.largest_own = 0
        self.stop = threading.Event()

    def run(self) -> None:
        while not self.stop.wait(0.2):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error), process.oneshot():
                    if OWN_COMMAND.search(" ".join(process.cmdline())):
                        self.largest_own = max(self.largest_own, process.memory_info().rss)
                    else:
                        self.agents[process] = sum(process.cpu_times()[:2])


def run_against_limit(scratch: Path, selection: Sequence[str]) -> Iterator[Row]:
    """`selection` has the arguments of `tuilab run`, whose releases must be installed already."""
    census = Census()
    census.start()
    try:
        wall = tuilab("run", *selection, "--out", "out", cwd=scratch, statuses=(0, 1)).seconds
    finally:
        census.stop.set()
        census.join()
    cases = [result.seconds for entry in Store(scratch / "out").entries() for result in entry.results]
    cpu, cores = sum(census.agents.values()), os.cpu_count() or 1
    yield (
        f"`tuilab run {' '.join(selection)}`, against its agents' CPU time divided by the cores",
        f"{wall * cores / cpu:.2f}x ({wall:.1f} s for {len(cases)} cases, the longest {max(cases):.1f} s; "
        f"the agents' CPU {cpu:.1f} s)",
    )
    yield "The largest of tuilab's processes in that run", f"{census.largest_own / 2**20:.0f} MB"


def built_in_book(scratch: Path) -> Iterator[Row]:
    book = Store(BUILT_IN).entries()
    agents = {result.agent for entry in book for result in entry.results}
    for folder in ("facts", "scenarios", "screens"):
        shutil.copytree(BUILT_IN / folder, scratch / folder)
    commands = {
        "`list`, the first time": ("list",),
        "`list`": ("list",),
        "`render`": ("render",),
        "`render --html`": ("render", "--html", "site"),
    }
    for name, arguments in commands.items():
        cost = tuilab(*arguments, cwd=scratch)
        yield f"{name}, with {len(agents)} agents and {len(book)} facts", f"{cost.seconds:.2f} s"


def own_share(scratch: Path) -> Iterator[Row]:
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
    yield "tuilab's share of one Codex case", f"{share:.1%}"


GROUPS = {"start-up": start_up, "built-in": built_in_book, "share": own_share}
