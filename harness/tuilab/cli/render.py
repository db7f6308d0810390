import sys
from pathlib import Path

import click

from tuilab.cli import options


@click.command("render")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file is out of date.")
@click.option(
    "--html",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a static site there instead.",
)
@options.force
def command(check: bool, html: Path | None, force: bool) -> None:
    """Write the documents from the accepted results. It needs no agent.

    \b
    Example:
      tuilab render --check
    """
    from tuilab.report.publish import changes_for
    from tuilab.runs.catalog import Catalog
    from tuilab.runs.store import Entry, Store

    catalog = Catalog()
    lab = Store(catalog.lab_root())
    with lab.lock():
        book = [Entry(catalog.current(lab.text(number)), lab.results(number)) for number in lab.numbers()]
        changes = changes_for(lab, book, catalog)
        if not check:
            changes.apply(force)
    for path in changes.paths:
        click.echo(f"{'out of date' if check else 'updated'}: {options.short_path(path)}")
    if not changes.paths:
        click.echo(f"{len(book)} facts are up to date")
    sys.exit(1 if check and changes.paths else 0)
