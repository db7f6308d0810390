import sys
from contextlib import ExitStack
from pathlib import Path

import click

from tuilab.cli import options
lazy from tuilab.agents.build import named_build
lazy from tuilab.agents.profile import has_rules
lazy from tuilab.lab.lab import Lab
lazy from tuilab.report.console import without_blank_runs
lazy from tuilab.seeing.first_rules import write_first_rules
lazy from tuilab.seeing.labelling import LabellingSeat
lazy from tuilab.seeing.seat import require_a_terminal, room
lazy from tuilab.seeing.steering import EXAMPLES, AgentSeat
lazy from tuilab.session.script_file import ScriptFile


@click.command("open")
@click.argument("agent", metavar="NAME[@RELEASE]")
@click.argument("flags", nargs=-1, metavar="[-- FLAG...]")
@click.option(
    "--script", type=click.Path(dir_okay=False, path_type=Path), help="The model's replies, as TOML."
)
@options.binary
@click.option(
    "--dialog", default="", metavar="KIND", help="Let the agent start at this dialog, such as trust."
)
@options.terminal
def command(
    agent: str, flags: tuple[str, ...], script: Path | None, binary: Path | None, dialog: str, terminal: str
) -> None:
    """Use the real agent yourself, contained and on the scripted model. Ctrl+] leaves.

    With no script, these prompts steer the model: run COMMAND, hold [SECONDS], edit FILE, error STATUS, and
    say TEXT. The exit status is the agent's, or 0 if you leave.

    A profile that has no screen rules yet gets its first ones from your session.

    \b
    Example:
      tuilab open codex@0.164.0
    """
    replies, build = ScriptFile(script) if script else None, named_build(agent, binary, needs_rules=False)
    require_a_terminal("open")
    click.echo(f"tuilab: {'installing' if build.needs_install else 'starting'} {build}", err=True)
    with Lab(build, terminal=terminal) as lab, ExitStack() as stack:
        if replies:
            stack.enter_context(replies.playing(lab.session))
        tui = lab.launch(*flags, size=room(), dialog=dialog, wait=False)
        if has_rules(build.adapter.path, build.adapter.profile):
            seat = AgentSeat(lab, tui, "" if replies else EXAMPLES, steers=not replies, follows_size=True)
        else:
            seat = LabellingSeat(lab, tui, steers=not replies)
        seat.sit()
        if (status := tui.exit_status) is not None:
            # Its last words would go with the screen that they were on.
            click.echo(without_blank_runs(tui.screen.text).strip("\n"))
        lab.session.raise_model_fault()
    if isinstance(seat, LabellingSeat):
        click.echo(write_first_rules(build.adapter.path, seat.frames, seat.typed))
    sys.exit(128 - status if status and status < 0 else status or 0)
