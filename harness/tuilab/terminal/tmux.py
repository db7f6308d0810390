"""Finds tmux, and speaks its command language."""

import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tuilab.errors import TuilabError
from tuilab.terminal.kinds import BACKGROUND, FOREGROUND, HISTORY_LIMIT

OLDEST = (3, 2)
SETTINGS = f"""\
set -g status off
set -g history-limit {HISTORY_LIMIT}
set -g automatic-rename off
set -g default-shell /bin/sh
set -s set-clipboard off
# Without colours of its own, tmux leaves a program's OSC 10 and 11 queries unanswered.
set -g window-style 'fg={FOREGROUND},bg={BACKGROUND}'
"""
INSTALLERS = {
    "brew": "brew install tmux",
    "dnf": "sudo dnf install tmux",
    "pacman": "sudo pacman -S tmux",
    "apk": "sudo apk add tmux",
}
NEEDS_ESCAPE = re.compile(rb"[^A-Za-z0-9 _./:=,-]")


def tmux_path() -> str:
    if path := shutil.which("tmux"):
        real = os.path.realpath(path)
        return real if real.endswith("/tmux") else str(Path(path).absolute())
    raise TuilabError(f"tmux is not installed, or not on PATH. Install it with: {_install_command()}")


def tmux_version() -> str:
    """Such as "3.3a". It is an error if tmux is missing or too old."""
    return version_of(tmux_path())


@functools.cache
def version_of(path: str) -> str:
    try:
        answer = subprocess.run([path, "-V"], capture_output=True, text=True, timeout=30, check=True).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise TuilabError(f"{path} does not run ({error}). Install tmux with: {_install_command()}") from None
    version = answer.strip().removeprefix("tmux ")
    number = re.search(r"(\d+)\.(\d+)", version)
    if number and (int(number[1]), int(number[2])) < OLDEST:
        raise TuilabError(
            f"tmux {version} is too old: tuilab needs 3.2 or later. Install it with: {_install_command()}"
        )
    return version


def _install_command() -> str:
    if sys.platform == "darwin":
        return INSTALLERS["brew"]
    commands = (command for installer, command in INSTALLERS.items() if shutil.which(installer))
    return next(commands, "sudo apt-get install tmux")


def quote(text: str) -> str:
    """One argument of a tmux command, in which tmux expands nothing."""
    escaped = NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % match[0][0], os.fsencode(text))
    return f'"{escaped.decode()}"'
