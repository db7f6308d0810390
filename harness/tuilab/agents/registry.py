"""Finds an agent by its name, or by the path of its profile."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from tuilab.errors import UsageError
from tuilab.files import read_toml
from tuilab.places import find_lab
from tuilab.states.rules import RuleFile, Rules

if TYPE_CHECKING:
    from tuilab.agents.adapter import Adapter

_FOLDER = Path(__file__).parent


@cache
def built_in_agents() -> tuple[str, ...]:
    return tuple(sorted(rules.parent.name for rules in _FOLDER.glob("*/screen.toml")))


def _profile_of(name: str, lab_root: Path | None) -> Path | None:
    """None for a built-in agent."""
    if name.lower().endswith(".toml"):
        path = Path(name).expanduser()
        if not path.is_file():
            raise UsageError(f"there is no profile {name}")
        return path
    if name.lower() in built_in_agents():
        return None
    profiles = {path.stem.lower(): path for path in (lab_root.glob("agents/*.toml") if lab_root else ())}
    if name.lower() not in profiles:
        known = ", ".join(sorted({*built_in_agents(), *profiles}))
        raise UsageError(f"unknown agent {name!r}; the agents are {known}, or the path of a .toml profile")
    return profiles[name.lower()]


def rules_for(name: str) -> Rules:
    """Read once, since a detector asks thousands of times a second."""
    # Only a profile depends on the working directory, which a long-lived caller may have lost.
    return _rules_from(None if name.lower() in built_in_agents() else Path.cwd(), name)


@cache
def _rules_from(folder: Path | None, name: str) -> Rules:
    if folder and (path := _profile_of(name, find_lab(folder))):
        from tuilab.agents.profile import read_profile

        return Rules(read_profile(path), path)
    path = _FOLDER / name.lower() / "screen.toml"
    return Rules(read_toml(path, RuleFile), path)


def adapter_for(name: str, lab_root: Path | None = None) -> "Adapter":
    if path := _profile_of(name, lab_root):
        from tuilab.agents.profile_adapter import ProfileAdapter

        return ProfileAdapter(path, built_in_agents())
    adapter: Adapter = import_module(f"tuilab.agents.{name.lower()}.adapter").ADAPTER
    return adapter
