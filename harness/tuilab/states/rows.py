"""A screen's rows, as rules see them."""

import re
from functools import cached_property

from tuilab.states.attributes import is_coloured, is_faint, is_plain
from tuilab.states.pattern import Pattern
from tuilab.terminal.screen import Screen

_NO_BREAK_SPACES = "\xa0\u2007\u202f"
_COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])[;:m]")
_FAINT_OR_COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:2|3[0-8]|9[0-7])[;:m]")
# Each group's test, and the codes without which a capture cannot show that style: NO_COLOR leaves some out.
_STYLES = {
    "faint": (is_faint, _FAINT_OR_COLOUR),
    "coloured": (is_coloured, _COLOUR),
    "plain": (is_plain, _FAINT_OR_COLOUR),
}


class Rows:
    def __init__(self, screen: Screen, captured: Screen | None = None) -> None:
        self._screen, self._captured = screen, captured
        self.title = screen.title
        self.with_blanks = screen.rows
        self.texts = list(filter(None, self.with_blanks))
        # Rules share parts, and so ask the same of a row many times.
        self._answers: dict[tuple[str, int], bool] = {}

    @classmethod
    def of(cls, screen: Screen) -> "Rows":
        """A browser turns the spaces of a pasted capture into no-break ones, so all count as plain."""
        ansi, title = screen.ansi, screen.title
        for space in _NO_BREAK_SPACES:
            ansi, title = ansi.replace(space, " "), title.replace(space, " ")
        return (
            cls(screen) if (ansi, title) == (screen.ansi, screen.title) else cls(Screen(ansi, title), screen)
        )

    @cached_property
    def as_captured(self) -> "Rows | None":
        """With their no-break spaces, for a rule that asks for one. None if there are none."""
        return Rows(self._captured) if self._captured else None

    @cached_property
    def numbers(self) -> list[int]:
        """The place on the screen of each of `texts`."""
        return [number for number, row in enumerate(self.with_blanks) if row]

    @cached_property
    def styled(self) -> list[str]:
        """All rows with their escape sequences. Empty for a plain capture."""
        return self._screen.ansi.split("\n") if "\x1b" in self._screen.ansi else []

    @cached_property
    def has_colours(self) -> bool:
        return bool(_COLOUR.search(self._screen.ansi))

    def match(self, pattern: Pattern, index: int) -> bool:
        if (answer := self._answers.get(key := (pattern.source, index))) is None:
            answer = self._answers[key] = self._match(pattern, index)
        return answer

    def _match(self, pattern: Pattern, index: int) -> bool:
        """A model picks its words, but not their style. So where styles show, a group may ask for one."""
        if not (match := pattern.search(self.texts[index])):
            return False
        return not pattern.groups or all(
            has_style(self.styled, (match.start(group), self.numbers[index]))
            for group, (has_style, codes) in _STYLES.items()
            if group in pattern.groups and match[group] is not None and codes.search(self._screen.ansi)
        )
