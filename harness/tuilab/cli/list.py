lazy import json

import click

from tuilab.cli import options
lazy from tuilab.report.markdown import printable
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.runner.listing import all_facts, listed


@click.command("list")
@click.argument("facts", nargs=-1, metavar="[FACT]...")
@options.as_json
def command(facts: tuple[str, ...], as_json: bool) -> None:
    """List the facts, or the cases of some.

    \b
    Example:
      tuilab list 037
    """
    if facts:
        rows = listed({scenario.path: scenario for scenario, _ in Catalog().select(facts)}.values())
    else:
        rows = all_facts()
    if as_json:
        click.echo(json.dumps({"facts": rows}))
        return
    for row in rows:
        click.echo(printable(f"{row['fact']}  {row['agent'] or 'any':<9} {row['title']}"))
        for case in row["cases"] if facts else ():
            click.echo(printable(f"     {row['fact']}::{case}"))
