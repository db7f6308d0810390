"""The classifier as a library call."""

from tuilab.agents.registry import rules_for
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen


def classify(screen: Screen | str, *, agent: str, title: str = "") -> Reading:
    """Tell an agent's state from plain or coloured `capture-pane` output."""
    return rules_for(agent).read(Screen(screen, title) if isinstance(screen, str) else screen)
