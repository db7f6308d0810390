"""What a case leaves behind: its steps, and what was done, claimed and seen in each."""

from functools import lru_cache
from typing import Any

import msgspec

from tuilab.terminal.screen import Screen

_WAITS = ("pause", "watch_process", "await_steady", "save_screen")


class Act(msgspec.Struct, omit_defaults=True):
    """One verb, or one claim that held, as a result keeps it."""

    kind: str
    args: list[str] = []
    declared: float | None = None
    """Seconds that are part of the experiment: a pause, a gap between keys, or a claim's window."""
    seen: str = ""
    """The text that a pattern matched."""
    took: float | None = None
    """Seconds from the last input until the claim held."""
    pattern: bool = False
    """Its first argument is a regular expression, and not text."""
    says: str = ""
    """The claim in its author's words."""

    def __str__(self) -> str:
        return " ".join([self.kind, *map(repr, self.args)])

    @property
    def is_claim(self) -> bool:
        return self.kind.startswith("expect") or self.kind == "assert"

    @property
    def is_input(self) -> bool:
        return not self.is_claim and self.kind not in _WAITS


class Leeway(msgspec.Struct, frozen=True):
    """How another run's records may differ from these, and be the same behaviour."""

    any_order: bool = False
    racing: frozenset[str] = frozenset()
    """Records that may come or not, anywhere."""
    among_others: bool = False
    """Only the records that were claimed are sure to come."""

    def __or__(self, other: Leeway) -> Leeway:
        return Leeway(
            self.any_order or other.any_order,
            self.racing | other.racing,
            self.among_others or other.among_others,
        )


# A screen remembers its text, and a comparison asks for the same few again and again.
_screen = lru_cache(maxsize=256)(Screen)


class Capture(msgspec.Struct, omit_defaults=True):
    """A screen with private text masked."""

    ansi: str
    size: tuple[int, int]
    title: str = ""
    volatile: list[str] = []
    """Patterns for the cells that a comparison ignores."""

    @property
    def screen(self) -> Screen:
        return _screen(self.ansi, self.title, self.size)


class LabelledScreen(msgspec.Struct, omit_defaults=True):
    name: str
    state: str
    capture: Capture
    kind: str = ""
    options: list[str] = []
    excerpt: str = ""
    """The part that the document quotes."""


class Step(msgspec.Struct, kw_only=True):
    name: str
    state: str = "unknown"
    kind: str = ""
    exit_status: int | None = None
    """Of an agent that had exited by the step's end. Minus the signal, if one killed it."""
    records: list[str] = []
    unordered: bool = False
    """Its records race with each other."""
    racing: list[str] = []
    """Records that race with the step's end, and may or may not be in it."""
    open_ended: bool = False
    """Only the records that it claimed are sure to be in it."""
    observed: dict[str, Any] = {}
    rates: list[str] = []
    """The names of the rates that were counted in it."""
    no_effect: bool = False
    """Its point is that its input does nothing."""
    table: str = ""
    known_fault: str = ""
    before: list[Act] = []
    """What happened between the step before and this one."""
    events: list[Act] = []
    capture: Capture | None = None

    @property
    def leeway(self) -> Leeway:
        return Leeway(self.unordered, frozenset(self.racing), self.open_ended)

    def allow(self, more: Leeway) -> None:
        both = self.leeway | more
        self.unordered, self.racing, self.open_ended = both.any_order, sorted(both.racing), both.among_others


class Conditions(msgspec.Struct, omit_defaults=True):
    """How the agent was launched."""

    flags: list[str] = []
    mode: str = ""
    machine_settings: list[str] = []
    """An administrator's files for the agent, which could not be hidden from it."""


class Account(msgspec.Struct, kw_only=True):
    steps: list[Step] = []
    after: list[Act] = []
    """What happened after the last step, or in a case that has none."""
    observed: dict[str, Any] = {}
    otherwise: dict[str, str] = {}
    """For the name of an observation, the words that say that it was false."""
    rates: dict[str, tuple[int, int]] = {}
    """How often something happened, and of how many trials."""
    screens: list[LabelledScreen] = []
    launches: list[Conditions] = []

    def all_events(self) -> list[Act]:
        return [event for step in self.steps for event in (*step.before, *step.events)] + self.after
