import sys
from pathlib import Path
lazy import json

import click

from tuilab.cli import options
lazy from tuilab.cli.progress import Ticker
lazy from tuilab.report import console
lazy from tuilab.report.markdown import printable
lazy from tuilab.runner.audit import Audit
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.runner.plan import Planner
lazy from tuilab.runner.pool import Pool

_CONTROLS = ("withheld", "killed")


@click.command("audit")
@click.argument("facts", nargs=-1, metavar="[FACT]...")
@options.agents
@options.binary
@options.terminals
@click.option("--only", type=click.Choice(_CONTROLS), help="Run just one of the two controls.")
@options.jobs
@options.as_json
def command(
    facts: tuple[str, ...],
    agents: tuple[str, ...],
    binary: Path | None,
    terminals: tuple[str, ...],
    only: str | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Check that each case would notice if the behaviour went away.

    Each step is run again with its input withheld, and again with the agent killed. A run that still
    comes out green is named. Exit status: 0 none is, 1 one is, 3 a case is not green to begin with.

    \b
    Example:
      tuilab audit 037
    """
    planner = Planner(catalog := Catalog(), agents, binary, terminals=terminals)
    measurements = planner.plan(catalog.select(facts), catalog.named(facts))
    with Ticker(err=as_json) as progress:
        for note in planner.notes:
            progress.say(note)
        pool, breaks = Pool(jobs, progress.running), [only] if only else _CONTROLS
        audit = Audit(
            catalog, pool, lambda one: progress.say(printable(str(one)), "red"), breaks, progress.count
        )
        audit.run(measurements)
    for result in audit.not_green:
        progress.say(f"not audited: {console.headline(result)}\n{console.details(result)}", "magenta")
    progress.say(f"cases: {audit.cases}; broken runs: {audit.controls}; still green: {len(audit.findings)}")
    if any(not one.result.baseline for one in audit.findings):
        progress.say(
            "Some have no accepted result, so only their claims could notice. `tuilab accept` gives them one."
        )
    if audit.findings:
        progress.say(
            "Claim what each step's input does, or mark one that does nothing with `no_effect=True`."
        )
    if as_json:
        findings = [
            {"fact": one.result.fact, "case": one.result.case_id, "agent": one.result.agent}
            | {
                "release": one.result.release,
                "terminal": one.result.terminal,
                "step": one.step,
                "broken": one.broken,
                "outcome": one.result.outcome,
            }
            for one in audit.findings
        ]
        counts = {"cases": audit.cases, "controls": audit.controls}
        click.echo(
            json.dumps(counts | {"findings": findings, "not_audited": list(map(str, audit.not_green))})
        )
    sys.exit(audit.status)
