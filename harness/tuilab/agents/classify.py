"""The classifier as a library call."""

import os

from tuilab.agents.registry import rules_for
from tuilab.errors import UsageError
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen

LARGEST_CAPTURE = 16 * 2**20


def classify(
    screen: Screen | str | bytes, *, agent: str | os.PathLike[str], title: str | None = ""
) -> Reading:
    """Tell an agent's state from plain or coloured `capture-pane` output.

    `agent` is a name or the path of a profile. `title` is the pane's, and replaces that of a `Screen`.
    """
    rules = rules_for(os.fspath(agent))
    if isinstance(screen, Screen):
        return rules.read(Screen(screen.ansi, title) if title else screen)
    if not isinstance(screen, str | bytes):
        raise UsageError(f"a screen is the text of a capture or a Screen, not a {type(screen).__name__}")
    if len(screen) > LARGEST_CAPTURE:
        raise UsageError(f"over {LARGEST_CAPTURE // 2**20} MB, which is too large for a screen")
    return rules.read(Screen(screen if isinstance(screen, str) else _decoded(screen), (title or "").strip()))


def _decoded(capture: bytes) -> str:
    try:
        return capture.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("not UTF-8 text, as `capture-pane` prints it") from None
