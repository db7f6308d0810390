"""A sandbox's folder: made under a lock that lasts as long as its owner, and swept up if abandoned."""

import fcntl
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from tuilab.errors import TuilabError
from tuilab.sandbox.inside.marked import MarkedProcesses
from tuilab.sandbox.inside.removal import MARKER, remove_root

NAME = re.compile(r"tuilab-[0-9a-f]{8}")


def parent_folder() -> Path:
    # TMPDIR comes last: it may be too long for a socket's path, and its length would show on screens.
    for candidate in ("/tmp", "/var/tmp"):
        if os.access(candidate, os.W_OK | os.X_OK):
            return Path(candidate).resolve()
    return Path(tempfile.gettempdir()).resolve()


def make_root() -> tuple[Path, int]:
    """A new private folder, and the descriptor that holds its lock."""
    while True:
        root = parent_folder() / f"tuilab-{os.urandom(4).hex()}"
        try:
            root.mkdir(0o700)
            # Another run's sweep may take the folder in the moment before it is locked.
            if (lock := _lock(root)) is not None:
                (root / MARKER).touch()
                return root, lock
        except FileExistsError:
            continue
        except OSError as error:
            raise TuilabError(f"cannot make the folder {root}: {error.strerror}") from error


def sweep_abandoned() -> None:
    """Remove what this user's killed runs left. The folders of a live run are locked, and stay."""
    parent = parent_folder()
    for name in filter(NAME.fullmatch, os.listdir(parent)):  # noqa: PTH208
        root = parent / name
        with suppress(OSError):
            if root.lstat().st_uid != os.geteuid() or (lock := _lock(root)) is None:
                continue
            try:
                if (root / MARKER).exists():
                    # Something still runs only if the launcher was killed along with the harness.
                    MarkedProcesses(str(root)).end()
                    remove_root(str(root))
                else:
                    # Killed before the marker was written, or not ours at all: it goes only if empty.
                    root.rmdir()
            finally:
                os.close(lock)


def _lock(root: Path) -> int | None:
    try:
        descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except FileNotFoundError:
        return None
    with suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(descriptor), root.lstat()):
            return descriptor
    os.close(descriptor)
    return None
