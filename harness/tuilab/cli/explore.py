import sys
from collections.abc import Sequence
from pathlib import Path
lazy import json

import click

from tuilab.cli import options
lazy from tuilab.agents.registry import split_agent
lazy from tuilab.cli.progress import Ticker
lazy from tuilab.errors import UsageError
lazy from tuilab.explore.explorer import Explorer
lazy from tuilab.explore.write_up import PAGE, ending, move_title, route_title, write_up
lazy from tuilab.lab.situations import check_situation
lazy from tuilab.report.markdown import printable
lazy from tuilab.results.result import Result, exit_status
lazy from tuilab.runner.case import Measurement
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.runner.plan import Planner
lazy from tuilab.runner.pool import Pool
lazy from tuilab.runner.run import measure_all
lazy from tuilab.runner.run_folder import run_folder
lazy from tuilab.terminal.keys import parse

_KEYS = "Escape,C-c,C-d,Enter,Tab,Up,1,C-l,C-r,C-t"


@click.command("explore")
@click.argument("agent", metavar="NAME[@RELEASE]")
@options.binary
@click.option("--keys", default=_KEYS, show_default=True, help="tmux's key names, with commas.")
@click.option(
    "--states",
    default="idle,draft,streaming,running,approval",
    show_default=True,
    help="Where to press them.",
)
@click.option(
    "--depth", type=click.IntRange(0, 10), default=2, show_default=True, help="How many dialogs deep to go."
)
@click.option(
    "--budget", type=click.IntRange(1, 10_000), default=150, show_default=True, help="The most launches."
)
@options.terminal
@options.jobs
@options.out
@options.as_json
def command(
    agent: str,
    binary: Path | None,
    keys: str,
    states: str,
    depth: int,
    budget: int,
    terminal: str,
    jobs: int | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Press every key in every state, and in each dialog that turns up.

    It writes a table, a state diagram, and a scenario file for each cell.

    \b
    Example:
      tuilab explore codex@0.164.0 --states running --keys C-c,Escape
    """
    key_names, situations = _listed(keys), _listed(states.lower())
    if not (key_names and situations):
        raise UsageError("--keys and --states each need at least one name")
    for key in key_names:
        parse(key)
    for situation in situations:
        check_situation(situation)
    catalog = Catalog()
    build = Planner(catalog, [agent], binary).only_build()

    with Ticker(err=as_json) as progress, run_folder(catalog.root, out, None) as store:
        store.make_sure_of_room([store.root / PAGE])

        def measure(attempts: Sequence[Measurement]) -> list[Result]:
            if attempts:
                progress.say(f"trying {len(attempts)} cells on {build}")
            return measure_all(attempts, Pool(jobs, progress.running))

        name = split_agent(agent)[0]
        found = Explorer(build, name, store, measure, depth, budget, terminal).explore(situations, key_names)
        write_up(found, store)

    for route in dict.fromkeys(attempt.route for attempt in found.results):
        progress.say(printable(route_title(found, route)), "cyan")
        for attempt, result in found.results.items():
            if attempt.route == route:
                problem = result.failure.first_line if result.failure else result.reason
                progress.say(
                    printable(f"  {move_title(found, attempt):<28} {ending(result)} {problem}".rstrip())
                )
    progress.say(f"{len(found.results)} cells, {found.untried} left untried")
    progress.say(f"wrote {options.short_path(store.root / PAGE)}")
    if as_json:
        attempts = [
            {
                "place": str(attempt.route),
                "key": move_title(found, attempt),
                "ends": ending(result),
                "file": f"cells/{attempt.slug}.py",
            }
            for attempt, result in found.results.items()
        ]
        click.echo(
            json.dumps({"out": str(store.root.resolve()), "cells": attempts, "untried": found.untried})
        )
    sys.exit(exit_status(found.results.values()))


def _listed(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
