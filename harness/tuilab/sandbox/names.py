"""What a process is called, in the same way on every system. One that is gone or shut to us has no name."""

from contextlib import suppress
from pathlib import Path

import psutil

from tuilab.sandbox.inside.marked import UNREADABLE

LONGEST_SHEBANG = 512


def command_line(process: psutil.Process) -> list[str]:
    with suppress(*UNREADABLE):
        return process.cmdline()
    return []


def name(process: psutil.Process) -> str:
    """Linux names a script after its file, and macOS after its interpreter. This gives the file's name."""
    with suppress(*UNREADABLE):
        if process.status() != psutil.STATUS_ZOMBIE:
            own, words = process.name(), command_line(process)
            # /bin/sh is a stub on macOS, which runs one of these.
            if words and own in (Path(words[0]).name, "bash", "dash", "zsh"):
                return _script(process, words) or own
            return own
    return ""


def names(process: psutil.Process) -> set[str]:
    """All that it goes by. A script is known by its first argument, and a daemon often by its subcommand."""
    if not (own := name(process)):
        return set()
    return {own, *(Path(word).name for word in command_line(process)[:2])}


def _script(process: psutil.Process, words: list[str]) -> str:
    """The kernel starts a script as the words of its first line, followed by its path."""
    for position in range(1, min(len(words), 3)):
        with suppress(*UNREADABLE):
            if (path := Path(process.cwd(), words[position])).is_file():
                with path.open("rb") as file:
                    line = file.readline(LONGEST_SHEBANG).decode(errors="replace")
                if line.startswith("#!") and line[2:].split() == words[:position]:
                    return path.name
    return ""
