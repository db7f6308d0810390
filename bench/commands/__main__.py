import tempfile
from pathlib import Path

import click

from bench.commands import memory, overhead, scaling
from tuilab.report.markdown import table

TARGETS = overhead.GROUPS | memory.GROUPS


@click.command()
@click.option("--work", multiple=True, type=click.Choice([*TARGETS, *scaling.GROUPS]), help="Only this.")
def main(work: tuple[str, ...]) -> None:
    """Time the commands and library calls, on usual and on large inputs."""

    def rows(groups):
        for name, group in groups.items():
            if name in work or not work:
                click.echo(name, err=True)
                with tempfile.TemporaryDirectory() as scratch:
                    (Path(scratch) / "tuilab.toml").touch()
                    yield from group(Path(scratch))

    targets = [[name, measured, "yes" if met else "**no**"] for name, measured, met in rows(TARGETS)]
    click.echo(table(["Target", "Measured", "Met"], targets) + "\n")
    growth = [
        [name, sizes, f"{usual:.3g}", f"{large:.3g}", f"{ratio}x", f"{large / usual:.1f}x"]
        for name, sizes, ratio, usual, large in rows(scaling.GROUPS)
    ]
    click.echo(
        table(["Work", "Usual input; large", "Usual, s", "Large, s", "Work grows", "Time grows"], growth)
    )


main()
