"""What a screen says about its agent."""

from typing import Literal

import msgspec

State = Literal["idle", "busy", "dialog", "exited", "unknown"]


class Option(msgspec.Struct, frozen=True):
    label: str
    key: str = ""
    """A key that picks this option at once, with no Enter."""
    selected: bool = False


class Reading(msgspec.Struct, frozen=True):
    state: State
    kind: str = ""
    options: tuple[Option, ...] = ()
    certain: bool = True
    rule: str = ""
    rows: tuple[str, ...] = ()
    """The rows that decided."""
    keys: tuple[str, ...] = ()
    """The keys that answer the dialog at once, by their names in tmux."""

    @property
    def selected(self) -> str | None:
        """The label of the option that Enter would pick, if the capture shows it."""
        return next((option.label for option in self.options if option.selected), None)

    def __str__(self) -> str:
        return describe_state(self.state, self.kind)


def describe_state(state: str, kind: str) -> str:
    return f"{kind} {state}" if kind else state
