"""The per-user cache of agent releases: bounded, and safe under parallel runs and cut downloads."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from tuilab.errors import TuilabError, UsageError
from tuilab.files import is_current, write_files
from tuilab.install import npm
from tuilab.install.write_protection import make_removable, protect
from tuilab.places import cache_folder
from tuilab.sandbox.inside.removal import remove

DEFAULT_LIMIT_GB = 10.0
_SIZE_FILE = "size"
_SEAL_FILE = "seal"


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
    def use(self, package: str) -> Iterator[Path]:
        """Install it if need be, and keep it from eviction meanwhile. Gives its `node_modules`."""
        node_modules = self.folder / "node_modules"
        try:
            with self._use_lock(fcntl.LOCK_SH):
                if not self._is_intact(package):
                    self._install(package)
                    evict_down_to(cache_limit())
                (self.folder / _SIZE_FILE).touch()
                protect(node_modules)
                yield node_modules
        finally:
            # The last user does this, so that the owner can delete the cache as they would any folder.
            with suppress(BlockingIOError), self._use_lock(fcntl.LOCK_EX | fcntl.LOCK_NB):
                make_removable(node_modules)

    def remove_unless_in_use(self) -> bool:
        try:
            with self._use_lock(fcntl.LOCK_EX | fcntl.LOCK_NB):
                # The size file goes first, so that a half-removed release does not count as installed.
                (self.folder / _SIZE_FILE).unlink(missing_ok=True)
                remove(str(self.folder))
        except BlockingIOError:
            return False
        return True

    def _is_intact(self, package: str) -> bool:
        """Write protection is only a matter of file modes, which a program can change."""
        try:
            is_there = self.is_installed and (self.folder / "node_modules" / package).is_dir()
            return is_there and is_current(self.folder / _SEAL_FILE, self._survey()[1])
        except FileNotFoundError:
            return False

    def _survey(self) -> tuple[int, bytes]:
        """The size of the release, and a digest of its files' names, sizes and times."""
        digest, size, root = hashlib.sha256(), 0, str(self.folder)
        for folder, _, names in sorted(os.walk(f"{root}/node_modules")):
            for name in sorted(names):
                status = os.lstat(f"{folder}/{name}")
                size += status.st_size
                # Whole seconds and no absolute path, so that a cache restored by CI stays valid.
                place = folder.removeprefix(root)
                digest.update(ascii((place, name, status.st_size, int(status.st_mtime))).encode())
        return size, digest.hexdigest().encode()

    def _install(self, package: str) -> None:
        with FileLock(self._lock_path("install")):
            if self._is_intact(package):
                return
            remove(str(self.folder))
            self.folder.mkdir(parents=True)
            try:
                npm.install(package, self.release, self.folder)
            except TuilabError as problem:
                remove(str(self.folder))
                raise type(problem)(f"cannot install {package}@{self.release}: {problem}") from None
            size, seal = self._survey()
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
