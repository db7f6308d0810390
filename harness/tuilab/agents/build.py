"""The thing under test: an agent at one release from npm, or a user's own build of it."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tuilab.agents.adapter import Adapter
from tuilab.errors import ExpectationFailed, TuilabError, UsageError
from tuilab.install.cache import CachedRelease
from tuilab.install.npm import NPM
from tuilab.install.program import Program


class NotInstalled(TuilabError):
    """An agent that is not on npm is not on PATH either."""


@dataclass(frozen=True)
class Build:
    adapter: Adapter
    release: str
    source: str = NPM
    own: Program | None = None

    def __str__(self) -> str:
        return f"{self.adapter.name} {self.release}"

    @property
    def needs_install(self) -> bool:
        return self.own is None and not CachedRelease(self.adapter.name, self.release).is_installed

    @contextmanager
    def program(self) -> Iterator[Program]:
        if self.own:
            yield self.own
            return
        with CachedRelease(self.adapter.name, self.release).use(self.adapter.package) as node_modules:
            yield self.adapter.installed_program(node_modules)


def own_build(adapter: Adapter, path: Path) -> Build:
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise UsageError(f"{path} is not an executable file")
    program = adapter.own_program(path.resolve())
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    try:
        return Build(adapter, adapter.release_of(program), f"bin-{digest[:12]}", program)
    except ExpectationFailed as failure:
        raise TuilabError(f"{path} did not tell its release: {failure}") from None


def build_on_path(adapter: Adapter) -> Build:
    if path := shutil.which(adapter.executable):
        return own_build(adapter, Path(path))
    raise NotInstalled(f"{adapter.title} is not installed: put `{adapter.executable}` on PATH, or give --bin")
