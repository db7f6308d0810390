"""The thing under test: an agent at one published release, or a user's own build of it."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tuilab.agents.adapter import Adapter
from tuilab.agents.registry import adapter_for, split_agent
from tuilab.errors import ExpectationFailed, TuilabError, UsageError
from tuilab.install.cache import CachedRelease
from tuilab.install.program import Program
from tuilab.install.releases import cached_of, one_release, release_order
from tuilab.install.source import LOCAL
from tuilab.places import BUILT_IN, find_lab
from tuilab.sandbox.sandbox import Sandbox
lazy from tuilab.results.store import Store


class NotInstalled(TuilabError):
    """An agent that is in no registry is not on PATH either."""


@dataclass(frozen=True)
class Build:
    adapter: Adapter
    release: str
    digest: str = ""
    own: Program | None = None
    """A user's own build, whose file has that digest."""

    def __str__(self) -> str:
        return f"{self.adapter.name} {self.release}"

    @property
    def source(self) -> str:
        """As results name it."""
        return self.adapter.source.name if self.adapter.source and not self.own else LOCAL + self.digest

    @property
    def needs_install(self) -> bool:
        return self.own is None and not CachedRelease(self.adapter.name, self.release).is_installed

    @contextmanager
    def program(self) -> Iterator[Program]:
        if self.own:
            yield self.own
            return
        if not (source := self.adapter.source):
            raise UsageError(f"{self.adapter.name} is in no registry; give a build with --bin")
        cached = CachedRelease(self.adapter.name, self.release)
        unpack = self.adapter.unpack if self.adapter.profile.unpack else None
        with cached.use(source, self.adapter.installed_program, unpack) as program:
            yield program


def own_build(adapter: Adapter, path: Path) -> Build:
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise UsageError(f"{path} is not an executable file")
    program = adapter.own_program(path.resolve())
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    try:
        return Build(adapter, adapter.release_of(program), digest[:12], program)
    except ExpectationFailed as failure:
        raise TuilabError(f"{path} did not tell its release: {failure}") from None


def build_on_path(adapter: Adapter) -> Build:
    if path := shutil.which(adapter.executable):
        return own_build(adapter, Path(path))
    raise NotInstalled(f"{adapter.title} is not installed: put `{adapter.executable}` on PATH, or give --bin")


def default_build(adapter: Adapter, lab_root: Path | None) -> Build:
    """The newest release that has accepted results, in the user's lab or the packaged one."""
    if not adapter.package:
        return build_on_path(adapter)
    accepted = [
        one for root in {lab_root or BUILT_IN, BUILT_IN} for one in Store(root).releases(adapter.name)
    ]
    return Build(adapter, max(accepted, key=release_order) if accepted else one_release(adapter, "latest"))


def split_build(argument: str, binary: Path | None) -> tuple[str, str, str]:
    """As `split_agent`, for an argument that may come with `--bin`."""
    name, at, releases = split_agent(argument)
    if at and binary:
        raise UsageError(f"--bin is a build of its own, so {name} takes no @{releases}")
    return name, at, releases


def named_build(argument: str, binary: Path | None = None, *, needs_rules: bool = True) -> Build:
    """For `NAME` or `NAME@RELEASE`, among the agents of the lab around the working directory."""
    (name, at, release), lab_root = split_build(argument, binary), find_lab(Path.cwd())
    adapter = adapter_for(name, lab_root, needs_rules=needs_rules)
    if binary:
        return own_build(adapter, binary)
    return Build(adapter, one_release(adapter, release)) if at else default_build(adapter, lab_root)


def check_machine(name: str, lab_root: Path | None) -> str:
    """Say what this machine holds for an agent, or raise about what would stop it or change its results."""
    adapter, notes = adapter_for(name, lab_root), []
    if present := list(filter(os.path.exists, adapter.profile.machine_settings)):
        with Sandbox(isolated=True) as sandbox:
            if files := adapter.hide_machine_settings(sandbox):
                raise TuilabError(
                    f"it reads {', '.join(files)}, which cannot be hidden and may change its results"
                )
        notes.append(f"nothing in {', '.join(present)} reaches it")
    if adapter.source and not adapter.profile.binary:
        roots = [one.folder / adapter.source.root for one in cached_of(adapter)]
        notes.append(adapter.source.check_runtime(roots[-1] if roots else None))
    return "; ".join(notes)
