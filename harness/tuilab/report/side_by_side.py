"""Two screens next to each other in a console."""

import itertools
import re
import shutil
from collections.abc import Sequence

from rich.cells import cell_len, chop_cells, set_cell_size

from tuilab.report.alignment import aligned
from tuilab.report.console import without_blank_runs
from tuilab.report.markdown import printable
from tuilab.results.steps import Capture

_WIDTH_WITH_NO_TERMINAL = 205


def _column_width() -> int:
    return max((shutil.get_terminal_size((_WIDTH_WITH_NO_TERMINAL, 0)).columns - 5) // 2, 20)


def _columns(rows: Sequence[tuple[str, str, str]]) -> str:
    """Each row is left, a mark, and right."""
    rows = [(printable(left), mark, printable(right)) for left, mark, right in rows]
    width = min(_column_width(), max(cell_len(left) for left, _, _ in rows) or 1)
    lines = []
    for left, mark, right in rows:
        pieces = (_fitted(left, width, mark), _fitted(right, _column_width(), mark))
        for one, other in itertools.zip_longest(*pieces, fillvalue=""):
            lines.append(f"  {set_cell_size(one, width)} {mark} {other}".rstrip())
    return "\n".join(lines)


def _fitted(row: str, width: int, mark: str) -> list[str]:
    """A long row is cut if both sides have it, and otherwise wrapped, so that no difference is hidden."""
    if cell_len(row) > width:
        row = re.sub(r"([─━ ])\1{8,}", r"\1" * 8, row)
    pieces = chop_cells(row, width) or [""]
    return pieces if mark == "≠" or len(pieces) == 1 else [f"{set_cell_size(row, width - 1)}…"]


def side_by_side(names: tuple[str, str], captures: tuple[Capture | None, Capture | None]) -> str:
    """Equal rows face each other, and `≠` marks the others."""
    volatile = [pattern for capture in captures if capture for pattern in capture.volatile]
    texts = [without_blank_runs(one.screen.text).strip("\n") if one else "(no screen)" for one in captures]
    old, new = (dict[int | None, str](enumerate(text.split("\n"))) for text in texts)
    rows = [(names[0], "│", names[1])]
    for pair in aligned(texts[0], texts[1], volatile):
        rows.append((old.get(pair.left, ""), "≠" if pair.differs else "│", new.get(pair.right, "")))
    return _columns(rows)
