import shlex
import tempfile
from pathlib import Path

import click

from bench import page
from bench.commands import memory, overhead, pages, scaling
from tuilab.report.markdown import table

COSTS = overhead.GROUPS | memory.GROUPS
GROWTHS = scaling.GROUPS | pages.GROUPS


@click.command()
@click.option("--work", multiple=True, type=click.Choice([*COSTS, "run", *GROWTHS]), help="Only this.")
@click.option(
    "--run", default="codex --agent codex@0.164.0", help="The arguments of `tuilab run` in that work."
)
@page.write_option
def main(work: tuple[str, ...], run: str, write: bool) -> None:
    """Time the commands and library calls, on usual and on large inputs."""

    def rows(groups):
        for name, group in groups.items():
            if name in work or not work:
                click.echo(name, err=True)
                with tempfile.TemporaryDirectory() as scratch:
                    (Path(scratch) / "tuilab.toml").touch()
                    yield from group(Path(scratch))

    conditions = page.conditions()
    groups = COSTS | {"run": lambda scratch: overhead.run_against_limit(scratch, shlex.split(run))}
    costs = table(["What", "Measured"], list(map(list, rows(groups))))
    growth = [
        [name, sizes, f"{usual:.3g}", f"{large:.3g}", f"{ratio}x", f"{large / usual:.1f}x"]
        for name, sizes, ratio, usual, large in rows(GROWTHS)
    ]
    headings = ["Work", "Usual input; large", "Usual, s", "Large, s", "Work grows", "Time grows"]
    page.publish("commands", f"{conditions}\n\n{costs}\n\n{table(headings, growth)}", write)


main()
