import os
import sys
from contextlib import ExitStack
from pathlib import Path

import click

from tuilab.cli import options
from tuilab.errors import UsageError
lazy from tuilab.agents.build import named_build
lazy from tuilab.session.script_file import ScriptFile
lazy from tuilab.session.session import Session
lazy from tuilab.stage.stage import Stage
lazy from tuilab.stage.wrapped import EventWriter, run_in_place, show_caller

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("with")
@click.argument("agent", metavar="NAME[@RELEASE]")
@click.argument("words", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--script", type=_FILE, help="The model's replies, as TOML. With none, it answers Done.")
@click.option("--events", type=_FILE, help="Write a line of JSON here at each change of the truth.")
@click.option("--also", multiple=True, metavar="NAME[@RELEASE]", help="Put another agent on PATH too.")
@options.binary
@click.option(
    "--dialog", default="", metavar="KIND", help="Let the agent start at this dialog, such as trust."
)
@click.option("--env", "variables", multiple=True, metavar="NAME[=VALUE]", help="Give COMMAND this variable.")
@click.option("--folder", "folders", multiple=True, metavar="DIR", help="Show COMMAND this folder too.")
@click.option(
    "--port", "ports", multiple=True, type=int, metavar="N", help="Reach this port of COMMAND from outside."
)
def command(
    agent: str,
    words: tuple[str, ...],
    script: Path | None,
    events: Path | None,
    also: tuple[str, ...],
    binary: Path | None,
    dialog: str,
    variables: tuple[str, ...],
    folders: tuple[str, ...],
    ports: tuple[int, ...],
) -> None:
    """Run a command that finds the real agent on its PATH, on a scripted model.

    COMMAND runs in this folder, with these streams, a throwaway HOME and no network. Its exit status is
    tuilab's. $TUILAB_EVENTS names the file of events.

    \b
    Example:
      tuilab with codex@0.164.0 --script replies.toml -- npm test
    """
    if script and events and events.exists() and script.exists() and events.samefile(script):
        raise UsageError(f"--events would overwrite the script {script}")
    replies, env = ScriptFile(script) if script else None, _environment(variables)
    builds = [named_build(agent, binary), *map(named_build, also)]
    for build in builds:
        if build.needs_install:
            click.echo(f"tuilab: installing {build}", err=True)
    with ExitStack() as outer, Session(builds[0]) as session:
        path = (events or session.enclosure.root / "events.jsonl").absolute()
        env["TUILAB_EVENTS"] = str(path)
        stage = Stage(session, folders=[*folders], ports=ports, env=env, also=builds[1:], dialog=dialog)
        path.parent.mkdir(parents=True, exist_ok=True)
        file = outer.enter_context(path.open("w", encoding="utf-8"))
        writer = EventWriter(file, stage.truth, session.log.privacy)
        session.log.listen(writer)
        show_caller(session.enclosure, [path, *words], folders)
        if replies:
            outer.enter_context(replies.playing(session))
        status = run_in_place(stage, words)
    try:
        session.check_replies_given()
    except UsageError as unused:
        # One script may serve a whole suite, of which the command ran only a part.
        click.echo(f"tuilab: warning: {unused}", err=True)
    try:
        stage.raise_fault()
        if writer.fault:
            raise writer.fault
    except Exception as fault:
        if not status:
            raise
        click.echo(f"tuilab: {fault}", err=True)
    sys.exit(status)


def _environment(variables: tuple[str, ...]) -> dict[str, str]:
    """Of the caller's variables, only those that describe its terminal get in unasked."""
    env = {name: os.environ[name] for name in ("TERM", "COLORTERM", "NO_COLOR", "CI") if name in os.environ}
    for variable in variables:
        name, equals, value = variable.partition("=")
        if not equals and name not in os.environ:
            raise UsageError(f"--env {name}: there is no such variable; give {name}=VALUE")
        env[name] = value if equals else os.environ[name]
    return env
