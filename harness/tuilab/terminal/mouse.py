"""The bytes of the mouse, in the form that the program asked for."""

from tuilab.errors import UsageError
from tuilab.terminal.keys import Chord, as_negotiated
from tuilab.terminal.modes import Modes, not_asked_for

Position = tuple[int, int]

BUTTONS = {"left": 0, "middle": 1, "right": 2}
MODIFIERS = {"S": 4, "M": 8, "C": 16}
RELEASE, MOVING, WHEEL_UP, WHEEL_DOWN = 3, 32, 64, 65
# The oldest encodings send each number as one character, after adding this.
OFFSET = 32
FARTHEST = {"": 255 - OFFSET, "utf8": 2047 - OFFSET}


def button_code(button: str) -> int:
    """Such as "left", or "C-left" with Ctrl held."""
    *held, name = str(button).split("-")
    if name not in BUTTONS or not set(held) <= set(MODIFIERS):
        raise UsageError(
            f"unknown button {button!r}. It is left, middle or right, after any of C-, M- and S-"
        )
    return BUTTONS[name] + sum(MODIFIERS[letter] for letter in set(held))


def click(button: int, place: Position, modes: Modes) -> bytes:
    return drag(button, place, place, modes)


def drag(button: int, start: Position, end: Position, modes: Modes) -> bytes:
    """Passes through each cell on the straight way, for a program that asked to hear of moves."""
    _require_mouse(modes)
    if modes.mouse_events == "press":
        return _report(button & RELEASE, start, modes)
    steps = max(abs(end[0] - start[0]), abs(end[1] - start[1])) * (modes.mouse_events != "click")
    way = [
        (
            start[0] + round((end[0] - start[0]) * step / steps),
            start[1] + round((end[1] - start[1]) * step / steps),
        )
        for step in range(1, steps + 1)
    ]
    moves = [_report(button + MOVING, place, modes) for place in way]
    return b"".join([_report(button, start, modes), *moves, _report(button, end, modes, released=True)])


def wheel(notches: int, place: Position, modes: Modes) -> bytes:
    if not modes.mouse and modes.alternate and modes.alternate_scroll:
        return as_negotiated(Chord("Down" if notches > 0 else "Up"), modes).encode() * abs(notches)
    _require_mouse(modes)
    return _report(WHEEL_DOWN if notches > 0 else WHEEL_UP, place, modes) * abs(notches)


def _require_mouse(modes: Modes) -> None:
    if not modes.mouse:
        raise not_asked_for("the mouse", "mouse")


def _report(button: int, place: Position, modes: Modes, released: bool = False) -> bytes:
    column, row = place[0] + 1, place[1] + 1
    if modes.mouse_encoding == "sgr":
        return f"\x1b[<{button};{column};{row}{'m' if released else 'M'}".encode()
    if released:
        button |= RELEASE
    if modes.mouse_encoding == "urxvt":
        return f"\x1b[{button + OFFSET};{column};{row}M".encode()
    if max(column, row) > (farthest := FARTHEST[modes.mouse_encoding]):
        raise UsageError(f"the program asked for a mouse encoding that ends at column and row {farthest - 1}")
    numbers = "".join(chr(number + OFFSET) for number in (button, column, row))
    return b"\x1b[M" + numbers.encode("utf-8" if modes.mouse_encoding else "latin-1")
