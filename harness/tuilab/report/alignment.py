"""Which rows of two screens belong together, under the same masks as the comparison."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from tuilab.states.rules import stable_rows


class FacingRows(NamedTuple):
    """A row of each screen by its number, or None where only the other has one."""

    left: int | None
    right: int | None
    differs: bool


def aligned(left: str, right: str, volatile: Sequence[str]) -> Iterator[FacingRows]:
    old, new = stable_text(left, volatile), stable_text(right, volatile)
    # A run of blank rows is no reason to pair the rows around it.
    matcher = difflib.SequenceMatcher(lambda key: not key, old, new, autojunk=False)
    for _, a, b, c, d in matcher.get_opcodes():
        for one, other in zip_longest(range(a, b), range(c, d)):
            keys = ["" if at is None else rows[at] for rows, at in ((old, one), (new, other))]
            yield FacingRows(one, other, keys[0] != keys[1])


def stable_text(text: str, volatile: Sequence[str]) -> list[str]:
    """Each row without what is volatile. A pattern may reach over rows, so it sees the whole text."""
    for pattern in volatile:
        text = re.sub(pattern, lambda found: "\n" * found[0].count("\n"), text, flags=re.MULTILINE)
    return ["".join(stable_rows(row, ())) for row in text.split("\n")]
