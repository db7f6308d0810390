"""Whether memory stays flat over many cases, and under a flood with no end."""

import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from bench.commands.overhead import Row
from bench.commands.stub_agent import run_stub
from tuilab import Terminal

FLOOD_SECONDS = (3, 30)


def cases(scratch: Path) -> Iterator[Row]:
    for layout, per_fact in (("ten to a fact", 10), ("all in one fact", 1000)):
        few, many = (run_stub(scratch, n, facts=max(n // per_fact, 1)).megabytes for n in (100, 1000))
        measured = f"{few:.0f} MB for 100; {many:.0f} MB for 1,000"
        yield f"Memory over many cases, {layout}", measured


def flood(_: Path) -> Iterator[Row]:
    peaks, peak = [], 0.0
    with Terminal(["yes", "0123456789" * 7]) as terminal:
        terminal.expect_text("0123")
        (program,) = terminal.enclosure.processes()
        own = {psutil.Process(), *psutil.Process().children(recursive=True)} - {program}
        started = time.monotonic()
        for seconds in FLOOD_SECONDS:
            while time.monotonic() - started < seconds:
                terminal.expect_no_text("never", during=0.1)
                peak = max(peak, *(process.memory_info().rss / 2**20 for process in own))
            peaks.append(f"{peak:.0f} MB after {seconds} s")
    yield "Memory in an endless flood", "; ".join(peaks)


GROUPS = {"memory-cases": cases, "memory-flood": flood}
