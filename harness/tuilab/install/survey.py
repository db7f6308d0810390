"""One walk over the files of a release, for its size, its seal and its write protection.

Each case pays for this walk, and a release can have 30,000 files.
"""

import hashlib
import os
import stat
from contextlib import suppress
from pathlib import Path

_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Survey:
    """`seal` is a digest of the names, sizes and times of the files under `root`, a folder in `release`."""

    def __init__(self, release: Path, root: str) -> None:
        self.size = 0
        self._folders: dict[str, int] = {}
        self._writable_files: dict[str, int] = {}
        listings: dict[str, str] = {}
        pending, start = [f"{release}/{root}"], len(str(release))
        for folder in pending:
            listings[folder] = self._list(folder, folder[start:], pending)
        whole = "".join(listings[folder] for folder in sorted(listings))
        self.seal = hashlib.sha256(whole.encode()).hexdigest().encode()

    def protect(self) -> None:
        """Keep an agent that updates itself out of its release, where no read-only mount does."""
        for path, mode in (self._folders | self._writable_files).items():
            if mode & _WRITE:
                os.chmod(path, stat.S_IMODE(mode) & ~_WRITE)  # noqa: PTH101

    def make_removable(self) -> None:
        """`rm -rf` asks only that the folders be writable."""
        for path, mode in self._folders.items():
            with suppress(FileNotFoundError):
                os.chmod(path, stat.S_IMODE(mode) & ~_WRITE | stat.S_IWUSR)  # noqa: PTH101

    def _list(self, folder: str, place: str, pending: list[str]) -> str:
        files = []
        # By descriptor, the kernel does not follow the whole path again for each file.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            self._folders[folder] = os.fstat(descriptor).st_mode
            for entry in os.scandir(descriptor):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{folder}/{entry.name}")
                else:
                    files.append((entry.name, entry.stat(follow_symlinks=False)))
        finally:
            os.close(descriptor)
        for name, status in files:
            self.size += status.st_size
            if status.st_mode & _WRITE and not stat.S_ISLNK(status.st_mode):
                self._writable_files[f"{folder}/{name}"] = status.st_mode
        # Whole seconds and no absolute path, so that a cache restored by CI stays valid.
        return "".join(ascii((place, name, one.st_size, int(one.st_mtime))) for name, one in sorted(files))
