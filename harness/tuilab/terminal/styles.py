"""Styles, and the one reading of the codes (SGR) that set them."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tuilab.terminal.escapes import ESCAPE


class Style(NamedTuple):
    """A colour is "default", a name such as "red" or "brightblue", or "#rrggbb"."""

    fg: str = "default"
    bg: str = "default"
    bold: bool = False
    faint: bool = False
    italic: bool = False
    underline: bool = False
    reverse: bool = False
    strike: bool = False
    blink: bool = False
    hidden: bool = False
    overline: bool = False

    @property
    def shows_on_a_space(self) -> bool:
        return self.bg != "default" or self.reverse or self.underline or self.strike or self.overline


PLAIN = Style()
Changes = Mapping[str, str | bool]

SGR = re.compile(r"\x1b\[([0-9;:]*)m")
HUES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
FOREGROUNDS = {"default": 39} | {
    prefix + hue: first + index
    for prefix, first in (("", 30), ("bright", 90))
    for index, hue in enumerate(HUES)
}
# The codes that turn each attribute on and off.
SWITCHES = {
    "bold": (1, 22),
    "faint": (2, 22),
    "italic": (3, 23),
    "underline": (4, 24),
    "blink": (5, 25),
    "reverse": (7, 27),
    "hidden": (8, 28),
    "strike": (9, 29),
    "overline": (53, 55),
}
# tmux captures 53 as 5:3.
SYNONYMS = {"5:3": "53", "6": "5", "21": "4", "4:0": "24", **{f"4:{shape}": "4" for shape in range(1, 6)}}
# The first 16 of the 256 numbered colours, as xterm has them.
PALETTE = (
    *("#000000", "#cd0000", "#00cd00", "#cdcd00", "#0000ee", "#cd00cd", "#00cdcd", "#e5e5e5"),
    *("#7f7f7f", "#ff0000", "#00ff00", "#ffff00", "#5c5cff", "#ff00ff", "#00ffff", "#ffffff"),
)


@functools.lru_cache(maxsize=4096)
def restyled(style: Style, escape: str) -> Style:
    return style._replace(**changes_by(escape))  # type: ignore[arg-type]


@functools.lru_cache(maxsize=4096)
def changes_by(escape: str) -> Changes:
    """The attributes of `Style` that any escape sequence sets, with their new values."""
    changes: dict[str, str | bool] = {}
    if sgr := SGR.fullmatch(escape):
        for code in _codes(sgr[1]):
            changes |= _changes(SYNONYMS.get(code, code))
    return changes


def _codes(parameters: str) -> Iterator[str]:
    """One code at a time, a colour joined to its arguments by colons."""
    remaining = iter(parameters.split(";"))
    for parameter in remaining:
        code = parameter.lstrip("0") or "0"
        if code in ("38", "48", "58"):
            mode = next(remaining, "")
            yield ":".join([code, mode, *(next(remaining, "") for _ in range(3 if mode == "2" else 1))])
        else:
            yield code


def _changes(code: str) -> Changes:
    number, *arguments = (int(part[:9] or 0) for part in code.split(":"))
    if arguments:
        colour = _colour(*arguments) if number in (38, 48) else None
        return {"fg" if number == 38 else "bg": colour} if colour else {}
    if number == 0:
        return PLAIN._asdict()
    for name, foreground in FOREGROUNDS.items():
        if number in (foreground, foreground + 10):
            return {"fg" if number == foreground else "bg": name}
    return {name: number == on for name, (on, off) in SWITCHES.items() if number in (on, off)}


def _colour(mode: int, *values: int) -> str | None:
    if max(values, default=256) > 255:
        return None
    if mode == 5:
        return numbered_colour(values[0])
    # The form 38:2::r:g:b has a colour space first.
    return f"#{bytes(values[:4][-3:]).hex()}" if mode == 2 and len(values) >= 3 else None


def numbered_colour(index: int) -> str:
    if index < 16:
        return PALETTE[index]
    if index >= 232:
        return f"#{bytes([8 + 10 * (index - 232)] * 3).hex()}"
    steps = ((index - 16) // 36, (index - 16) // 6 % 6, (index - 16) % 6)
    return f"#{bytes(step and 55 + 40 * step for step in steps).hex()}"


@functools.lru_cache(maxsize=4096)
def escape_for(style: Style) -> str:
    """The sequence that sets this style, whatever the style before."""
    codes = [0, *(on for name, (on, _) in SWITCHES.items() if getattr(style, name))]
    for colour, offset in ((style.fg, 0), (style.bg, 10)):
        if colour.startswith("#"):
            codes += [38 + offset, 2, *bytes.fromhex(colour[1:])]
        elif colour != "default":
            codes.append(FOREGROUNDS[colour] + offset)
    return f"\x1b[{';'.join(map(str, codes))}m"


def without_unseen_spaces(capture: str) -> str:
    """Drops the spaces that end a row, unless their style makes them visible."""
    if "\x1b" not in capture:
        return "\n".join([row.rstrip(" ") for row in capture.split("\n")])
    rows, style = [], PLAIN
    for row in capture.split("\n"):
        for escape in ESCAPE.findall(row):
            style = restyled(style, escape)
        rows.append(row if style.shows_on_a_space else row.rstrip(" "))
    return "\n".join(rows)
