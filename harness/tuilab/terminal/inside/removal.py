"""Removes an enclosure's folders."""

import os

MARKER = ".tuilab-enclosure"
SECRETS = "secrets"


def remove_root(root: str) -> None:
    """A copied login goes first. The marker goes last, so that an interrupted removal is taken up again."""
    try:
        names = os.listdir(root)
        for name in sorted(names, key=lambda name: (name != SECRETS, name == MARKER)):
            remove(f"{root}/{name}")
        os.rmdir(root)
    except OSError:
        pass


def remove(path: str) -> None:
    """Unlike `shutil.rmtree`, this copes with folders that a program made read-only, and costs no import."""
    pending = [path]
    while pending:
        path = pending[-1]
        if os.path.islink(path) or not os.path.isdir(path):
            os.unlink(pending.pop())
            continue
        os.chmod(path, 0o700)
        if names := os.listdir(path):
            pending += [f"{path}/{name}" for name in names]
        else:
            os.rmdir(pending.pop())
