"""What a terminal showed at one moment. Importing this is cheap: cells and styles load when asked for."""

import re
from functools import cached_property
lazy from collections.abc import Iterable

from tuilab.terminal.escapes import ESCAPE, with_lines_drawn
from tuilab.terminal.modes import AT_START, Modes
lazy from tuilab.errors import ExpectationFailed
lazy from tuilab.private_text import private_patterns
lazy from tuilab.terminal.cells import Cell, cells_of, spans_of, styles_between
lazy from tuilab.terminal.masking import checked_patterns, mask
lazy from tuilab.terminal.styles import Style
lazy from tuilab.terminal.widths import clusters, expand_tabs
lazy from tuilab.terminal.wording import Words
lazy from tuilab.terminal.wraps import ranges_across, readings, text_at, unwrapped, word_wrapped


class Screen:
    """`ansi` is the output of `capture-pane -e -p`, or plain text. Positions are (column, row), from 0."""

    ansi: str
    title: str
    size: tuple[int, int] | None
    cursor: tuple[int, int] | None
    wraps: tuple[int, ...]
    """The rows that the terminal continued on the next, because the text reached the right edge."""
    modes: Modes

    def __init__(
        self,
        ansi: str,
        title: str = "",
        size: tuple[int, int] | None = None,
        cursor: tuple[int, int] | None = None,
        wraps: tuple[int, ...] = (),
        modes: Modes = AT_START,
    ) -> None:
        vars(self).update(ansi=ansi, title=title, size=size, cursor=cursor, wraps=wraps, modes=modes)

    @property
    def _columns(self) -> int | None:
        return self.size[0] if self.size else None

    @cached_property
    def _drawn(self) -> str:
        """Rows with their styles, in which each character stands for itself."""
        drawn = self.ansi.removeprefix("\ufeff")
        if "\r" in drawn:
            drawn = re.sub(r"\r+\n?", "\n", drawn)
        if "\x0e" in drawn or "\x0f" in drawn:
            drawn = with_lines_drawn(drawn)
        if "\t" in drawn:
            drawn = expand_tabs(drawn, self._columns)
        return drawn.removesuffix("\n")

    @cached_property
    def text(self) -> str:
        """The rows, without styles or trailing spaces, joined by newlines."""
        plain = ESCAPE.sub("", self._drawn) if "\x1b" in self._drawn else self._drawn
        return "\n".join([row.rstrip(" ") for row in plain.split("\n")])

    @property
    def rows(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def unwrapped(self) -> str:
        """Like `text`, with each row that the terminal wrapped joined to the next."""
        if not self.wraps:
            return self.text
        return unwrapped(self.rows, set(self.wraps), self._columns or 0)

    def search(self, pattern: re.Pattern[str] | Words) -> re.Match[str] | None:
        """The first match in `text`, or else in `unwrapped`."""
        return pattern.search(self.text) or (pattern.search(self.unwrapped) if self.wraps else None)

    def _ranges(self, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
        """Where in `text` the matches are, those that cross a wrap included."""
        ranges = {match.span() for match in pattern.finditer(self.text) if match[0]}
        if self.wraps:
            across = ranges_across(pattern, self.unwrapped, self.text)
            ranges = {one for one in ranges if not any(start <= one[0] < end for start, end in across)}
            ranges.update(across)
        return sorted(ranges)

    def places(self, text: str | re.Pattern[str]) -> list[list[tuple[int, int]]]:
        """For each place where the text is shown, the (column, row) of each of its characters."""
        positions: list[tuple[int, int] | None] = []
        for number, row in enumerate(self.rows):
            column = 0
            for cluster, width in clusters(row):
                positions += [(column, number)] * len(cluster)
                column += width
            positions.append(None)
        places = ([one for one in positions[start:end] if one] for start, end in self._ranges(_exactly(text)))
        return [place for place in places if place]

    def may_show(self, pattern: re.Pattern[str]) -> bool:
        """Whether there is a match, also across what looks like a wrap of the program's own."""
        if self.search(pattern):
            return True
        texts = [text_at(positions, self.text) for positions in readings(self.text, self._columns)]
        if self._columns:
            texts.append(word_wrapped(self.rows, self._columns))
        return any(map(pattern.search, texts))

    @cached_property
    def cells(self) -> tuple[tuple[Cell, ...], ...]:
        """`cells[row][column]`. The second half of a wide character has the text ""."""
        return tuple(cells_of(self._drawn, self._columns or 0))

    @cached_property
    def _spans(self) -> list[list[tuple[str, Style]]]:
        return spans_of(self._drawn)

    def spans(self) -> list[list[tuple[str, Style]]]:
        """For each row, its runs of text in one style."""
        return [list(row) for row in self._spans]

    def styles_of(self, text: str | re.Pattern[str]) -> list[list[Style]]:
        """For each place where the text is shown, the styles of its characters."""
        return styles_between(self._spans, self.rows, self._ranges(_exactly(text)))

    def style_of(self, text: str | re.Pattern[str]) -> Style:
        """The style in which the first occurrence of the text begins."""
        if places := self.styles_of(text):
            return places[0][0]
        raise ExpectationFailed(f"expected text {text!r}, to read its style", without_private_text(self).text)

    def masked(self, patterns: Iterable[str | re.Pattern[str]], fill: str = "x") -> Screen:
        """A copy with every match of these regular expressions, or its group 1, overwritten in place."""
        compiled = checked_patterns(patterns)
        ansi = mask(self._drawn, compiled, fill, self._columns)
        ending = "\n" if self.ansi.endswith("\n") else ""
        title = mask(self.title, compiled, fill, None)
        return self.changed(ansi=ansi + ending, title=title)

    def changed(self, *, ansi: str | None = None, title: str | None = None) -> Screen:
        """A copy with another capture or title."""
        ansi, title = self.ansi if ansi is None else ansi, self.title if title is None else title
        return Screen(ansi, title, self.size, self.cursor, self.wraps, self.modes)

    def _identity(self) -> tuple[object, ...]:
        return self.ansi, self.title, self.size, self.cursor, self.wraps, self.modes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Screen) and self.ansi == other.ansi and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Screen cannot be changed")

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Screen {self.text.strip()[:60]!r}>"


def without_private_text(screen: Screen) -> Screen:
    return screen.masked(private_patterns())


def _exactly(text: str | re.Pattern[str]) -> re.Pattern[str]:
    return re.compile(re.escape(text)) if isinstance(text, str) else text
