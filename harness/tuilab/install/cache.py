"""The per-user cache of agent releases: bounded, and safe under parallel runs and cut downloads."""

import fcntl
import hashlib
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from tuilab.errors import TuilabError, UsageError
from tuilab.files import is_current, write_files
from tuilab.install.program import Program
from tuilab.install.source import Source
from tuilab.places import cache_folder
from tuilab.sandbox.inside.removal import remove

DEFAULT_LIMIT_GB = 10.0
UNPACKED = ".unpacked"
_SIZE_FILE = "size"
_SEAL_FILE = "seal"
_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH

_Find = Callable[[Path], Program]
_Unpack = Callable[[Program, Path], None] | None


def cache_limit() -> int:
    setting = os.environ.get("TUILAB_CACHE_GB") or DEFAULT_LIMIT_GB
    try:
        return int(float(setting) * 1e9)
    except (ValueError, OverflowError):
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
        try:
            with self._use_lock(fcntl.LOCK_SH):
                if not self._is_intact(source, unpack):
                    self._install(source, find_program, unpack)
                    evict_down_to(cache_limit())
                (self.folder / _SIZE_FILE).touch()
                _protect(root)
                program, made = find_program(root), root / UNPACKED
                yield replace(program, folders=(*program.folders, made), unpacked=made) if unpack else program
        finally:
            # The last user does this, so that the owner can delete the cache as they would any folder.
            with suppress(BlockingIOError), self._use_lock(fcntl.LOCK_EX | fcntl.LOCK_NB):
                _make_removable(root)

    def remove_unless_in_use(self) -> bool:
        try:
            with self._use_lock(fcntl.LOCK_EX | fcntl.LOCK_NB):
                # The size file goes first, so that a half-removed release does not count as installed.
                (self.folder / _SIZE_FILE).unlink(missing_ok=True)
                remove(str(self.folder))
        except BlockingIOError:
            return False
        return True

    def _is_intact(self, source: Source, unpack: _Unpack) -> bool:
        """Write protection is only a matter of file modes, which a program can change."""
        root = self.folder / source.root
        try:
            is_there = (
                self.is_installed and source.is_whole(root) and (not unpack or (root / UNPACKED).is_dir())
            )
            return is_there and is_current(self.folder / _SEAL_FILE, self._survey(source)[1])
        except (FileNotFoundError, TuilabError):
            return False

    def _survey(self, source: Source) -> tuple[int, bytes]:
        """The size of the release, and a digest of its files' names, sizes and times."""
        digest, size, root = hashlib.sha256(), 0, str(self.folder)
        for folder, _, names in sorted(os.walk(f"{root}/{source.root}")):
            for name in sorted(names):
                status = os.lstat(f"{folder}/{name}")
                size += status.st_size
                # Whole seconds and no absolute path, so that a cache restored by CI stays valid.
                place = folder.removeprefix(root)
                digest.update(ascii((place, name, status.st_size, int(status.st_mtime))).encode())
        return size, digest.hexdigest().encode()

    def _install(self, source: Source, find_program: _Find, unpack: _Unpack) -> None:
        with FileLock(self._lock_path("install")):
            if self._is_intact(source, unpack):
                return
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
            size, seal = self._survey(source)
            write_files({self.folder / _SEAL_FILE: seal, self.folder / _SIZE_FILE: str(size).encode()})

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


def _protect(root: Path) -> None:
    """Keep an agent that updates itself out of its release, where no read-only mount does."""
    for folder, _, names in os.walk(root):
        for path in (folder, *(f"{folder}/{name}" for name in names)):
            mode = os.lstat(path).st_mode
            if mode & _WRITE and not stat.S_ISLNK(mode):
                Path(path).chmod(stat.S_IMODE(mode) & ~_WRITE)


def _make_removable(root: Path) -> None:
    """`rm -rf` asks only that the folders be writable."""
    for folder in (Path(name) for name, _, _ in os.walk(root)):
        folder.chmod(stat.S_IMODE(folder.stat().st_mode) | stat.S_IWUSR)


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
