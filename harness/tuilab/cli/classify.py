import json
import sys
from collections.abc import Iterator

import click

from tuilab.agents.classify import LARGEST_CAPTURE, classify
from tuilab.agents.registry import rules_for
from tuilab.errors import UsageError, framed
from tuilab.states.reading import Reading
lazy from tuilab.report.markdown import printable
lazy from tuilab.watching.pane_reading import read_pane


@click.command("classify")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--agent", required=True, metavar="NAME", help="An agent's name, or the path of a profile.")
@click.option("--title", default="", help="The pane's title. Some agents show only there that they are busy.")
@click.option("--target", "targets", multiple=True, metavar="PANE", help="Read this pane of your own tmux.")
@click.option("--socket", default="", metavar="NAME|PATH", help="The tmux server of --target, as -L or -S.")
@click.option("--explain", is_flag=True, help="Show the rule and the rows that decided.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each screen.")
def command(
    files: tuple[str, ...],
    agent: str,
    title: str,
    targets: tuple[str, ...],
    socket: str,
    explain: bool,
    as_json: bool,
) -> None:
    """Tell an agent's state from its screen.

    FILE holds plain or coloured `tmux capture-pane -p` output. With none, or with -, standard input is read.
    Exit status: 0, or 2 if a screen could not be read.

    \b
    Example:
      tmux capture-pane -e -p -t work | tuilab classify --agent codex --explain
    """
    rules_for(agent)
    if socket and not targets:
        raise UsageError("--socket needs --target")
    if not (files or targets) and sys.stdin.isatty():
        raise UsageError("give a file, a --target, or a capture on standard input")
    sources = [(name, False) for name in files or (() if targets else ("-",))] + [(t, True) for t in targets]
    failed = False
    for name, is_pane in sources:
        try:
            reading = _read_pane(name, socket, agent, title) if is_pane else _read_file(name, agent, title)
        except UsageError as problem:
            click.echo(printable(f"tuilab: {problem}"), err=True)
            failed = True
            continue
        if as_json:
            click.echo(json.dumps({"file": name, **reading.as_json(explain=explain)}))
        else:
            click.echo(printable("\n".join(_lines(name, reading, explain))))
    sys.exit(2 if failed else 0)


def _read_file(name: str, agent: str, title: str) -> Reading:
    try:
        with click.open_file(name, "rb") as file:
            return classify(file.read(LARGEST_CAPTURE + 1), agent=agent, title=title)
    except OSError as problem:
        raise UsageError(f"{name}: {problem.strerror}") from None
    except UsageError as problem:
        raise UsageError(f"{name}: {problem}") from None


def _read_pane(target: str, socket: str, agent: str, title: str) -> Reading:
    return read_pane(target, socket, agent, title)


def _lines(name: str, reading: Reading, explain: bool) -> Iterator[str]:
    yield f"{name}: {reading.with_certainty}"
    yield from (f"  {detail}" for detail in reading.details)
    for option in reading.options:
        yield f"  {'>' if option.selected else ' '} {option.label}" + (
            f"  [{option.key}]" if option.key else ""
        )
    if reading.keys:
        yield f"  acts at once: {' '.join(reading.keys)}"
    if explain:
        yield f"  rule: {reading.rule or 'none matches'}"
        if reading.rows:
            yield framed("\n".join(reading.rows), "rows that decided")
