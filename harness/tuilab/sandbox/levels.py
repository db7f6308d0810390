"""Chooses the level of containment."""

import os
import sys
import warnings
from pathlib import Path

from tuilab.errors import TuilabError, UsageError
from tuilab.sandbox.launch import Launcher, Level, LevelUnavailable

SETTING = "TUILAB_CONTAINMENT"
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


class WeakerContainment(UserWarning):
    """Programs that were to be cut off from the network are not."""


def chosen_level() -> Level:
    """The best level that works on this machine, or the one that TUILAB_CONTAINMENT names."""
    if (key := (_candidates(), True, True)) not in _proven:
        launch_at_best(isolated=True, offline=True).close()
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


def launch_at_best(isolated: bool, offline: bool) -> Launcher:
    """Launching is the probe, so a machine where the best level works pays for no other."""
    candidates = _candidates()
    proven = _proven.get(key := (candidates, isolated, offline))
    reason = "/proc does not list a process's children"
    for level in [proven] if proven else candidates:
        try:
            launch = Launcher(level, isolated, offline)
        except LevelUnavailable as error:
            # A level that can work here is never given up quietly: that would open the network.
            if proven:
                raise TuilabError(f"cannot set up a sandbox at the level {level}: {error}") from None
            if level is candidates[0]:
                reason = str(error)
        else:
            try:
                if isolated and offline and not proven:
                    _warn_of_a_fall(level, reason)
            except BaseException:  # The warning was made an error.
                launch.close()
                raise
            _proven[key] = level
            return launch
    advice = f" Unset {SETTING} to get the best level that does." if os.environ.get(SETTING) else ""
    raise TuilabError(f"the containment level {candidates[0]} does not work here ({reason}).{advice}")


def _warn_of_a_fall(level: Level, reason: str) -> None:
    if level is Level.NAMESPACES or sys.platform != "linux" or os.environ.get(SETTING, "").strip():
        return
    mend = "allow user namespaces"
    if APPARMOR_SWITCH.exists():
        mend = f"run `sudo sysctl kernel.{APPARMOR_SWITCH.name}=0`"
    warnings.warn(
        f"namespaces do not work here ({reason}), so containment falls to the level {level}: an agent can "
        "reach the network, and reads this machine's own agent settings. "
        f"To mend that, {mend}. To accept it, set {SETTING}={level}.",
        WeakerContainment,
        stacklevel=1,
    )
