"""Keeps an agent that updates itself out of its cached release, where no read-only mount does."""

import os
import stat
from pathlib import Path

_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def protect(root: Path) -> None:
    for folder, _, names in os.walk(root):
        for path in (folder, *(f"{folder}/{name}" for name in names)):
            mode = os.lstat(path).st_mode
            if mode & _WRITE and not stat.S_ISLNK(mode):
                Path(path).chmod(stat.S_IMODE(mode) & ~_WRITE)


def make_removable(root: Path) -> None:
    """`rm -rf` asks only that the folders be writable."""
    for folder in (Path(name) for name, _, _ in os.walk(root)):
        folder.chmod(stat.S_IMODE(folder.stat().st_mode) | stat.S_IWUSR)
