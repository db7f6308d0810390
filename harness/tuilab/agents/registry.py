"""Finds an agent by its name, or by the path of its profile."""

import re
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module, util
from pathlib import Path

from tuilab.errors import UsageError
from tuilab.files import read_toml
from tuilab.places import find_lab
from tuilab.states.rules import RuleFile, Rules

# The classifier starts here too, and must not pay for importing the terminal and the model.
lazy from tuilab.agents.adapter import Adapter
lazy from tuilab.agents.profile import read_profile, read_rules, require_rules

DEFAULT_AGENT = "codex"
"""For a lab that names none."""

_FOLDER = Path(__file__).parent
_RESERVED = ("claude", "codex", "corbits", "gemini", "opencode")
"""A user's profile may bear any other name, since it can be older than the built-in agent of that name."""


def split_agent(argument: str) -> tuple[str, str, str]:
    """`NAME@RELEASES` as `partition("@")` gives it, but the path of a profile may have an @ in it."""
    name, at, releases = argument.rpartition("@")
    return (name, at, releases) if at and not releases.lower().endswith(".toml") else (argument, "", "")


@cache
def built_in_agents() -> tuple[str, ...]:
    return tuple(sorted(profile.parent.name for profile in _FOLDER.glob("*/agent.toml")))


def lab_profiles(lab_root: Path | None) -> dict[str, Path]:
    folders = {path.parent.name: path for path in lab_root.glob("agents/*/agent.toml")} if lab_root else {}
    files = {path.stem: path for path in lab_root.glob("agents/*.toml")} if lab_root else {}
    return {name.lower(): path for name, path in (folders | files).items() if name.lower() not in _RESERVED}


def all_profiles(lab_root: Path | None) -> dict[str, Path]:
    return {name: _FOLDER / name / "agent.toml" for name in built_in_agents()} | lab_profiles(lab_root)


def profile_of(name: str, lab_root: Path | None) -> Path:
    if name.lower().endswith(".toml"):
        if not (path := Path(name).expanduser()).is_file():
            raise UsageError(f"there is no profile {name}")
        return path
    profiles = all_profiles(lab_root)
    if name.lower() not in profiles:
        known = ", ".join(sorted(profiles))
        raise UsageError(f"unknown agent {name!r}; the agents are {known}, or the path of a .toml profile")
    return profiles[name.lower()]


def rules_for(name: str) -> Rules:
    """Read once, since a detector asks thousands of times a second."""
    folder = None
    # A long-lived caller may have lost its working directory.
    with suppress(FileNotFoundError):
        folder = None if name.lower() in _RESERVED else Path.cwd()
    return _rules_from(folder, name)


@cache
def _rules_from(folder: Path | None, name: str) -> Rules:
    path = profile_of(name, folder and find_lab(folder))
    if path.parent.parent == _FOLDER:
        return Rules(read_toml(path.with_name("screen.toml"), RuleFile), path.with_name("screen.toml"))
    return read_rules(path, read_profile(path))


def adapter_for(name: str, lab_root: Path | None = None, *, needs_rules: bool = True) -> Adapter:
    profile = read_profile(path := profile_of(name, lab_root))
    if needs_rules:
        require_rules(path, profile)
    if missing := [key for key in ("command", "protocol") if not getattr(profile, key)]:
        raise UsageError(f"{path}: this key is needed to run the agent - at `{missing[0]}`")
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", profile.name):
        advice = "use a letter, then letters, digits, - and _"
        raise UsageError(f"{path}: {profile.name!r} cannot name an agent; {advice} - at `name`")
    if profile.name in _RESERVED and path.parent.parent != _FOLDER:
        advice = "give the profile a name of its own"
        raise UsageError(f"{path}: {profile.name!r} is a built-in agent; {advice} - at `name`")
    kind = _subclass_in(path, profile.adapter, Adapter) if profile.adapter else Adapter
    return kind(path, profile)


def _subclass_in(profile: Path, file_name: str, base: type[Adapter]) -> type[Adapter]:
    file = profile.parent / file_name
    try:
        if file.parent.parent == _FOLDER:
            module = import_module(f"tuilab.agents.{file.parent.name}.{file.stem}")
        elif (spec := util.spec_from_file_location(f"tuilab_adapter:{file.resolve()}", file)) and spec.loader:
            module = sys.modules[spec.name] = util.module_from_spec(spec)
            spec.loader.exec_module(module)
        else:
            raise ValueError("not a Python file")
    except Exception as problem:
        raise UsageError(f"{profile}: cannot load {file_name}: {problem!r} - at `adapter`") from problem
    own = [
        one for one in vars(module).values() if isinstance(one, type) and one.__module__ == module.__name__
    ]
    if len(found := [one for one in own if issubclass(one, base)]) != 1:
        raise UsageError(f"{profile}: {file_name} must define one subclass of Adapter - at `adapter`")
    return found[0]
