"""Reads the screens of one pane in their order, which tells more than any one of them does."""

from msgspec.structs import replace

from tuilab.states.reading import Reading
from tuilab.states.rules import Rules
from tuilab.terminal.screen import Screen

STILL = 1.0
"""Seconds. An answer that streams seldom pauses for longer."""


class PaneReader:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._title_moves = False
        self._turn_is_open = False
        """A turn was seen, and nothing has proved its end."""
        self._transcript: list[str] | None = None
        self._moved_at = 0.0
        self.awaits_stillness = False
        """The last screen will read otherwise once time has passed."""

    def read(self, screen: Screen, now: float) -> Reading:
        reading = self._rules.read(screen, title_moves=self._title_moves)
        self._title_moves |= reading.state == "busy" and reading.by_title and reading.certain
        may_hide_a_turn = reading.state == "idle" and not (reading.certain or reading.problem)
        if not may_hide_a_turn and reading.state not in ("unknown", "dialog"):
            self._turn_is_open, self._transcript = reading.state == "busy", None
        self.awaits_stillness = may_hide_a_turn and self._turn_is_open and self._still_moves(screen, now)
        if self.awaits_stillness:
            return replace(reading, state="busy", rule="a transcript that has moved since a turn was seen")
        return reading

    def _still_moves(self, screen: Screen, now: float) -> bool:
        if (transcript := self._rules.transcript(screen)) != self._transcript:
            self._transcript, self._moved_at = transcript, now
        return now - self._moved_at < STILL
