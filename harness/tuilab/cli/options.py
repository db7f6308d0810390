"""Options and small habits that several commands share."""

import os
from pathlib import Path

import click

from tuilab.terminal.kinds import DEFAULT_TERMINAL, TERMINALS

agents = click.option(
    "--agent",
    "agents",
    multiple=True,
    metavar="NAME[@RELEASE]",
    help="RELEASE: 1.2.3, latest, last:5, 1.2.0..1.4.0, or a list with commas.",
)
as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object, and progress on stderr."
)
binary = click.option("--bin", "binary", type=click.Path(path_type=Path), help="Your own build of the agent.")
jobs = click.option(
    "--jobs", type=click.IntRange(1, 256), help="Cases at once. By default, what cores and memory carry."
)
out = click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Where results and documents go."
)
_TERMINAL = click.Choice(TERMINALS, case_sensitive=False)
terminal = click.option(
    "--terminal", type=_TERMINAL, default=DEFAULT_TERMINAL, help="The terminal to run in."
)
terminals = click.option(
    "--terminal", "terminals", type=_TERMINAL, multiple=True, help="The terminal to run in. May be repeated."
)
force = click.option("--force", is_flag=True, help="Overwrite generated files that were edited by hand.")


def short_path(path: Path) -> str:
    return os.path.relpath(path) if path.resolve().is_relative_to(Path.cwd()) else str(path)
