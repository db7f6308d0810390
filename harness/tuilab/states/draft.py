"""Reads the text in an agent's input box."""

from tuilab.errors import Mistake
from tuilab.states.attributes import attribute_at
from tuilab.states.pattern import Pattern
from tuilab.states.rows import Rows
from tuilab.states.rule_file import DraftRule

_ROWS_SEARCHED = 150


class DraftReader:
    def __init__(self, source: DraftRule) -> None:
        self._box = Pattern(f"(?m){source.box}", "draft.box")
        if "draft" not in self._box.groups:
            raise Mistake("needs a group (?P<draft>…)", "draft.box")
        self._margin = Pattern(source.margin, "draft.margin")
        self._edge = Pattern(source.edge or "$", "draft.edge")
        self._placeholder = Pattern(source.placeholder, "draft.placeholder") if source.placeholder else None

    def read(self, rows: Rows) -> str:
        first, text = _searched(rows)
        boxes = self._box.find_all(text)
        if not boxes or not (shown := boxes[-1]["draft"]):
            return ""
        start = boxes[-1].start("draft")
        row, column = first + text.count("\n", 0, start), start - text.rfind("\n", 0, start) - 1
        top, *further = map(self._without_edge, shown.split("\n"))
        if not any(further) and self._is_placeholder(top.strip()):
            return ""
        lines = [_typed(rows, top, column, row)]
        for number, line in enumerate(further, row + 1):
            indent = margin.end() if (margin := self._margin.search(line)) else 0
            lines.append(_typed(rows, line[indent:], indent, number))
        draft = "\n".join(lines).strip()
        return "" if self._is_placeholder(draft) else draft

    def rows_above(self, rows: Rows) -> list[str]:
        """Those above the box, or all where there is none."""
        first, text = _searched(rows)
        boxes = self._box.find_all(text)
        return rows.with_blanks[: first + text.count("\n", 0, boxes[-1].start()) if boxes else None]

    def _is_placeholder(self, text: str) -> bool:
        return bool(self._placeholder and self._placeholder.search(text))

    def _without_edge(self, line: str) -> str:
        return line[: edge.start()] if (edge := self._edge.search(line)) else line


def _searched(rows: Rows) -> tuple[int, str]:
    """The last rows, with the number of the first of them."""
    end = rows.number(len(rows.texts) - 1) + 1 if rows.texts else 0
    first = max(end - _ROWS_SEARCHED, 0)
    return first, "\n".join(rows.with_blanks[first:end])


def _typed(rows: Rows, line: str, column: int, row: int) -> str:
    """Without the faint end, which the agent suggests."""
    whole = end = len(line := line.rstrip(" "))
    while end and rows.styled and attribute_at(rows.styled, (column + end - 1, row), "faint"):
        end -= 1
    # A cursor that the agent draws itself stands on the suggestion's first letter, which is then not faint.
    if 0 < end < whole and attribute_at(rows.styled, (column + end - 1, row), "reverse"):
        end -= 1
    return line[:end].rstrip(" ")
