"""What a case leaves behind: its steps, and what was done, claimed and seen in each."""

from typing import Any

import msgspec

from tuilab.terminal.screen import Screen


class Event(msgspec.Struct, omit_defaults=True):
    """One verb or one claim that held. Claims have a kind that starts with `expect`."""

    kind: str
    args: list[str] = []
    declared: float | None = None
    """Seconds that are part of the experiment: a pause, a gap between keys, or a claim's window."""
    seen: str = ""
    """The text that a pattern matched."""
    took: float | None = None
    """Seconds from the last input until the claim held."""


class Capture(msgspec.Struct, omit_defaults=True):
    """A screen with private text masked."""

    ansi: str
    size: tuple[int, int]
    title: str = ""
    volatile: list[str] = []
    """Patterns for the cells that a comparison ignores."""

    @property
    def screen(self) -> Screen:
        return Screen(self.ansi, self.title, self.size)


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
    records: list[str] = []
    unordered: bool = False
    """Its records race with each other."""
    racing: list[str] = []
    """Records that race with the step's end, and may or may not be in it."""
    open_ended: bool = False
    """Only the records that it claimed are sure to be in it."""
    observed: dict[str, Any] = {}
    table: str = ""
    known_fault: str = ""
    before: list[Event] = []
    """What happened between the step before and this one."""
    events: list[Event] = []
    capture: Capture | None = None


class Conditions(msgspec.Struct, omit_defaults=True):
    """How the agent was launched."""

    flags: list[str] = []
    mode: str = ""


class Trace(msgspec.Struct, kw_only=True):
    steps: list[Step] = []
    after: list[Event] = []
    """What happened after the last step, or in a case that has none."""
    observed: dict[str, Any] = {}
    rates: dict[str, tuple[int, int]] = {}
    """How often something happened, and of how many trials."""
    screens: list[LabelledScreen] = []
    launches: list[Conditions] = []

    def all_events(self) -> list[Event]:
        return [event for step in self.steps for event in (*step.before, *step.events)] + self.after
