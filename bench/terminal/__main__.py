import os
import platform
import random
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from bench.terminal import table
from bench.terminal.contenders import NAMES, Contender, install_peers
from bench.terminal.workloads import WORKLOADS, flood_in_tmux_alone
from tuilab.terminal.enclosure import chosen_level, tmux_version

LAUNCHES_PER_ROUND = 3
SLOW_FLOOD = 3.0


@click.command()
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
@click.option("--work", multiple=True, type=click.Choice(["launch", *WORKLOADS]), help="Only this work.")
@click.option("--peer", multiple=True, type=click.Choice(NAMES[1:]), help="Only this peer.")
def main(rounds: int, work: tuple[str, ...], peer: tuple[str, ...]) -> None:
    """Measure Terminal and its peers in turn, in a new order each round, and print medians and ratios."""
    install_peers()
    names = ["tuilab", *(peer or NAMES[1:])]
    samples: table.Samples = {each: {name: [] for name in names} for each in work or ("launch", *WORKLOADS)}
    load = os.getloadavg()[0]
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        contenders = [Contender(name, scratch) for name in names]
        for contender in contenders:
            stack.callback(contender.end)
            # What a library does once per process is left out, as its import is.
            contender.start()
            contender.ask("close")
        for number in range(rounds):
            click.echo(f"round {number + 1} of {rounds}", err=True)
            for each, by_name in samples.items():
                for contender in random.sample(contenders, len(contenders)):
                    by_name[contender.name] += measure(each, contender, by_name[contender.name])
                if each == "flood":
                    by_name.setdefault(table.ALONE, []).append(flood_in_tmux_alone(scratch))
    click.echo(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {load:.1f} at the start; "
        f"Python {platform.python_version()}, tmux {tmux_version()}, containment: {chosen_level()}; "
        f"{rounds} rounds\n\n{table.figures(samples)}\n\n{table.targets(samples)}"
    )


def measure(work: str, contender: Contender, earlier: list[float]) -> list[float]:
    if work == "flood" and earlier and min(earlier) > SLOW_FLOOD:
        return []  # One sample is enough to show a gap of this size.
    found = []
    for _ in range(LAUNCHES_PER_ROUND if work == "launch" else 1):
        seconds = contender.start()
        try:
            found += [seconds * 1000] if work == "launch" else WORKLOADS[work](contender)
        finally:
            contender.ask("close")
    return found


main()
