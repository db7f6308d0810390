import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import get_args

import click
lazy from rich.live import Live

from tuilab.states.reading import State
lazy from tuilab.watching.pane_reading import PaneReading
lazy from tuilab.watching.table import as_line, as_table
lazy from tuilab.watching.watcher import Watcher


@click.command("watch")
@click.option("--socket", default="", metavar="NAME|PATH", help="The tmux server, as for -L or -S.")
@click.option("--target", "targets", multiple=True, metavar="PANE", help="Only this pane. Repeatable.")
@click.option("--agent", default="", metavar="NAME", help="Only this agent, also where no process shows it.")
@click.option(
    "--until",
    multiple=True,
    type=click.Choice(get_args(State), case_sensitive=False),
    help="End when every agent is in this state. Repeatable.",
)
@click.option("--uncertain", is_flag=True, help="Let --until take an idle that is not certain.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="End after this.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each change.")
def command(
    socket: str,
    targets: tuple[str, ...],
    agent: str,
    until: tuple[str, ...],
    uncertain: bool,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Follow the agents in your own tmux. It only reads.

    Exit status: 0, or 1 if the state of --until did not come.

    \b
    Example:
      tuilab watch --target work:1.0 --until idle --until dialog --timeout 600
    """
    watcher = Watcher(socket, targets, agent)
    with _display(watcher, as_json) as show:
        for news in watcher.news(timeout):
            show(news)
            if "idle" in until and not uncertain:
                for one in (one for one in news if one.state == "idle" and not one.certain):
                    click.echo(
                        f"tuilab: {one.pane} looks idle, but only --uncertain takes that for proof", err=True
                    )
            if not (watcher.readings or news):
                click.echo(
                    "tuilab: no agent runs there yet; behind ssh or a container, give --agent", err=True
                )
            elif until and (reached := watcher.has_reached(until, uncertain)) is not None:
                if reached:
                    return
                break
    if until:
        states = (
            ", ".join(f"{one.pane} is {one.with_certainty}" for one in watcher.readings) or "no agent is left"
        )
        click.echo(f"tuilab: {' or '.join(until)} did not come; {states}", err=True)
        sys.exit(1)


@contextmanager
def _display(watcher: Watcher, as_json: bool) -> Iterator[Callable[[Sequence[PaneReading]], None]]:
    def print_lines(news: Sequence[PaneReading]) -> None:
        for reading in news:
            click.echo(json.dumps(reading.as_json()) if as_json else as_line(reading))

    if as_json or not sys.stdout.isatty():
        yield print_lines
        return
    with Live(auto_refresh=False) as live:
        yield lambda _: live.update(as_table(watcher.readings), refresh=True)
