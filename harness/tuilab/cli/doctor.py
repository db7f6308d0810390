import sys
from collections.abc import Callable

import click

_LEVELS = {
    "namespaces": "agents have no route out, and a private /tmp",
    "subreaper": "no namespaces here, so the network is only steered to a proxy that refuses",
    "portable": "the network is only steered to a proxy that refuses",
}


@click.command("doctor")
def command() -> None:
    """Check that this machine can run facts, and say how well they are contained.

    \b
    Example:
      tuilab doctor
    """
    import platform

    from tuilab.errors import ExpectationFailed, TuilabError
    from tuilab.install.cache import cache_limit, cached_releases
    from tuilab.install.npm import find_program
    from tuilab.places import cache_folder
    from tuilab.runner.catalog import Catalog
    from tuilab.terminal.enclosure import Enclosure, chosen_level, tmux_version
    from tuilab.terminal.terminal import Terminal

    def containment() -> str:
        with (
            Enclosure(isolated=True) as enclosure,
            Terminal(["echo", "contained"], enclosure=enclosure) as echo,
        ):
            echo.expect_text("contained")
        return f"{chosen_level()}: {_LEVELS[chosen_level()]}"

    def cache() -> str:
        releases = cached_releases()
        size = sum(release.size for release in releases)
        return f"{cache_folder()}: {len(releases)} releases, {size / 1e9:.1f} of {cache_limit() / 1e9:g} GB"

    checks: dict[str, Callable[[], str]] = {
        "python": platform.python_version,
        "tmux": tmux_version,
        "npm": lambda: find_program("npm"),
        "containment": containment,
        "cache": cache,
        "lab": lambda: str(Catalog().root or "none here; the built-in facts run anywhere"),
    }
    healthy = True
    for name, check in checks.items():
        try:
            click.echo(f"ok       {name:<12} {check()}")
        except (TuilabError, ExpectationFailed) as problem:
            healthy = False
            click.echo(f"PROBLEM  {name:<12} {problem}")
    sys.exit(0 if healthy else 3)
