import sys
from pathlib import Path
lazy import json

import click

from tuilab.cli import options
lazy from tuilab.cli.progress import Ticker, echo
lazy from tuilab.files import write_files
lazy from tuilab.report import change_list, console
lazy from tuilab.report.changes import changes
lazy from tuilab.report.site.pages import lone_replay
lazy from tuilab.results.compare import differences
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.runner.diff import open_sides, pair_up
lazy from tuilab.runner.pool import Pool
lazy from tuilab.seeing.finding import replay_in, traced_again


@click.command("diff")
@click.argument("a")
@click.argument("b")
@click.option("--fact", "facts", multiple=True, metavar="FACT", help="Compare only this fact or case.")
@click.option(
    "--screens/--brief",
    default=None,
    help="Show the screens behind each change, or none. By default, those of a single case are shown.",
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a page here that replays both sides of the first case that differs.",
)
@options.terminal
@options.jobs
@options.as_json
def command(
    a: str,
    b: str,
    facts: tuple[str, ...],
    screens: bool | None,
    html: Path | None,
    terminal: str,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Show what differs between two releases, runs or explorations, worst for a driver first.

    A and B are each NAME@RELEASE, or the folder that `run` or `explore` wrote. A release with no
    accepted result is measured first. Exit status: 0 the same, 1 they differ, 3 a case could not be run.

    \b
    Example:
      tuilab diff codex@0.164.0 codex@0.177.4 --fact 037
    """
    catalog = Catalog()
    sides = open_sides(catalog, a, b, facts, terminal)
    for side in (side for side in sides if side.missing):
        with Ticker(len(side.missing), err=True) as progress:
            progress.say(f"{side.name} lacks accepted results, so they are measured now")
            side.measure_missing(catalog, Pool(jobs, progress.running), progress.result)
    pairing = pair_up(*sides)
    changed = changes(pairing.comparable())
    for result in pairing.errors():
        echo(console.headline(result), "magenta", err=as_json)
    if as_json:
        rows = [
            {"fact": new.fact, "case": new.case_id, **one.as_json()}
            for old, new in pairing.comparable()
            for one in differences(old, new)
        ]
        answer = {
            "compared": len(pairing.pairs),
            "changes": change_list.as_json(changed),
            "differences": rows,
        }
        click.echo(json.dumps(answer))
    else:
        with_screens = len(pairing.pairs) == 1 if screens is None else screens
        if changed:
            echo(
                change_list.as_text(changed, (sides[0].name, sides[1].name) if with_screens else None) + "\n"
            )
        echo(change_list.summary(changed, len(pairing.pairs), pairing.unpaired))
    if html:
        pair = next((pair for pair in pairing.comparable() if differences(*pair)), pairing.pairs[0])
        replays = [
            traced_again(catalog, result.fact, side.release.rpartition("@")[0], result, Pool(jobs))
            if side.release
            else replay_in(Path(side.name), result)
            for side, result in zip(sides, pair, strict=True)
        ]
        write_files({html: lone_replay(replays)})
        echo(f"wrote {options.short_path(html)}", err=as_json)
    sys.exit(1 if changed else 3 if pairing.errors() else 0)
