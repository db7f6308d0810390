"""The escape sequences in a capture."""

import re

ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?")
ESCAPE_OR_TEXT = re.compile(rf"({ESCAPE.pattern})|[^\x1b]+")
# tmux captures line drawing as letters, between Shift Out and Shift In.
SHIFTED = re.compile(r"\x0e([^\x0f]*)\x0f?")
LINE_DRAWING = str.maketrans(
    "+,-.0`abcdefghijklmnopqrstuvwxyz{|}~\x0e", "→←↑↓▮◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·\x0f"
)


def with_lines_drawn(capture: str) -> str:
    def draw(shifted: re.Match[str]) -> str:
        return ESCAPE_OR_TEXT.sub(lambda part: part[1] or part[0].translate(LINE_DRAWING), shifted[1])

    return SHIFTED.sub(draw, capture).replace("\x0f", "")
