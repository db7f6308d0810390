"""Removes a sandbox's folders."""

import os
import stat

MARKER = ".tuilab-enclosure"
SECRETS = "secrets"
OUTSIDE = "outside"
"""A folder of links to the files elsewhere that are the sandbox's too."""


def remove_root(root: str) -> None:
    """A copied login goes first. The marker goes last, so that an interrupted removal is taken up again."""
    try:
        names = set(os.listdir(root)) - {MARKER}
        removed = [
            (_remove_with_targets if name == OUTSIDE else remove)(f"{root}/{name}")
            for name in sorted(names, key=lambda name: name != SECRETS)
        ]
        if all(removed):
            remove(f"{root}/{MARKER}")
            os.rmdir(root)
    except OSError:
        pass


def _remove_with_targets(folder: str) -> bool:
    for name in os.listdir(folder):
        try:
            os.unlink(os.readlink(f"{folder}/{name}"))
        except OSError:
            continue
    return remove(folder)


def remove(path: str) -> bool:
    """Unlike `shutil.rmtree`, this copes with folders that a program made read-only, and costs no import."""
    pending, complete = [path], True
    folders: list[str] = []
    while pending or folders:
        try:
            if not pending:
                os.rmdir(folders.pop())
            elif stat.S_ISDIR(os.lstat(path := pending.pop()).st_mode):
                os.chmod(path, 0o700)
                pending += [f"{path}/{name}" for name in os.listdir(path)]
                folders.append(path)
            else:
                os.unlink(path)
        except OSError:
            complete = False
    return complete
