import click

from tuilab.cli import options


@click.command("list")
@click.argument("facts", nargs=-1, metavar="[FACT]...")
@options.as_json
def command(facts: tuple[str, ...], as_json: bool) -> None:
    """List the facts, or the cases of some.

    \b
    Example:
      tuilab list 037
    """
    import json

    from tuilab.report.markdown import printable
    from tuilab.runs.catalog import Catalog

    catalog = Catalog()
    scenarios = {one.path: one for one, _ in catalog.select(facts)} if facts else catalog.everything
    listed = [scenario.fact for scenario in scenarios.values()]
    if as_json:
        rows = [
            {"fact": f.number, "title": f.title, "agent": f.agent, "cases": [c.id for c in f.cases]}
            for f in listed
        ]
        click.echo(json.dumps({"facts": rows}))
        return
    for fact in listed:
        click.echo(printable(f"{fact.number}  {fact.agent or 'any':<9} {fact.title}"))
        for case in fact.cases if facts else ():
            click.echo(printable(f"     {fact.number}::{case.id}"))
