"""The grammar of escape sequences: in a capture, and in a program's output."""

import re

ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?")
ESCAPE_OR_TEXT = re.compile(rf"({ESCAPE.pattern})|[^\x1b]+")
# tmux captures line drawing as letters, between Shift Out and Shift In.
SHIFTED = re.compile(r"\x0e([^\x0f]*)\x0f?")
LINE_DRAWING = str.maketrans(
    "+,-.0`abcdefghijklmnopqrstuvwxyz{|}~\x0e", "→←↑↓▮◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·\x0f"
)

# Parts of patterns for output, which comes in pieces. As in tmux, only ST ends a DCS, and any ESC the others.
_STRING_END = r"(?:\x1b\\|(?=[\x18\x1a]|\x1b[^\\]))"
_OSC, _DCS, _OTHER = r"[^\x07\x1b\x18\x1a]*+", r"(?:[^\x1b]++|\x1b[^\\])*+", r"[^\x1b\x18\x1a]*+"
STRING = rf"\](?P<osc>{_OSC})(?:\x07|{_STRING_END})|P(?P<dcs>{_DCS})\x1b\\|[X^_]{_OTHER}{_STRING_END}"
"""What follows the ESC of a control string."""
UNFINISHED = rf"(?P<unfinished>(?:\[[0-?]*+[ -/]*+|[ -/]*+|(?:\]{_OSC}|P{_DCS}|[X^_]{_OTHER})\x1b?)\Z)"
"""What follows the ESC of a sequence whose end has yet to come."""
LONGEST_SEQUENCE = 1 << 20
PASSTHROUGH = "tmux;"


def kept_for_later(unfinished: str) -> str:
    """As in tmux, a sequence that grows too long is read to its end, and means nothing."""
    if len(unfinished) <= LONGEST_SEQUENCE:
        return unfinished
    escapes = len(unfinished) - len(unfinished.rstrip("\x1b"))
    return unfinished[:2] + "?" + "\x1b" * (escapes % 2)


def passed_through(dcs: str) -> str:
    """What a program wrapped so that tmux would hand it to the terminal outside."""
    return dcs.removeprefix(PASSTHROUGH).replace("\x1b\x1b", "\x1b") if dcs.startswith(PASSTHROUGH) else ""


def link_escape(address: str) -> str:
    return f"\x1b]8;;{address}\x1b\\"


def with_lines_drawn(capture: str) -> str:
    def draw(shifted: re.Match[str]) -> str:
        return ESCAPE_OR_TEXT.sub(lambda part: part[1] or part[0].translate(LINE_DRAWING), shifted[1])

    return SHIFTED.sub(draw, capture).replace("\x0f", "")
