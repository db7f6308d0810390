"""A screen's rows, as rules see them."""

import re
from collections.abc import Callable
from functools import cached_property

from tuilab.states import attributes
from tuilab.states.pattern import Pattern
from tuilab.terminal.screen import Screen

TAIL_ROWS = 100

_NO_BREAK_SPACES = "\xa0\u2007\u202f"
_COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])[;:m]")
_FAINT_OR_COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:2|3[0-8]|9[0-7])[;:m]")
# Each group's test, and the codes without which a capture cannot show that style: NO_COLOR leaves some out.
STYLES = {
    "faint": (attributes.is_faint, _FAINT_OR_COLOUR),
    "grey": (attributes.is_faint, _COLOUR),
    "dim": (attributes.is_dim, _FAINT_OR_COLOUR),
    "bold": (attributes.is_bold, _FAINT_OR_COLOUR),
    "coloured": (attributes.is_coloured, _COLOUR),
    "vivid": (attributes.is_vivid, _COLOUR),
    "dark": (attributes.is_dark, _COLOUR),
    "raised": (attributes.is_raised, _COLOUR),
    "plain": (attributes.is_plain, _FAINT_OR_COLOUR),
}


class Rows:
    def __init__(self, screen: Screen, decoration: Pattern | None) -> None:
        self._ansi, self.title = screen.ansi, screen.title
        self._has_escapes = "\x1b" in screen.ansi
        self._split(screen.text)
        if decoration and decoration.search(self.tail):
            self._split("\n".join(row.rstrip(" ") for row in decoration.blank_out(screen.text).split("\n")))
        self.tops: dict[str, list[int]] = {}
        """What shapes have found so far."""

    @classmethod
    def of(cls, screen: Screen) -> Rows:
        """As rules with no `decoration` see it."""
        return cls(with_plain_spaces(screen), None)

    def _split(self, text: str) -> None:
        self.with_blanks = text.split("\n")
        self.texts = texts = [*filter(None, self.with_blanks)]
        self.is_tall = len(texts) > TAIL_ROWS
        self.tail = "\n".join(["", *texts[-TAIL_ROWS:], ""]) if self.is_tall else f"\n{text}\n"
        self.longest = len(max(texts, key=len)) if texts else 0

    @cached_property
    def styled(self) -> list[str]:
        """All rows with their escape sequences. Empty for a plain capture."""
        return self._ansi.split("\n") if self._has_escapes else []

    @property
    def has_colours(self) -> bool:
        return self._shows(_COLOUR)

    def number(self, index: int) -> int:
        """The place on the screen of one of `texts`."""
        number, left = len(self.with_blanks), len(self.texts) - index
        while left:
            number -= 1
            left -= bool(self.with_blanks[number])
        return number

    def tester(self, pattern: Pattern, trusting: bool) -> Callable[[int], bool]:
        """A model picks its words, but not their style. So a group may ask for one.

        `trusting`: a style that the capture cannot show is taken to be there.
        """
        search = pattern.searcher(self.longest)

        def test(index: int) -> bool:
            if not (match := search(self.texts[index])):
                return False
            return all(
                has_style(self.styled, (match.start(group), self.number(index)))
                if self._shows(codes)
                else trusting
                for group, (has_style, codes) in STYLES.items()
                if group in pattern.groups and match[group] is not None
            )

        return test

    def _shows(self, codes: re.Pattern[str]) -> bool:
        return self._has_escapes and bool(codes.search(self._ansi))


def with_plain_spaces(screen: Screen) -> Screen:
    """A browser turns the spaces of a pasted capture into no-break ones. The same screen if it has none."""
    ansi, title = screen.ansi, screen.title
    for space in _NO_BREAK_SPACES:
        ansi, title = ansi.replace(space, " "), title.replace(space, " ")
    return screen if ansi == screen.ansi and title == screen.title else Screen(ansi, title)
