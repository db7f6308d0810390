import click

lazy from tuilab.install.cache import cached_releases, evict_down_to
lazy from tuilab.terminal.enclosure import sweep_abandoned


@click.command("clean")
@click.option(
    "--keep",
    type=click.FloatRange(0),
    default=0,
    metavar="GB",
    help="Keep this much of the most recently used.",
)
def command(keep: float) -> None:
    """Remove cached releases that are not in use, and what killed runs left.

    \b
    Example:
      tuilab clean --keep 1
    """
    sweep_abandoned()
    removed = evict_down_to(keep * 1e9)
    for release, size in removed.items():
        click.echo(f"removed {release.agent} {release.release} ({size / 1e6:.0f} MB)")
    click.echo(f"{sum(removed.values()) / 1e6:.0f} MB freed; {len(cached_releases())} releases kept")
