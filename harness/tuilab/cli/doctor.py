import sys
from collections.abc import Callable
lazy import platform
lazy from functools import partial

import click

lazy from tuilab.agents.build import check_machine
lazy from tuilab.agents.registry import built_in_agents, lab_profiles
lazy from tuilab.errors import ExpectationFailed, TuilabError
lazy from tuilab.install.cache import cache_limit, cached_releases
lazy from tuilab.install.releases import TOOLS
lazy from tuilab.places import cache_folder
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.terminal.enclosure import Enclosure, chosen_level, tmux_version
lazy from tuilab.terminal.terminal import Terminal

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

    def passes(name: str, check: Callable[[], str], needed: bool = True) -> bool:
        try:
            if said := check():
                click.echo(f"ok       {name:<12} {said}")
        except (TuilabError, ExpectationFailed) as problem:
            click.echo(f"{'PROBLEM' if needed else 'warning':<8} {name:<12} {problem}")
            return not needed
        return True

    checks: dict[str, Callable[[], str]] = {
        "python": platform.python_version,
        "tmux": tmux_version,
        **TOOLS,
        "containment": containment,
        "cache": cache,
        "lab": lambda: str(Catalog().root or "none here; the built-in facts run anywhere"),
    }
    passed = {name: passes(name, check) for name, check in checks.items()}
    if passed["lab"]:
        catalog = Catalog()
        # What an agent lacks is a problem only where the lab uses that agent.
        used = {*lab_profiles(catalog.root), *map(str.lower, catalog.settings.agents)}
        for name in sorted({*built_in_agents(), *used}):
            passed[name] = passes(name, partial(check_machine, name, catalog.root), name in used)
    sys.exit(0 if all(passed.values()) else 3)
