"""The terminals that there are. Importing this is cheap."""

from collections.abc import Mapping

from tuilab.errors import UsageError

DEFAULT_TERMINAL = "tmux"
# What each adds to a program's environment. None takes a variable away.
ENVIRONMENTS: Mapping[str, Mapping[str, str | None]] = {
    "tmux": {"COLORTERM": "truecolor"},
    "detached": {"TERM": None},  # tmux chooses it.
    "pty": {"TERM": "xterm-256color", "COLORTERM": "truecolor"},
}
TERMINALS = tuple(ENVIRONMENTS)
# These hold for all but `detached`, which has tmux's own defaults.
HISTORY_LIMIT = 10_000
FOREGROUND, BACKGROUND = "#dddddd", "#101010"


def checked_terminal(name: str) -> str:
    if name not in TERMINALS:
        raise UsageError(f"there is no terminal {name!r}; the terminals are {', '.join(TERMINALS)}")
    return name
