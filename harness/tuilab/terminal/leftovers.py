"""What a program has left changed in its terminal."""

import re

from tuilab.terminal.modes import AT_START, numbers_in
from tuilab.terminal.styles import PLAIN, SGR, restyled
from tuilab.terminal.window import Window

# They mean nothing while `mouse` is off, and are not worth naming while it is on.
DETAILS = ("mouse_events", "mouse_encoding")
RESETS = re.compile(r"\x1bc|\x1b\[!p")
SCROLL_REGION = re.compile(r"\x1b\[([\d;]*)r")


def leftovers(window: Window) -> list[str]:
    """The names of the modes and the tty's settings that differ, and `style` and `scroll_region`."""
    now = window.screen.modes._asdict() | window.job.settings()
    first = AT_START._asdict() | window.job.first_settings
    names = [name for name in first if now[name] != first[name] and name not in DETAILS]
    recent = RESETS.split(window.output.since(0)[0].decode("latin-1"))[-1]
    if _leaves_a_style(recent):
        names.append("style")
    top, bottom, *_ = *numbers_in(["", *SCROLL_REGION.findall(recent)][-1]), 0
    if top > 1 or 0 < bottom < len(window.screen.rows):
        names.append("scroll_region")
    return names


def _leaves_a_style(output: str) -> bool:
    # Leaving the alternate screen brings back the style from before it.
    style = PLAIN
    for escape in SGR.finditer(output.rpartition("\x1b[?1049l")[2]):
        style = restyled(style, escape[0])
    return style != PLAIN
