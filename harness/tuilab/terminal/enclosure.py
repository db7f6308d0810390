"""A private tmux server with its own folders, which nothing that is started inside outlives."""

import functools
import os
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import psutil

from tuilab.errors import TuilabError, UsageError
from tuilab.sandbox.census import Census
from tuilab.sandbox.environment import base_environment, proxy_environment
from tuilab.sandbox.folders import sweep_abandoned
from tuilab.sandbox.inside.removal import OUTSIDE, SECRETS
from tuilab.sandbox.launch import Launch, Level, LevelUnavailable
from tuilab.sandbox.tmux import tmux_version

__all__ = ["Enclosure", "Level", "chosen_level", "sweep_abandoned", "tmux_version"]

SETTING = "TUILAB_CONTAINMENT"

_sweep_once = functools.cache(sweep_abandoned)


def chosen_level() -> Level:
    """The best level that works on this machine, or the one that TUILAB_CONTAINMENT names."""
    if (key := (_candidates(), True, True)) not in _proven:
        launch = _launch_at_best(isolated=True, offline=True, programs=())
        launch.end_processes()
        launch.release()
    return _proven[key]


def _candidates() -> tuple[Level, ...]:
    # Both upper levels list a process's children through /proc.
    has_proc = sys.platform == "linux" and Path("/proc/thread-self/children").exists()
    possible = tuple(Level) if has_proc else (Level.PORTABLE,)
    if not (name := os.environ.get(SETTING, "").strip().lower()):
        return possible
    if name not in tuple(Level):
        raise UsageError(f"{SETTING} is {os.environ[SETTING]!r}; it must be one of: {', '.join(Level)}")
    if name not in possible:
        raise TuilabError(f"{SETTING} asks for {name}, which needs Linux with /proc/PID/task/TID/children")
    return (Level(name),)


_proven: dict[tuple[tuple[Level, ...], bool, bool], Level] = {}


def _launch_at_best(isolated: bool, offline: bool, programs: Sequence[Path]) -> Launch:
    """Launching is the probe, so a machine where the best level works pays for no other."""
    tmux_version()
    candidates = _candidates()
    proven = _proven.get(key := (candidates, isolated, offline))
    for level in [proven] if proven else candidates:
        try:
            launch = Launch(level, isolated, offline, programs)
        except LevelUnavailable as error:
            # A level that can work here is never given up quietly: that would open the network.
            if proven or (programs and chosen_level() is level):
                raise TuilabError(f"cannot set up an enclosure at the level {level}: {error}") from None
            reason = str(error)
        else:
            _proven[key] = level
            return launch
    advice = f" Unset {SETTING} to get the best level that does." if os.environ.get(SETTING) else ""
    raise TuilabError(f"the containment level {candidates[-1]} does not work here ({reason}).{advice}")


class Enclosure:
    """See docs/terminal.md for what each level of containment promises.

    With `isolated`, programs get a private /tmp, a pinned PATH, a `listener`, and, if `offline`, no route
    out. The folders in `programs` stay visible to them, read-only.
    """

    def __init__(self, isolated: bool = False, offline: bool = True, programs: Sequence[Path] = ()) -> None:
        for folder in programs:
            if not Path(folder).exists():
                raise UsageError(f"cannot show {folder} to the programs: it does not exist")
        _sweep_once()
        self._owner = os.getpid()
        self._before_close = ExitStack()
        self._after_close = ExitStack()
        self._launch = _launch_at_best(isolated, offline, [Path(path) for path in programs])
        self.closed = False
        self.level = self._launch.level
        self.control = self._launch.control
        self.root = self._launch.root
        self.home = self.root / "home"
        self.tmp = self.root / "tmp"
        self.work = self.home / "work"
        self.secrets = self.root / SECRETS
        self.environment = base_environment(self.root, self.home, self.tmp, isolated)
        try:
            for folder in (self.home, self.tmp, self.work, self.secrets):
                folder.mkdir(0o700)
            if isolated and offline:
                self.environment |= proxy_environment(self.port)
        except BaseException:
            self.close()
            raise
        self.default_cwd = self.work if isolated else None

    @property
    def listener(self) -> socket.socket:
        """A listening socket that programs inside reach at 127.0.0.1:`port`."""
        if self._launch.listener is None:
            raise UsageError("only an isolated enclosure has a listener")
        return self._launch.listener

    @functools.cached_property
    def port(self) -> int:
        return int(self.listener.getsockname()[1])

    @functools.cached_property
    def _census(self) -> Census:
        return Census(self._launch)

    def processes(self) -> list[psutil.Process]:
        """Everything alive that the programs started, themselves and their daemons included."""
        return [] if self.closed else self._census.programs()

    def at_rest(self) -> bool:
        """Whether, at this moment, no thread of those processes or of tmux is running or waits for a disk."""
        return self.closed or self._census.at_rest()

    def cpu_seconds(self) -> float:
        """The processor time that its live processes have used."""
        return 0.0 if self.closed else self._census.cpu_seconds()

    def also_remove(self, file: Path) -> None:
        """Remove a file that a program makes outside the enclosure's folders with them, also after a kill."""
        links = self.root / OUTSIDE
        links.mkdir(exist_ok=True)
        (links / os.urandom(8).hex()).symlink_to(file)

    def before_close(self, callback: Callable[[], object]) -> None:
        """Call this while the processes still run. Callbacks run last first, even if one raises."""
        self._before_close.callback(callback)

    def after_close(self, callback: Callable[[], object]) -> None:
        """Call this when the processes are gone and the folders are still there."""
        self._after_close.callback(callback)

    def close(self) -> None:
        if self.closed or os.getpid() != self._owner:
            return
        with ExitStack() as steps:
            steps.callback(self._launch.release)
            steps.callback(self._after_close.close)
            steps.callback(self._end_processes)
            self._before_close.close()

    def _end_processes(self) -> None:
        self.closed = True
        self._launch.end_processes()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
