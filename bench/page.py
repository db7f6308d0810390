"""Puts a benchmark's tables in their place in docs/performance.md."""

import os
import platform
from pathlib import Path

import click

from tuilab.terminal.enclosure import chosen_level, tmux_version

PAGE = Path(__file__).parents[1] / "docs/performance.md"
write_option = click.option("--write", is_flag=True, help="Also put the tables in docs/performance.md.")


def conditions() -> str:
    """Ask before the work begins, since the work raises the load."""
    return (
        f"Measured on {platform.system()} {platform.machine()} with {os.cpu_count()} cores and a load of "
        f"{os.getloadavg()[0]:.1f} at the start, with Python {platform.python_version()} and tmux "
        f"{tmux_version()}, at the `{chosen_level()}` level."
    )


def publish(name: str, tables: str, write: bool) -> None:
    click.echo(tables)
    if write:
        begin, end = f"<!-- {name} -->\n", f"\n<!-- /{name} -->"
        before, _, rest = PAGE.read_text("utf-8").partition(begin)
        PAGE.write_text(before + begin + tables + rest[rest.index(end) :], "utf-8")
