"""What a program has asked of its terminal."""

import re
from functools import lru_cache
from typing import NamedTuple

from tuilab.errors import UsageError


class Modes(NamedTuple):
    alternate: bool = False
    """The alternate screen is shown."""
    cursor_visible: bool = True
    cursor_shape: int = 0
    """The number in `CSI n SP q`. 0 is the terminal's own."""
    autowrap: bool = True
    paste: bool = False
    focus: bool = False
    mouse: bool = False
    mouse_events: str = ""
    """One of "press", "click" (also releases), "drag" (also moves with a button down) and "motion"."""
    mouse_encoding: str = ""
    """One of "sgr", "urxvt" and "utf8"; empty for the oldest."""
    alternate_scroll: bool = False
    """On the alternate screen, the wheel is to send arrow keys."""
    application_cursor: bool = False
    application_keypad: bool = False
    modify_other_keys: int = 0
    kitty_keys: int = 0
    """The flags of the kitty keyboard protocol."""


AT_START = Modes()

SWITCHES = {
    1: "application_cursor",
    7: "autowrap",
    25: "cursor_visible",
    66: "application_keypad",
    1004: "focus",
    1007: "alternate_scroll",
    2004: "paste",
    **dict.fromkeys((47, 1047, 1049), "alternate"),
}
MOUSE_EVENTS = {9: "press", 1000: "click", 1002: "drag", 1003: "motion"}
# Programs ask for several, and the best one counts.
MOUSE_ENCODINGS = {1006: "sgr", 1015: "urxvt", 1005: "utf8"}
FRAME = 2026
DEEPEST_STACK = 64
REQUEST = r"\[\?[\d;]*+[hl]|\[>[\d;]*+[mn]|\[[<=>][\d;]*+u|\[\d*+ q|\[!p|[c=>]"
"""What follows the ESC of a sequence that `ModeTracker` takes."""


def not_asked_for(what: str, mode: str) -> UsageError:
    return UsageError(
        f"the program has not asked for {what}, so a terminal would send it nothing. "
        f"If it is still starting, call expect_modes({mode}=True) first"
    )


@lru_cache(maxsize=4096)
def numbers_in(parameters: str) -> tuple[int, ...]:
    """At least one. One that is left out is 0."""
    return tuple(int(re.sub(r"\D", "", part)[:9] or 0) for part in parameters.split(";"))


class ModeTracker:
    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self.modes = AT_START
        self.in_frame = False
        self._encodings: set[int] = set()
        # The main and the alternate screen have a stack each.
        self._kitty_stacks = {False: [0], True: [0]}

    def apply(self, request: str) -> None:
        """`request` matches REQUEST."""
        numbers = numbers_in(request)
        first, second, *_ = *numbers, 0
        stack = self._kitty_stacks[self.modes.alternate]
        match request[1:2], request[-1]:
            case "?", final:
                for number in numbers:
                    self._switch(number, final == "h")
            case ">", "u":
                stack[:] = [0, *stack[1:][-DEEPEST_STACK:], first & 31]
            case "<", "u":
                stack[:] = stack[: -(first or 1)] or [0]
            case "=", "u":
                stack[-1] = {2: stack[-1] | first, 3: stack[-1] & ~first}.get(second, first) & 31
            case ">", final if first in (0, 4):
                self._set(modify_other_keys=second if final == "m" and first else 0)
            case _, "q":
                self._set(cursor_shape=first)
            case "!", _:
                self._set(cursor_visible=True, application_cursor=False, application_keypad=False)
            case "", "c":
                self._reset()
            case "", final:
                self._set(application_keypad=final == "=")
        if (flags := self._kitty_stacks[self.modes.alternate][-1]) != self.modes.kitty_keys:
            self._set(kitty_keys=flags)

    def _switch(self, number: int, on: bool) -> None:
        if number == FRAME:
            self.in_frame = on
        elif number in SWITCHES:
            self._set(**{SWITCHES[number]: on})
        elif number in MOUSE_EVENTS:
            self._set(mouse=on, mouse_events=MOUSE_EVENTS[number] if on else "")
        elif number in MOUSE_ENCODINGS:
            (self._encodings.add if on else self._encodings.discard)(number)
            names = (name for code, name in MOUSE_ENCODINGS.items() if code in self._encodings)
            self._set(mouse_encoding=next(names, ""))

    def is_on(self, number: int) -> bool | None:
        """None for a mode that is not known."""
        if number in SWITCHES:
            return bool(getattr(self.modes, SWITCHES[number]))
        if number in MOUSE_EVENTS:
            return self.modes.mouse_events == MOUSE_EVENTS[number]
        if number in MOUSE_ENCODINGS:
            return number in self._encodings
        return self.in_frame if number == FRAME else None

    def _set(self, **changes: bool | int | str) -> None:
        self.modes = self.modes._replace(**changes)  # type: ignore[arg-type]
