import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from tuilab.cli import options

if TYPE_CHECKING:
    from tuilab.runner.catalog import Catalog
    from tuilab.runner.sides import Side


@click.command("diff")
@click.argument("a")
@click.argument("b")
@click.option("--fact", "facts", multiple=True, metavar="FACT", help="Compare only this fact or case.")
@click.option("--brief", is_flag=True, help="Name the screens that differ, and do not show them.")
@options.jobs
@options.as_json
def command(a: str, b: str, facts: tuple[str, ...], brief: bool, jobs: int | None, as_json: bool) -> None:
    """Show what differs between two releases, runs or explorations.

    A and B are each NAME@RELEASE, or the folder that `run` or `explore` wrote. A release with no
    accepted result is measured first. Exit status: 0 the same, 1 they differ, 3 a case could not be run.

    \b
    Example:
      tuilab diff codex@0.164.0 codex@0.177.4 --fact 037
    """
    import json

    from tuilab.cli.progress import echo
    from tuilab.report import console, side_by_side
    from tuilab.report.markdown import printable
    from tuilab.runner.catalog import Catalog
    from tuilab.runner.sides import open_side, pair_up

    catalog = Catalog()
    sides = open_side(catalog, a), open_side(catalog, b)
    if facts:
        selection = catalog.select(facts)
        wanted = {(scenario.fact.number, case.id) for scenario, case in selection}
        for side in sides:
            side.results = [result for result in side.results if (result.fact, result.case_id) in wanted]
    for side, other in (sides, sides[::-1]):
        if side.release and (facts or not side.results):
            _measure_missing(catalog, side, facts or sorted({result.fact for result in other.results}), jobs)
    pairing = pair_up(*sides)
    differing, errors = pairing.differing(), pairing.errors()
    for result, found in differing:
        echo(printable(f"{result.fact} {result.case_id}"), "red", err=as_json)
        echo(side_by_side.differences((sides[0].name, sides[1].name), found, not brief) + "\n", err=as_json)
    for result in errors:
        echo(console.headline(result), "magenta", err=as_json)
    one_sided = ", ".join(sorted({result.fact for result in pairing.unpaired}))
    alone = f"; cases of {one_sided} are on one side only" if one_sided else ""
    echo(f"{len(differing)} of {len(pairing.pairs)} cases differ{alone}", err=as_json)
    if as_json:
        rows = [
            {"fact": result.fact, "case": result.case_id, **one.as_json()}
            for result, found in differing
            for one in found
        ]
        click.echo(json.dumps({"compared": len(pairing.pairs), "differences": rows}))
    sys.exit(1 if differing else 3 if errors else 0)


def _measure_missing(catalog: "Catalog", side: "Side", facts: Sequence[str], jobs: int | None) -> None:
    from tuilab.cli.progress import Progress
    from tuilab.runner.plan import Planner
    from tuilab.runner.pool import Pool
    from tuilab.runner.run import run_into
    from tuilab.runner.run_folder import fingerprint, run_folder

    accepted = {(result.fact, result.case_id) for result in side.results}
    missing = [
        (one, case) for one, case in catalog.select(facts) if (one.fact.number, case.id) not in accepted
    ]
    if not (measurements := Planner(catalog, [side.release]).plan(missing)):
        return
    with (
        Progress(len(measurements), err=True) as progress,
        run_folder(catalog.root, None, fingerprint(measurements, 1)) as store,
    ):
        progress.say(f"{side.name} lacks accepted results, so they are measured now")
        results = run_into(store, catalog, measurements, Pool(jobs, progress.running), 1, progress.result)
        side.results += store.in_full(results)
