import json
import sys
from pathlib import Path

import click

from tuilab.cli import options
from tuilab.errors import UsageError
lazy from tuilab.agents.registry import rules_for
lazy from tuilab.report.markdown import printable
lazy from tuilab.results.result import ExitStatus
lazy from tuilab.scoring.accuracy import Accuracy
lazy from tuilab.scoring.filming import builds_of, plan_sessions, record_sessions
lazy from tuilab.scoring.frames import read_recordings


@click.command("frames")
@click.argument("recorded", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--agent", "agents", multiple=True, metavar="NAME[@RELEASE]", help="Record this agent. Repeatable."
)
@options.binary
@click.option("--seed", default=0, help="Draws the settings, the sizes and the hostile text.")
@click.option("--sessions", type=click.IntRange(1), help="At most this many for each agent.")
@click.option("--jobs", type=click.IntRange(1, 64), default=2, help="Sessions at once.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Keep the frames here.")
@click.option("--plain", is_flag=True, help="Read the frames without their colours.")
@click.option("--explain", is_flag=True, help="Show a frame of each miss, and the rule that decided.")
@options.as_json
def command(
    recorded: Path | None,
    agents: tuple[str, ...],
    binary: Path | None,
    seed: int,
    sessions: int | None,
    jobs: int,
    out: Path | None,
    plain: bool,
    explain: bool,
    as_json: bool,
) -> None:
    """Judge the screen rules on every frame of scripted sessions, by what the agent really did.

    RECORDED is the --out of an earlier time, whose frames are then read again with today's rules.
    Exit status: 1 if a frame is read as certain and wrong, or under 99% are right.
    It is 3 if a session stopped early.

    \b
    Example:
      tuilab frames --agent codex@latest --out tomorrow
    """
    if bool(recorded) == bool(agents):
        raise UsageError("give either --agent, to record frames, or a folder of recorded ones")
    accuracy = Accuracy()
    if recorded:
        for recording in read_recordings(recorded):
            accuracy.add(recording, rules_for(recording.agent), plain=plain)
        if not accuracy.counts:
            raise UsageError(f"{recorded} holds no recorded frames")
    else:
        planned = plan_sessions(builds_of(agents, binary), seed, sessions)
        rules = {build.adapter.name: build.adapter.rules for build, _ in planned}
        for done, recording in enumerate(record_sessions(planned, jobs, out), 1):
            click.echo(printable(f"{done}/{len(planned)} {recording}"), err=True)
            accuracy.add(recording, rules[recording.agent], plain=plain)
    click.echo(
        json.dumps(accuracy.as_json()) if as_json else printable("\n".join(accuracy.as_text(explain=explain)))
    )
    if not accuracy.meets_goal:
        sys.exit(ExitStatus.DIFFERS)
    sys.exit(ExitStatus.NOT_RUN if accuracy.stopped or not accuracy.total["frames"] else ExitStatus.OK)
