"""The command line. Each command is a module here, which imports its machinery only when it runs."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from tuilab import job_log
from tuilab.errors import TuilabError, UsageError
lazy from tuilab.report.markdown import printable

# The summaries stand here, so that the list of them imports no command.
_COMMANDS = {
    "run": "Run facts on the real agents.",
    "audit": "Check that each case would notice if the behaviour went away.",
    "accept": "Put a run into the book: update facts/ and screens/.",
    "render": "Write the documents from the accepted results.",
    "diff": "Show what differs between two releases, runs or explorations.",
    "bisect": "Find the release in which a fact changed.",
    "explore": "Press every key in every state and dialog.",
    "show": "Replay what happened in a case.",
    "open": "Use the real agent yourself, on the scripted model.",
    "record": "Write what you do as a scenario or a test.",
    "with": "Run a command that finds the real agent on its PATH.",
    "drive": "Put your own driver through the situations that break drivers.",
    "watch": "Follow the agents in your own tmux.",
    "classify": "Tell an agent's state from its screen.",
    "score": "Test your own state detector on labelled screens.",
    "frames": "Judge the screen rules on every frame of scripted sessions.",
    "list": "List the facts, or the cases of some.",
    "init": "Make a lab: one scenario, and workflows for GitHub Actions.",
    "doctor": "Check that this machine can run facts.",
    "clean": "Remove unused releases, and what killed runs left.",
}


class _Signalled(KeyboardInterrupt):
    """Carries the exit status. As an interrupt, it passes the handlers that catch a scenario's errors."""


def _end_on_signal(number: int, _: object) -> None:
    # Python drops an exception that is raised in a finalizer or a fork hook, and the run would go on.
    # To exit with no clean-up is safe: each case's launcher does that, as after SIGKILL.
    signal.signal(signal.SIGALRM, lambda *_: os._exit(128 + number))
    signal.alarm(1)
    raise _Signalled(128 + number)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # In this module `list` becomes the command of that name, once that is imported.
        return [*_COMMANDS]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([*_COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = None
        if cmd_name in _COMMANDS:
            command = import_module(f"tuilab.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # One that the caller ignores, as `nohup` does, stays ignored.
            if signal.getsignal(ending) != signal.SIG_IGN:
                signal.signal(ending, _end_on_signal)
        try:
            return super().invoke(ctx)
        except _Signalled as signalled:
            click.echo("tuilab: interrupted", err=True)
            sys.exit(signalled.args[0])
        except BrokenPipeError:
            raise
        except (TuilabError, OSError) as problem:
            click.echo(f"tuilab: {printable(str(problem))}", err=True)
            sys.exit(2 if isinstance(problem, UsageError) else 3)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="tuilab")
def main() -> None:
    """Measure what coding agents' terminal UIs really do.

    \b
    Example:
      tuilab run 037
    """
    # A large book is millions of objects with no cycles, which the collector would walk again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # A stream that the caller closed would lend its number to the next file that is opened.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    sys.stdout, sys.stderr = (stream or io.TextIOWrapper(io.BytesIO()) for stream in (sys.stdout, sys.stderr))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Screens hold characters that the locale may lack.
            stream.reconfigure(errors="backslashreplace")
    if job_log.is_read_by_a_runner():
        sys.stdout, sys.stderr = job_log.defusing(sys.stdout), job_log.defusing(sys.stderr)
    warnings.formatwarning = lambda message, *_, **__: f"tuilab: warning: {message}\n"
