import random
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import click

from bench import page
from bench.terminal import table
from bench.terminal.contenders import NAMES, OWN, Contender, install_peers
from bench.terminal.suite import SUITES, run_suite
from bench.terminal.workloads import WORKLOADS, flood_in_tmux_alone

LAUNCHES_PER_ROUND = 3
# Seconds between launches, in which a test would use its terminal.
PAUSE = 0.06
SLOW_FLOOD = 3.0
# These take seconds for each contender, and vary little.
MOST_ROUNDS = {"seen": 2, "torn": 1, "still": 1, "spinner": 1}
WORKS = ("launch", *WORKLOADS, "suite")


@click.command()
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True)
@click.option("--tests", type=click.IntRange(1), default=200, show_default=True, help="In the suite.")
@click.option("--work", multiple=True, type=click.Choice(WORKS), help="Only this work.")
@click.option("--peer", multiple=True, type=click.Choice(NAMES[len(OWN) :]), help="Only this peer.")
@page.write_option
def main(rounds: int, tests: int, work: tuple[str, ...], peer: tuple[str, ...], write: bool) -> None:
    """Measure Terminal and its peers in turn, in a new order each round, and print medians and ratios."""
    install_peers()
    names, works = [*OWN, *peer] if peer else NAMES, work or WORKS
    conditions = f"{page.conditions()} There were {rounds} rounds, and {tests} small tests."
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        samples = side_by_side([each for each in works if each != "suite"], names, rounds, Path(scratch))
        for name in (name for name in names if name in SUITES and "suite" in works):
            click.echo(f"{tests} small tests on {name}", err=True)
            for each, seconds in zip(
                ("suite", "suite CPU"), run_suite(name, tests, Path(scratch)), strict=True
            ):
                samples.setdefault(each, {})[name] = [seconds]
    page.publish("terminal", f"{conditions}\n\n{table.figures(samples)}\n\n{table.ratios(samples)}", write)


def side_by_side(works: list[str], names: list[str], rounds: int, scratch: Path) -> table.Samples:
    samples: table.Samples = {work: {name: [] for name in names} for work in works}
    if not works:
        return samples
    with ExitStack() as stack:
        contenders = [Contender(name, scratch) for name in names]
        for contender in contenders:
            stack.callback(contender.end)
            # What a library does once per process is left out, as its import is.
            for _ in range(2):
                contender.start()
                contender.ask("close")
        for number in range(rounds):
            click.echo(f"round {number + 1} of {rounds}", err=True)
            for work in (work for work in works if number < MOST_ROUNDS.get(work, rounds)):
                for contender in random.sample(contenders, len(contenders)):
                    samples[work][contender.name] += measure(work, contender, samples[work][contender.name])
                if work == "flood":
                    samples[work].setdefault(table.ALONE, []).append(flood_in_tmux_alone(scratch))
    return samples


def measure(work: str, contender: Contender, earlier: list[float]) -> list[float]:
    if work == "flood" and earlier and min(earlier) > SLOW_FLOOD:
        return []  # One sample is enough to show a gap of this size.
    found = []
    for _ in range(LAUNCHES_PER_ROUND if work == "launch" else 1):
        seconds = contender.start()
        try:
            time.sleep(PAUSE)
            found += [seconds * 1000] if work == "launch" else WORKLOADS[work](contender)
        finally:
            contender.ask("close")
    return found


main()
