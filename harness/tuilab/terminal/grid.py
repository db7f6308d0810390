"""pyte's screen, with its gaps mended: clusters, the alternate screen, wraps, scrolling and erasing.

Where terminals disagree, this follows tmux, against which the tests check it.
"""

import functools
from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import pyte
from pyte import modes

from tuilab.terminal.escapes import LINE_DRAWING, link_escape
from tuilab.terminal.kinds import HISTORY_LIMIT
from tuilab.terminal.styles import PLAIN, Style, escape_for
from tuilab.terminal.widths import JOINER, is_narrow, joins, width_of

LONGEST_CLUSTER = 32

Look = tuple[Style, str]
"""A style and a link."""
Glyph = tuple[str, Look]
"""A plain tuple takes a tenth of the time of pyte's `Char`. A wide character's second half has no text."""
NO_LOOK: Look = (PLAIN, "")
BLANK: Glyph = (" ", NO_LOOK)

_width = functools.lru_cache(maxsize=4096)(width_of)


class Row(dict[int, Glyph]):
    wrapped = False

    def __missing__(self, column: int) -> Glyph:
        return BLANK

    def glyphs(self, columns: int) -> list[Glyph]:
        """Up to the last that can be seen. Half of a wide character is a space."""
        glyphs = list(map(self.get, range(min(max(self, default=-1) + 1, columns)), repeat(BLANK)))
        characters = "".join(map(itemgetter(0), glyphs))
        all_whole = len(characters) == len(glyphs) and is_narrow(characters)
        for column, (text, look) in enumerate(() if all_whole else glyphs):
            if not text:
                whole = column > 0 and _width(glyphs[column - 1][0]) == 2
            else:
                whole = (
                    text.isascii() or _width(text) < 2 or (column + 1 < columns and not self[column + 1][0])
                )
            if not whole:
                glyphs[column] = (" ", look)
        while glyphs and glyphs[-1][0] == " " and not glyphs[-1][1][0].shows_on_a_space:
            glyphs.pop()
        return glyphs

    def text(self, columns: int) -> str:
        return "".join(map(itemgetter(0), self.glyphs(columns))).rstrip(" ")

    def ansi(self, columns: int) -> str:
        pieces, (style, link) = [], NO_LOOK
        runs = [
            (look, "".join(map(itemgetter(0), run)))
            for look, run in groupby(self.glyphs(columns), itemgetter(1))
        ]
        for (next_style, next_link), text in (*runs, (NO_LOOK, "")):
            if next_style != style:
                pieces.append(escape_for(style := next_style))
            if next_link != link:
                pieces.append(link_escape(link := next_link))
            pieces.append(text)
        return "".join(pieces)


class Saved(NamedTuple):
    x: int = 0
    y: int = 0
    style: Style = PLAIN
    line_sets: frozenset[int] = frozenset()
    charset: int = 0
    origin: bool = False


class Grid(pyte.Screen):
    buffer: Any

    def __init__(self, columns: int, lines: int) -> None:
        self.history: deque[str] = deque(maxlen=HISTORY_LIMIT)
        super().__init__(columns, lines)

    @property
    def default_char(self) -> Any:
        return BLANK if self.style.bg == PLAIN.bg else (" ", (Style(bg=self.style.bg), ""))

    def reset(self) -> None:
        self.style, self.link = NO_LOOK
        self.line_sets: frozenset[int] = frozenset()
        """Which of the character sets G0 and G1 draw lines."""
        self.last_drawn = ""
        self._saved = Saved()
        self._main: tuple[dict[int, Row], Saved] | None = None
        self.buffer = defaultdict(Row)
        title = getattr(self, "title", "")
        super().reset()
        self.title = title

    @property
    def is_plain(self) -> bool:
        """Whether text flows and scrolls as on a terminal that nobody has set up."""
        unusual = self.margins or self._main or self.line_sets or self.link or modes.IRM in self.mode
        return not unusual and modes.DECAWM in self.mode

    @property
    def _region(self) -> tuple[int, int]:
        return self.margins or (0, self.lines - 1)

    def draw(self, data: str) -> None:
        self.last_drawn = data[-1]
        if self.charset in self.line_sets:
            data = data.translate(LINE_DRAWING)
        cursor, look = self.cursor, (self.style, self.link)
        flows = modes.DECAWM in self.mode and modes.IRM not in self.mode
        if flows and (data.isascii() or (is_narrow(data) and JOINER not in self._cell_before()[1][0])):
            start = 0
            while start < len(data):
                if cursor.x >= self.columns:
                    self._wrap()
                part = data[start : start + self.columns - cursor.x]
                self.buffer[cursor.y].update(enumerate(zip(part, repeat(look)), cursor.x))
                self.dirty.add(cursor.y)
                cursor.x += len(part)
                start += len(part)
        else:
            for character in data:
                self._draw_one(character, look)

    def _cell_before(self) -> tuple[int, Glyph]:
        x, row = self.cursor.x, self.buffer[self.cursor.y]
        column = x - 1 if row[x - 1][0] else x - 2
        return column, row[column]

    def _draw_one(self, character: str, look: Look) -> None:
        cursor, row = self.cursor, self.buffer[self.cursor.y]
        self.dirty.add(cursor.y)
        before, (cluster, its_look) = self._cell_before()
        if joins(cluster, character):
            if before >= 0 and len(cluster) < LONGEST_CLUSTER:
                row[before] = (cluster + character, its_look)
            return
        width, wraps = _width(character), modes.DECAWM in self.mode
        if cursor.x + width > self.columns:
            if not wraps or width > self.columns:
                return
            self._wrap()
        if modes.IRM in self.mode:
            self.insert_characters(width)
        self.buffer[cursor.y].update(enumerate([(character, look), ("", look)][:width], cursor.x))
        self.dirty.add(cursor.y)
        cursor.x = min(cursor.x + width, self.columns if wraps else self.columns - 1)

    def _wrap(self) -> None:
        self.buffer[self.cursor.y].wrapped = True
        self.cursor.x = 0
        self._line_down(BLANK)

    def repeat_last(self, count: int = 0) -> None:
        if self.last_drawn:
            self.draw(self.last_drawn * min(count or 1, self.columns * self.lines))

    def index(self) -> None:
        self._line_down(self.default_char)

    def _line_down(self, blank: Glyph) -> None:
        if self.cursor.y == self._region[1]:
            self._scroll_up(1, blank)
        elif self.cursor.y < self.lines - 1:
            self.cursor.y += 1

    def next_line(self) -> None:
        self.carriage_return()
        self.index()

    def reverse_index(self) -> None:
        if self.cursor.y == self._region[0]:
            self.scroll_down()
        elif self.cursor.y:
            self.cursor.y -= 1

    def scroll_up(self, count: int = 0) -> None:
        self._scroll_up(count or 1, self.default_char)

    def _scroll_up(self, count: int, blank: Glyph) -> None:
        top, bottom = self._region
        if top == 0 and not self._main:
            self.history.extend(self.buffer[y].text(self.columns) for y in range(min(count, bottom + 1)))
        self._shift(top, bottom, -count, blank)

    def scroll_down(self, count: int = 0) -> None:
        self._shift(*self._region, count or 1, self.default_char)

    def insert_lines(self, count: int | None = None) -> None:
        self._shift_below(count or 1)

    def delete_lines(self, count: int | None = None) -> None:
        self._shift_below(-(count or 1))

    def _shift_below(self, down: int) -> None:
        top, bottom = self._region
        if top <= self.cursor.y <= bottom:
            self._shift(self.cursor.y, bottom, down, self.default_char)

    def _shift(self, top: int, bottom: int, down: int, blank: Glyph) -> None:
        span = range(top, bottom + 1)
        rows = [self.buffer[y] for y in span]
        fresh = [self._blank_row(blank) for _ in span[: abs(down)]]
        self.buffer.update(zip(span, fresh + rows if down > 0 else rows[len(fresh) :] + fresh, strict=False))
        if top:
            self.buffer[top - 1].wrapped = False
        self.dirty.update(span)

    def _blank_row(self, blank: Glyph) -> Row:
        return Row() if blank == BLANK else Row(dict.fromkeys(range(self.columns), blank))

    def insert_characters(self, count: int | None = None) -> None:
        self._rewrite([*repeat(self.default_char, min(count or 1, self.columns)), *self._rest_of_row()])

    def delete_characters(self, count: int | None = None) -> None:
        self._rewrite([*self._rest_of_row()[count or 1 :], *repeat(self.default_char, self.columns)])

    def erase_characters(self, count: int | None = None) -> None:
        self._rewrite(repeat(self.default_char, count or 1))

    def _rest_of_row(self) -> list[Glyph]:
        return [self.buffer[self.cursor.y][x] for x in range(self.cursor.x, self.columns)]

    def _rewrite(self, glyphs: Iterable[Glyph], start: int | None = None) -> None:
        columns = range(self.cursor.x if start is None else start, self.columns)
        self.buffer[self.cursor.y].update(zip(columns, glyphs, strict=False))
        self.dirty.add(self.cursor.y)

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        x = self.cursor.x
        if how == 2 or (how == 0 and x == 0) or (how == 1 and x >= self.columns - 1):
            self._erase_rows(range(self.cursor.y, self.cursor.y + 1))
        elif how == 0:
            self._rewrite(repeat(self.default_char))
        elif how == 1:
            self._rewrite(repeat(self.default_char, x + 1), 0)

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        if how == 3:
            self.history.clear()
        elif how < 3:
            self.erase_in_line(how)
            self._erase_rows(
                range(0 if how else self.cursor.y + 1, self.cursor.y if how == 1 else self.lines)
            )

    def _erase_rows(self, span: range) -> None:
        for y in span:
            self.buffer[y] = self._blank_row(self.default_char)
        if span and span[0]:
            self.buffer[span[0] - 1].wrapped = False
        self.dirty.update(span)

    def alignment_display(self) -> None:
        self.margins = None
        self._shift(0, self.lines - 1, self.lines, ("E", NO_LOOK))
        self.cursor_position()

    def backspace(self) -> None:
        self.cursor_back()

    def cursor_back(self, count: int | None = None) -> None:
        self.cursor.x = max(self.cursor.x - (count or 1), 0)

    def cursor_up(self, count: int | None = None) -> None:
        top = self._region[0]
        self.cursor.y = max(self.cursor.y - (count or 1), top if self.cursor.y >= top else 0)
        self.ensure_hbounds()

    def cursor_down(self, count: int | None = None) -> None:
        bottom = self._region[1]
        self.cursor.y = min(
            self.cursor.y + (count or 1), bottom if self.cursor.y <= bottom else self.lines - 1
        )
        self.ensure_hbounds()

    def tab(self) -> None:
        if self.cursor.x < self.columns - 1:
            super().tab()
            self.ensure_hbounds()

    def back_tab(self, count: int = 0) -> None:
        self.ensure_hbounds()
        stops = sorted(stop for stop in {0, *self.tabstops} if stop < self.cursor.x)
        self.cursor.x = stops[-(count or 1) :][0] if stops else 0

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        first, last = (top or 1) - 1, min(bottom or self.lines, self.lines) - 1
        if first < last:
            self.margins = None if (first, last) == (0, self.lines - 1) else pyte.screens.Margins(first, last)
            self.cursor_position()

    def cursor_to_line(self, line: int | None = None) -> None:
        self.cursor.y = (line or 1) - 1 + (self._region[0] if modes.DECOM in self.mode else 0)
        self.ensure_vbounds()

    def _state(self) -> Saved:
        x, y = self.cursor.x, self.cursor.y
        return Saved(x, y, self.style, self.line_sets, self.charset, modes.DECOM in self.mode)

    def save_cursor(self) -> None:
        self._saved = self._state()

    def restore_cursor(self) -> None:
        *_, self.line_sets, self.charset, origin = self._saved
        (self.mode.add if origin else self.mode.discard)(modes.DECOM)
        self._go_back_to(self._saved)

    def _go_back_to(self, saved: Saved) -> None:
        self.cursor.x, self.cursor.y = min(saved.x, self.columns - 1), min(saved.y, self.lines - 1)
        self.style = saved.style

    def use_alternate(self, on: bool, with_cursor: bool) -> None:
        if on and not self._main:
            self._main, self.buffer = (self.buffer, self._state()), defaultdict(Row)
        elif not on and self._main:
            (self.buffer, saved), self._main = self._main, None
            self._go_back_to(saved if with_cursor else self._state())
        self.dirty.update(range(self.lines))

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        """The main screen is wrapped anew. The alternate one is cut, and its program draws it again."""
        lines, columns = lines or self.lines, columns or self.columns
        buffer, saved = self._main or (self.buffer, self._state())
        rows, x, y = _rewrapped([buffer[y] for y in range(self.lines)], saved, self.columns, columns)
        while len(rows) > y + 1 and not rows[-1]:
            rows.pop()
        gone = min(max(len(rows) - lines, 0), y)
        self.history.extend(row.text(columns) for row in rows[:gone])
        buffer = defaultdict(Row, enumerate(rows[gone : gone + lines]))
        if columns != self.columns:
            self.tabstops = set(range(8, columns, 8))
        self.lines, self.columns, self.margins = lines, columns, None
        if self._main:
            self._main = buffer, saved._replace(x=x, y=y - gone)
            self._go_back_to(self._state())
        else:
            self.buffer, self.cursor.x, self.cursor.y = buffer, x, y - gone
        self.dirty.update(range(lines))


def _rewrapped(rows: list[Row], cursor: Saved, old_columns: int, columns: int) -> tuple[list[Row], int, int]:
    """The rows at another width, and where the cursor then is."""
    fresh, x, place = [Row()], 0, (0, 0)
    for y, row in enumerate(rows):
        length = len(row.glyphs(old_columns))
        if row.wrapped:
            length = max(length, min(max(row, default=-1) + 1, old_columns))
        for column in range(max(length, cursor.x if y == cursor.y else 0)):
            if x and row[column][0] and x + _width(row[column][0]) > columns:
                fresh[-1].wrapped, x = True, 0
                fresh.append(Row())
            if (column, y) == (cursor.x, cursor.y):
                place = x, len(fresh) - 1
            fresh[-1][x] = row[column]
            x += 1
        if y == cursor.y and cursor.x >= length:
            place = x, len(fresh) - 1
        if not row.wrapped:
            fresh.append(Row())
            x = 0
    return fresh, *place
