import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import click

from tuilab.cli import options
lazy from tuilab.cli.progress import Ticker
lazy from tuilab.errors import UsageError
lazy from tuilab.report import ci, console
lazy from tuilab.report.document import file_name
lazy from tuilab.report.markdown import printable
lazy from tuilab.report.publish import documents_and_screens
lazy from tuilab.results.result import ExitStatus, exit_status
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.runner.plan import Planner, shard_of
lazy from tuilab.runner.pool import Pool
lazy from tuilab.runner.run import run_into
lazy from tuilab.runner.run_folder import make_last, plan_digest, run_folder
lazy from tuilab.seeing.pause import InThisProcess, hand_over
lazy from tuilab.seeing.seat import require_a_terminal


def _shard(_: click.Context, __: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"write it as 2/8, counted from 1, not {text!r}")
    return int(match[1]), int(match[2])


@click.command("run")
@click.argument("facts", nargs=-1, metavar="[FACT]...")
@options.agents
@options.binary
@options.terminals
@click.option("--every-release", is_flag=True, help="Run each accepted release, not only the newest.")
@click.option("--trials", type=click.IntRange(1, 1000), default=1, help="Run each case this many times.")
@options.jobs
@click.option("--smoke", is_flag=True, help="Only the cases that are marked as smoke checks.")
@click.option("--shard", default="1/1", callback=_shard, metavar="K/N", help="Only the Kth of N parts.")
@click.option("--live", is_flag=True, help="Use the real service with a copy of your login. It costs money.")
@click.option(
    "--strict", is_flag=True, help="Exit 1 on `known-fault`, `recorded` and a new `unsupported` too."
)
@click.option("--pause", is_flag=True, help="At a failure, hand you the agent as it stands. Ctrl+] goes on.")
@options.out
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML here.")
@click.option(
    "--summary", type=click.Path(dir_okay=False, path_type=Path), help="Append a Markdown summary here."
)
@options.as_json
def command(
    facts: tuple[str, ...],
    agents: tuple[str, ...],
    binary: Path | None,
    terminals: tuple[str, ...],
    every_release: bool,
    trials: int,
    jobs: int | None,
    smoke: bool,
    shard: tuple[int, int],
    live: bool,
    strict: bool,
    pause: bool,
    out: Path | None,
    junit: Path | None,
    summary: Path | None,
    as_json: bool,
) -> None:
    """Run facts on the real agents.

    FACT is a number, a folder under scenarios/, or a scenario file; FACT::CASE picks one case.
    Exit status: 0 holds, 1 the agent differs, 2 wrong usage, 3 could not be run.

    \b
    Example:
      tuilab run 037::cancel --agent codex@0.164.0
    """
    catalog = Catalog()
    planner = Planner(catalog, agents, binary, live, every_release, terminals)
    selection = [(scenario, case) for scenario, case in catalog.select(facts) if case.smoke or not smoke]
    measurements = shard_of(planner.plan(selection, catalog.named(facts)), *shard)
    pool = Pool
    if pause:
        require_a_terminal("--pause")
        pool, measurements = InThisProcess, [replace(one, at_failure=hand_over) for one in measurements]
    with (
        Ticker(len(measurements), err=as_json) as progress,
        run_folder(catalog.root, out, plan_digest(measurements, trials)) as store,
    ):
        # At once, so that after a run that breaks off `accept` does not take the one before.
        make_last(catalog.root, store.root)
        for note in planner.notes:
            progress.say(note)
        results = run_into(
            store, catalog, measurements, pool(jobs, progress.running), trials, progress.result
        )
    make_last(catalog.root, store.root)
    if junit:
        ci.write_junit(junit, results, strict)
    if summary:
        ci.append_summary(summary, results)
    progress.say(console.summary(results))
    if failed := [one for one in results if one.trace and one.status(strict=strict) != ExitStatus.OK]:
        run = [options.short_path(out)] if out else []
        progress.say(
            printable(
                f"replay it: {shlex.join(['tuilab', 'show', *run, f'{failed[0].fact}::{failed[0].case_id}'])}"
            )
        )
    if as_json:
        for piece in ci.json_pieces(store, results):
            click.echo(piece, nl=False)
    status, book = exit_status(results, strict=strict), store.entries_of(results)
    try:
        files = documents_and_screens(store.root, book, catalog)
    except UsageError as problem:
        # A document that cannot be written must not hide that the agent differs.
        if status != ExitStatus.DIFFERS:
            raise
        progress.say(printable(f"tuilab: {problem}"))
        sys.exit(status)
    theirs = list(filter(store.is_users, files))
    store.write({path: content for path, content in files.items() if path not in theirs})
    for path in theirs:
        progress.say(f"kept {options.short_path(path)}, which was made or edited by hand")
    documents = [store.root / "facts" / file_name(entry.text) for entry in book]
    for path in documents if len(documents) <= 3 else [store.root / "facts" / "README.md"]:
        if path not in theirs:
            progress.say(f"wrote {options.short_path(path)}")
    sys.exit(status)
