"""The per-user cache of agent releases: bounded, and safe under parallel runs and cut downloads."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from tuilab.errors import TuilabError, UsageError
from tuilab.files import is_current, write_files
from tuilab.install.program import Program
from tuilab.install.source import Source
from tuilab.install.survey import Survey
from tuilab.places import cache_folder
from tuilab.sandbox.inside.removal import remove

DEFAULT_LIMIT_GB = 10.0
UNPACKED = ".unpacked"
_SIZE_FILE = "size"
_SEAL_FILE = "seal"

_Find = Callable[[Path], Program]
_Unpack = Callable[[Program, Path], None] | None


def cache_limit() -> int:
    setting = os.environ.get("TUILAB_CACHE_GB") or DEFAULT_LIMIT_GB
    try:
        return int(float(setting) * 1e9)
    except ValueError, OverflowError:
        raise UsageError(f"TUILAB_CACHE_GB must be a number of gigabytes, not {setting!r}") from None


@dataclass(frozen=True)
class CachedRelease:
    agent: str
    release: str

    @property
    def folder(self) -> Path:
        return cache_folder() / "releases" / self.agent / self.release

    @property
    def is_installed(self) -> bool:
        return (self.folder / _SIZE_FILE).is_file()

    @property
    def size(self) -> int:
        return int((self.folder / _SIZE_FILE).read_text())

    @contextmanager
    def use(self, source: Source, find_program: _Find, unpack: _Unpack = None) -> Iterator[Program]:
        """Install it if need be, and keep it from eviction meanwhile."""
        root = self.folder / source.root
        survey = None
        try:
            with self._use_lock(fcntl.LOCK_SH):
                if not (survey := self._survey_if_intact(source, unpack)):
                    survey = self._install(source, find_program, unpack)
                    evict_down_to(cache_limit())
                (self.folder / _SIZE_FILE).touch()
                survey.protect()
                program, made = find_program(root), root / UNPACKED
                yield replace(program, folders=(*program.folders, made), unpacked=made) if unpack else program
        finally:
            # The last user does this, so that the owner can delete the cache as they would any folder.
            with suppress(BlockingIOError), self._use_lock(fcntl.LOCK_EX | fcntl.LOCK_NB):
                if survey:
                    survey.make_removable()

    def remove_unless_in_use(self) -> bool:
        try:
            with self._use_lock(fcntl.LOCK_EX | fcntl.LOCK_NB):
                # The size file goes first, so that a half-removed release does not count as installed.
                (self.folder / _SIZE_FILE).unlink(missing_ok=True)
                remove(str(self.folder))
        except BlockingIOError:
            return False
        return True

    def _survey_if_intact(self, source: Source, unpack: _Unpack) -> Survey | None:
        """Write protection is only a matter of file modes, which a program can change."""
        root = self.folder / source.root
        with suppress(OSError, TuilabError):
            if self.is_installed and source.is_whole(root) and (not unpack or (root / UNPACKED).is_dir()):
                survey = Survey(self.folder, source.root)
                return survey if is_current(self.folder / _SEAL_FILE, survey.seal) else None
        return None

    def _install(self, source: Source, find_program: _Find, unpack: _Unpack) -> Survey:
        with FileLock(self._lock_path("install")):
            if survey := self._survey_if_intact(source, unpack):
                return survey
            remove(str(self.folder))
            self.folder.mkdir(parents=True)
            try:
                source.install(self.release, self.folder)
                # What cannot be started is not kept.
                program = find_program(self.folder / source.root)
                if unpack:
                    unpack(program, self.folder / source.root / UNPACKED)
            except TuilabError as problem:
                remove(str(self.folder))
                raise TuilabError(f"cannot install {source.package}@{self.release}: {problem}") from None
            survey = Survey(self.folder, source.root)
            size = str(survey.size).encode()
            write_files({self.folder / _SEAL_FILE: survey.seal, self.folder / _SIZE_FILE: size})
            return survey

    def _lock_path(self, purpose: str) -> Path:
        path = cache_folder() / "locks" / f"{self.agent}-{self.release}.{purpose}"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    @contextmanager
    def _use_lock(self, how: int) -> Iterator[None]:
        # Plain flock: many cases share a release, and filelock's own lock is exclusive.
        with self._lock_path("use").open("a") as lock:
            fcntl.flock(lock, how)
            yield


def _all_folders() -> list[CachedRelease]:
    return [CachedRelease(path.parent.name, path.name) for path in cache_folder().glob("releases/*/*/")]


def cached_releases() -> list[CachedRelease]:
    return [release for release in _all_folders() if release.is_installed]


def evict_down_to(limit: float) -> dict[CachedRelease, int]:
    """Remove cut downloads, then the least recently used releases. Gives the size of each that went."""
    with FileLock(cache_folder() / "locks" / "evict"):
        for release in _all_folders():
            if not release.is_installed:
                release.remove_unless_in_use()
        by_age = sorted(cached_releases(), key=lambda one: (one.folder / _SIZE_FILE).stat().st_mtime)
        sizes = {release: release.size for release in by_age}
        removed: dict[CachedRelease, int] = {}
        for release, size in sizes.items():
            if sum(sizes.values()) - sum(removed.values()) > limit and release.remove_unless_in_use():
                removed[release] = size
        return removed
