import subprocess
import sys
from pathlib import Path

import click

from tuilab.cli import options
from tuilab.errors import UsageError
lazy from tuilab.agents.build import named_build
lazy from tuilab.agents.registry import split_agent
lazy from tuilab.seeing.recording import record_case, record_test
lazy from tuilab.seeing.seat import require_a_terminal


class _WithWords(click.Command):
    """What follows `--` is kept apart, since it is a program where no agent comes before it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["words"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


@click.command("record", cls=_WithWords)
@click.argument("agent", required=False, metavar="[NAME[@RELEASE]] [-- FLAG... | -- COMMAND...]")
@click.option(
    "--to",
    "path",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.py",
    help="A file that exists gets one more case or test.",
)
@click.option("--name", default="", help="The name of the new case or test.")
@options.binary
@click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False),
    help="Where COMMAND runs. By default, an empty folder.",
)
@click.pass_context
def command(
    context: click.Context, agent: str | None, path: Path, name: str, binary: Path | None, cwd: str | None
) -> None:
    """Write what you do to an agent as a scenario, or to any program as a pytest test. Ctrl+] ends it.

    Prompts steer the model, as in `tuilab open`. It then runs what it wrote, and exits as that run does.

    \b
    Examples:
      tuilab record codex@0.164.0 --to scenarios/900_task_dialog.py
      tuilab record --to test_editor.py -- vim
    """
    words: list[str] = context.meta["words"]
    if not agent and not words:
        raise UsageError("name an agent, or give a program after --")
    if cwd if agent else binary:
        raise UsageError("--cwd is for a program, and --bin for an agent")
    require_a_terminal("record")
    if agent:
        build = named_build(agent, binary)
        click.echo(f"tuilab: {'installing' if build.needs_install else 'starting'} {build}", err=True)
        name = record_case(build, split_agent(agent)[0], words, path, name)
        check = [
            "tuilab",
            "run",
            f"{path}::{name}",
            "--agent",
            agent,
            *(["--bin", str(binary)] if binary else []),
        ]
    else:
        name = record_test(words, cwd, path, name)
        check = ["pytest", "-q", f"{path}::{name}"]
    click.echo(f"wrote {name} to {options.short_path(path)}; now running it")
    # A process of its own, since this one has imported the file as it was before.
    sys.exit(subprocess.call([sys.executable, "-m", *check]))
