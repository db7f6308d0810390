from collections.abc import Sequence

import click

from tuilab.cli import options


@click.command("bisect")
@click.argument("fact")
@click.option("--agent", metavar="NAME", help="By default, the agent that the fact is about.")
@click.option("--from", "first", required=True, metavar="RELEASE", help="The older end.")
@click.option("--to", "last", required=True, metavar="RELEASE", help="The newer end, or `latest`.")
@click.option(
    "--trials", type=click.IntRange(1, 1000), default=3, show_default=True, help="Trials on each release."
)
@options.jobs
@options.as_json
def command(
    fact: str, agent: str | None, first: str, last: str, trials: int, jobs: int | None, as_json: bool
) -> None:
    """Find the release in which a fact changed.

    It follows a claim that starts or stops holding, or else an observation, a state or records that change.

    \b
    Example:
      tuilab bisect 037::cancel --agent codex --from 0.164.0 --to 0.177.4
    """
    import json
    import shlex

    from tuilab.agents.build import Build
    from tuilab.cli.progress import Progress
    from tuilab.errors import UsageError
    from tuilab.install.releases import releases_between
    from tuilab.report import side_by_side
    from tuilab.report.markdown import printable
    from tuilab.results.result import Result
    from tuilab.runner.bisect import Bisection
    from tuilab.runner.case import Measurement
    from tuilab.runner.catalog import Catalog
    from tuilab.runner.plan import Planner
    from tuilab.runner.pool import Pool
    from tuilab.runner.sweep import measure_all

    planner = Planner(catalog := Catalog())
    selection = catalog.select([fact])
    scenario = selection[0][0]
    if selection[-1][0] is not scenario:
        raise UsageError(f"{fact} is several facts; bisect follows one")
    if not (agent := agent or scenario.fact.agent):
        raise UsageError(f"fact {scenario.fact.number} runs on any agent; choose one with --agent")
    adapter = planner.adapter(agent)
    if scenario.fact.agent and planner.adapter(scenario.fact.agent) is not adapter:
        raise UsageError(f"fact {scenario.fact.number} is about {scenario.fact.agent}, not {adapter.name}")
    releases = releases_between(adapter, first, last)
    if len(releases) < 2:
        raise UsageError("--from and --to are the same release")

    with Progress(err=as_json) as progress:

        def measure(some: Sequence[str], case_ids: Sequence[str]) -> dict[str, list[Result]]:
            cases = [case for _, case in selection if case.id in case_ids or not case_ids]
            measurements = [
                Measurement(scenario, case, Build(adapter, one)) for one in some for case in cases
            ]
            results = measure_all(measurements, Pool(jobs, progress.running), trials)
            return {one: [result for result in results if result.release == one] for one in some}

        progress.say(f"{len(releases)} releases of {adapter.name} from {releases[0]} to {releases[-1]}")
        found = Bisection(releases, measure, lambda line: progress.say(printable(line))).run()

    ends = [f"{agent}@{release}" for release in (found.before, found.after)]
    reproduce = shlex.join(["tuilab", "diff", *ends, "--fact", f"{fact.partition('::')[0]}::{found.case}"])
    where = f"between {found.before} and {found.after}" if found.skipped else f"in {found.after}"
    progress.say(printable(f"\n{scenario.fact.number} {found.case} changed {where}"), "red")
    progress.say(side_by_side.differences((found.before, found.after), found.differences))
    for release, reason in found.skipped.items():
        progress.say(printable(f"{release} lies between them and could not be judged: {reason}"))
    if found.changes_again:
        progress.say(f"It changes again between {found.after} and {releases[-1]}.")
    progress.say(printable(f"Reproduce it: {reproduce}"))
    if as_json:
        answer = {"before": found.before, "after": found.after, "skipped": found.skipped, "case": found.case}
        click.echo(
            json.dumps(
                answer | {"differences": [one.as_json() for one in found.differences], "reproduce": reproduce}
            )
        )
