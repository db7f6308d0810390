import sys
from pathlib import Path
lazy from contextlib import nullcontext

import click

from tuilab.cli import options
lazy from tuilab.files import can_write_in
lazy from tuilab.places import BUILT_IN
lazy from tuilab.report.publish import changes_for
lazy from tuilab.report.site.folder import changes_in
lazy from tuilab.report.site.pages import Site
lazy from tuilab.results.generated import finish_changes
lazy from tuilab.results.store import Store
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.seeing.finding import replays_at_hand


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

    Outside a lab, --html shows the built-in facts.

    \b
    Examples:
      tuilab render --check
      tuilab render --html site
    """
    catalog = Catalog()
    store = Store(BUILT_IN if html and not catalog.root else catalog.lab_root())
    # A lab that is only read may be read-only.
    writes_here = catalog.root and not check and (not html or can_write_in(store.root / ".tuilab"))
    with store.locked() if writes_here else nullcontext():
        book = store.book(catalog.current)
        if html:
            if not check:
                finish_changes(html)
            shown = [entry.as_shown() for entry in book]
            site = Site(shown, catalog, replays_at_hand(catalog, shown))
            changes = changes_in(html, site.files(), force or check)
        else:
            changes = changes_for(store, book, catalog)
        if not check:
            changes.apply(html or store.root, force)
    if html and not check:
        click.echo(f"{options.short_path(html / 'index.html')}: {len(changes.paths)} files changed")
        return
    for path in changes.paths:
        done = "updated" if path.exists() else "removed"
        click.echo(f"{'out of date' if check else done}: {options.short_path(path)}")
    if not changes.paths:
        click.echo(f"{len(book)} facts are up to date")
    sys.exit(1 if check and changes.paths else 0)
