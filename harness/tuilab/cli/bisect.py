from pathlib import Path
lazy import json
lazy import shlex

import click

from tuilab.cli import options
from tuilab.terminal.kinds import DEFAULT_TERMINAL
lazy from tuilab.cli.progress import Ticker
lazy from tuilab.files import write_files
lazy from tuilab.report import change_list
lazy from tuilab.report.changes import changes
lazy from tuilab.report.markdown import printable
lazy from tuilab.report.site.pages import lone_replay
lazy from tuilab.runner.bisect import bisect
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.runner.pool import Pool
lazy from tuilab.seeing.finding import traced_again


@click.command("bisect")
@click.argument("fact")
@click.option("--agent", metavar="NAME", help="By default, the agent that the fact is about.")
@click.option("--from", "first", required=True, metavar="RELEASE", help="The older end.")
@click.option("--to", "last", required=True, metavar="RELEASE", help="The newer end, or `latest`.")
@click.option(
    "--trials", type=click.IntRange(1, 1000), default=3, show_default=True, help="Trials on each release."
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a page here that replays the case on both sides of the change.",
)
@options.terminal
@options.jobs
@options.as_json
def command(
    fact: str,
    agent: str | None,
    first: str,
    last: str,
    trials: int,
    html: Path | None,
    terminal: str,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Find the release in which a fact changed.

    It follows a claim that starts or stops holding, or else an observation, a state or records that change.

    \b
    Example:
      tuilab bisect 037::cancel --agent codex --from 0.164.0 --to 0.177.4
    """
    with Ticker(err=as_json) as progress:
        pool = Pool(jobs, progress.running)
        found = bisect(
            fact, agent, (first, last), pool, trials, lambda line: progress.say(printable(line)), terminal
        )

        if html:
            which = Catalog(), fact.partition("::")[0], agent or found.new.agent
            write_files(
                {html: lone_replay([traced_again(*which, one, pool) for one in (found.old, found.new)])}
            )
            progress.say(f"wrote {options.short_path(html)}")

    case = found.new.case_id
    ends = [f"{agent or found.new.agent}@{release}" for release in (found.before, found.after)]
    ends += ["--terminal", terminal] * (terminal != DEFAULT_TERMINAL)
    reproduce = shlex.join(["tuilab", "diff", *ends, "--fact", f"{fact.partition('::')[0]}::{case}"])
    changed = changes([(found.old, found.new)], lambda *_: found.differences)
    if as_json:
        answer = {
            "before": found.before,
            "after": found.after,
            "skipped": found.skipped,
            "case": case,
            "differences": [one.as_json() for one in found.differences],
            "changes": change_list.as_json(changed),
            "reproduce": reproduce,
        }
        click.echo(json.dumps(answer))
        return
    where = f"between {found.before} and {found.after}" if found.skipped else f"in {found.after}"
    progress.say(printable(f"\n{found.new.fact} {case} changed {where}"), "red")
    progress.say(change_list.as_text(changed, screens_of=(found.before, found.after)))
    for release, reason in found.skipped.items():
        progress.say(printable(f"{release} lies between them and could not be judged: {reason}"))
    if found.changes_again:
        progress.say(f"It changes again after {found.after}.")
    progress.say(printable(f"Reproduce it: {reproduce}"))
