"""Finds an agent by its name."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from tuilab.errors import UsageError
from tuilab.files import read_toml
from tuilab.states.rules import RuleFile, Rules

if TYPE_CHECKING:
    from tuilab.agents.adapter import Adapter

_FOLDER = Path(__file__).parent


def built_in_agents() -> list[str]:
    return sorted(rules.parent.name for rules in _FOLDER.glob("*/screen.toml"))


def _built_in(name: str) -> str:
    if name.lower() not in built_in_agents():
        raise UsageError(f"unknown agent {name!r}; the agents are {', '.join(built_in_agents())}")
    return name.lower()


@cache
def rules_for(name: str) -> Rules:
    path = _FOLDER / _built_in(name) / "screen.toml"
    return Rules(read_toml(path, RuleFile), path)


def adapter_for(name: str, lab_root: Path | None = None) -> "Adapter":
    adapter: Adapter = import_module(f"tuilab.agents.{_built_in(name)}.adapter").ADAPTER
    return adapter
