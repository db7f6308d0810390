"""The shape of a screen's last rows, matched from the bottom upward."""

from collections.abc import Iterator, Mapping, Sequence

from tuilab.states.pattern import Pattern
from tuilab.states.rows import Rows
from tuilab.states.rule_file import Gap, Mistake

Items = Sequence[str | Gap]
_Piece = tuple[Pattern, int]
"""A pattern, and how many rows may match it; 0 for exactly one."""


class Shape:
    def __init__(self, rows: Items, parts: Mapping[str, Items], key: str) -> None:
        self._upward = list(_pieces(rows, parts, key, ()))[::-1]
        self.sources = [pattern.source for pattern, _ in self._upward]

    def top_in(self, rows: Rows) -> int | None:
        """The index of the first row of the shape, if the rows end in it.

        A gap is as short as it can be, except one at the very top, which takes all that it can.
        """
        return self._match(rows, 0, len(rows.texts), set())

    def _match(self, rows: Rows, position: int, end: int, tried: set[tuple[int, int]]) -> int | None:
        for index in range(position, len(self._upward)):
            pattern, up_to = self._upward[index]
            if up_to:
                return self._match_gap(rows, index, end, tried)
            if not (end and rows.match(pattern, end - 1)):
                return None
            end -= 1
        return end

    def _match_gap(self, rows: Rows, position: int, end: int, tried: set[tuple[int, int]]) -> int | None:
        pattern, up_to = self._upward[position]
        if position + 1 == len(self._upward):
            highest = max(end - up_to, 0)
            while end > highest and rows.match(pattern, end - 1):
                end -= 1
            return end
        above, above_up_to = self._upward[position + 1]
        for start in range(end, max(end - up_to, 0) - 1, -1):
            if start < end and not rows.match(pattern, start):
                break
            if not above_up_to and not (start and rows.match(above, start - 1)):
                continue
            # Without this memory, the time would grow with the product of the gaps' lengths.
            if (position, start) not in tried:
                tried.add((position, start))
                if (top := self._match(rows, position + 1, start, tried)) is not None:
                    return top
        return None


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
