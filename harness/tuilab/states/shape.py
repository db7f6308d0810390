"""The shape of a screen's last rows, matched from the bottom upward."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence

from tuilab.errors import Mistake
from tuilab.states.anatomy import Needles, rarity
from tuilab.states.pattern import Pattern
from tuilab.states.rows import STYLES, TAIL_ROWS, Rows
from tuilab.states.rule_file import Gap

Items = Sequence[str | Gap]
_Piece = tuple[Pattern, int]
"""A pattern, and how many rows may match it; 0 for exactly one."""

_NEEDLES_TRIED = 2


class Shape:
    def __init__(self, rows: Items, parts: Mapping[str, Items], key: str) -> None:
        upward = list(_pieces(rows, parts, key, ()))[::-1]
        self.sources = [pattern.source for pattern, _ in upward]
        self._needles, self._needles_in_tail = _rarest(upward, None), _rarest(upward, TAIL_ROWS)
        self._asks_for_styles = any(map(_is_styled, upward))
        self._top_gap = upward.pop() if upward and upward[-1][1] else None
        self._steps, name = [], ""
        for piece in upward:
            # Shapes that end alike get the same names, and so share their work.
            name = sys.intern(f"{name}{piece[0].source!r}{piece[1]}")
            self._steps.append((name, *piece, _is_styled(piece)))

    def top_in(self, rows: Rows) -> int | None:
        """The index of the first row of the shape, if the rows end in it.

        A gap is as short as it can be, except one at the very top, which takes all that it can.
        """
        # Most screens lack a word of the shape, which is quicker to find out than that they do not match.
        for needles in self._needles_in_tail if rows.is_tall else self._needles:
            for needle in needles:
                if needle in rows.tail:
                    break
            else:
                return None
        return self._top(rows, rows.tops, trusting=True)

    def is_proved_by(self, rows: Rows) -> bool:
        """For rows that end in the shape: whether they also show each style that it asks for."""
        return (
            not self._asks_for_styles or rows.has_colours or self._top(rows, {}, trusting=False) is not None
        )

    def _top(self, rows: Rows, known: dict[str, list[int]], trusting: bool) -> int | None:
        """Each step gives all the rows at which the pieces so far can begin, the lowest first."""
        texts = rows.texts
        tops = [len(texts)]
        for name, pattern, up_to, is_styled in self._steps:
            if name in known:
                tops = known[name]
            elif is_styled:
                tops = known[name] = _climb(range(len(texts)), rows.tester(pattern, trusting), tops, up_to)
            else:
                # Most patterns look at the text alone, and then no Python runs between the loop and `re`.
                tops = known[name] = _climb(texts, pattern.searcher(rows.longest), tops, up_to)
            if not tops:
                return None
        if self._top_gap:
            pattern, up_to = self._top_gap
            return _climb(range(len(texts)), rows.tester(pattern, trusting), tops[:1], up_to)[-1]
        return tops[0]


def _climb[Row](rows: Sequence[Row], test: Callable[[Row], object], tops: list[int], up_to: int) -> list[int]:
    """Where one more piece can begin. No row is passed twice, so the lengths of gaps do not multiply."""
    above = []
    if not up_to:
        for top in tops:
            if top and test(rows[top - 1]):
                above.append(top - 1)
        return above
    reached = len(rows) + 1
    for top in tops:
        if top < reached:
            above.append(reached := top)
        highest = top - up_to if top > up_to else 0
        while reached > highest and test(rows[reached - 1]):
            above.append(reached := reached - 1)
    return above


def _is_styled(piece: _Piece) -> bool:
    return not STYLES.keys().isdisjoint(piece[0].groups)


def _rarest(upward: Sequence[_Piece], last_rows: int | None) -> list[Needles]:
    found, reach = [], 0
    for pattern, up_to in upward:
        reach += up_to or 1
        if not up_to and (last_rows is None or reach <= last_rows):
            found += pattern.needles
    return sorted(dict.fromkeys(found), key=rarity, reverse=True)[:_NEEDLES_TRIED]


def _pieces(rows: Items, parts: Mapping[str, Items], key: str, inside: tuple[str, ...]) -> Iterator[_Piece]:
    for index, row in enumerate(rows):
        here = f"{key}[{index}]"
        if isinstance(row, str):
            yield Pattern(row, here), 0
        elif row.up_to:
            yield Pattern(row.like, f"{here}.like"), row.up_to
        elif row.part in inside:
            raise Mistake(f"the part {row.part!r} contains itself", f"{here}.part")
        elif row.part in parts:
            yield from _pieces(parts[row.part], parts, f"parts.{row.part}", (*inside, row.part))
        else:
            raise Mistake(f"there is no part {row.part!r} under [parts]", f"{here}.part")
