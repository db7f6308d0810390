import sys
from pathlib import Path

import click

from tuilab.cli import options
lazy from tuilab.report import console
lazy from tuilab.report.markdown import printable
lazy from tuilab.report.publish import changes_for
lazy from tuilab.results.accept import accept
lazy from tuilab.results.result import ExitStatus, exit_status
lazy from tuilab.results.store import Store
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.runner.run_folder import last_run, open_run


@click.command("accept")
@click.argument("runs", nargs=-1, type=click.Path(path_type=Path), metavar="[RUN]...")
@click.option(
    "--differs", default="", metavar="REASON", help="Accept the failures, as known faults with this reason."
)
@click.option("--partial", is_flag=True, help="Accept the rest when some results are refused.")
@options.force
def command(runs: tuple[Path, ...], differs: str, partial: bool, force: bool) -> None:
    """Put a run into the book: update facts/ and screens/.

    RUN is the folder of a run, by default the last one. Errors and flaky results are never accepted.

    \b
    Example:
      tuilab accept --differs "0.178.0 dropped the task dialog"
    """
    catalog = Catalog()
    lab = Store(catalog.lab_root())
    stores = [open_run(folder) for folder in runs or [last_run(lab.root)]]
    for store in stores:
        if not store.is_finished:
            click.echo(
                f"{options.short_path(store.root)} did not run to its end, and has only some of its results"
            )
    with lab.locked():
        for store in stores:
            for number in store.numbers():
                catalog.check_claim_to_number(store.text(number))
        acceptance = accept(lab, catalog.current, stores, differs.strip(), force)
        for result in acceptance.refused:
            click.echo(f"refused: {console.headline(result)}", err=True)
        for result in acceptance.foreign:
            click.echo(printable(f"refused: {result} ran other code than this lab's; run it again"), err=True)
        if (acceptance.refused or acceptance.foreign) and not partial:
            can_differ = any(result.outcome == "fails" for result in acceptance.refused)
            advice = "If the agent really differs, say why with --differs REASON. " * can_differ
            click.echo(f"Nothing was accepted. {advice}--partial accepts the rest.", err=True)
            sys.exit(exit_status(acceptance.refused) if acceptance.refused else ExitStatus.USAGE)
        changes = changes_for(lab, acceptance.book, catalog, lab.files_with(acceptance.new))
        changes.apply(lab.root, force)
    for result in acceptance.kept:
        click.echo(printable(f"kept: {result} is unsupported now, but was measured; --force replaces it"))
    click.echo(
        f"{', '.join(options.short_path(store.root) for store in stores)}: "
        f"{len(acceptance.new)} accepted, {len(acceptance.equal)} equal to the book; "
        f"{len(changes.paths)} files changed"
    )
