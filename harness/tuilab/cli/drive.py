import sys
from pathlib import Path

import click
lazy import msgspec

from tuilab.cli import options
lazy from tuilab.agents.build import named_build
lazy from tuilab.cli.progress import Ticker
lazy from tuilab.drive import summary
lazy from tuilab.drive.driver import Driver
lazy from tuilab.drive.findings import TrialResult
lazy from tuilab.drive.sitting import sit
lazy from tuilab.drive.trials import trials_named
lazy from tuilab.errors import UsageError
lazy from tuilab.report.markdown import printable
lazy from tuilab.runner.pool import Pool

_COLOURS = {"holds": "green", "fails": "red", "error": "red", "unsupported": "yellow"}


@click.command("drive")
@click.argument("file", metavar="DRIVER.toml", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--agent", "agents", multiple=True, required=True, metavar="NAME[@RELEASE]", help="May be repeated."
)
@options.binary
@click.option("--trial", "names", multiple=True, metavar="NAME", help="Run only this trial. May be repeated.")
@click.option("--screens", is_flag=True, help="Show the driver's panes under each finding.")
@click.option("--strict", is_flag=True, help="Exit 1 if the agent lacks what a trial needs.")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML here.")
@options.jobs
@options.as_json
def command(
    file: Path,
    agents: tuple[str, ...],
    binary: Path | None,
    names: tuple[str, ...],
    screens: bool,
    strict: bool,
    junit: Path | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Put your own driver through the situations in which drivers fail.

    DRIVER.toml has its commands: start, send, state, interrupt, and approve if it has one.
    Exit status: 0, 1 if anything was found, 2 for wrong usage, 3 if a trial could not be run.

    \b
    Example:
      tuilab drive examples/drivers/naive.toml --agent codex
    """
    driver, trials = Driver(file), trials_named(names)
    if binary and len(agents) > 1:
        raise UsageError("--bin is a build of one agent; name it with one --agent")
    builds = [named_build(agent, binary) for agent in dict.fromkeys(agents)]
    with Ticker(err=as_json) as progress:
        for build in builds:
            if build.needs_install:
                progress.say(f"installing {build}")
                with build.program():
                    pass

        def show(result: TrialResult) -> None:
            progress.say(summary.headline(result), _COLOURS[result.outcome])

        results = sit(driver, builds, trials, Pool(jobs, progress.running), show)
    progress.say(printable("\n".join(summary.report_lines(results, screens))))
    if junit:
        summary.write_junit(junit, results, strict)
    if as_json:
        findings = [
            {"trial": result.trial, "agent": result.agent, "harm": finding.harm, "what": finding.what}
            for result, finding in summary.worst_first(results)
        ]
        click.echo(msgspec.json.encode({"findings": findings, "results": results}))
    sys.exit(summary.exit_status(results, strict))
