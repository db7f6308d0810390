"""Refuses the arguments that a terminal cannot take."""

from collections.abc import Sequence

from tuilab.errors import UsageError

LARGEST_SIDE = 2000
LARGEST_INPUT = 16 << 20
MOST_KEYS = 2000


def check_count(what: str, count: int, least: int) -> None:
    if not isinstance(count, int) or not least <= count <= MOST_KEYS:
        raise UsageError(f"the {what} must be a whole number from {least} to {MOST_KEYS}, not {count!r}")


def check_size(size: tuple[int, int]) -> None:
    is_pair = isinstance(size, Sequence) and len(size) == 2
    if not is_pair or not all(isinstance(side, int) and 1 <= side <= LARGEST_SIDE for side in size):
        raise UsageError(f"the size must be (columns, rows), each from 1 to {LARGEST_SIDE}, not {size!r}")


def checked_seconds(seconds: float) -> float:
    if not isinstance(seconds, int | float) or not seconds >= 0:
        raise UsageError(f"a time must be a number of seconds, 0 or more, not {seconds!r}")
    return seconds


def encoded(text: str, verb: str) -> bytes:
    if not isinstance(text, str):
        raise UsageError(f"{verb}() takes a string, not {text.__class__.__name__}")
    try:
        data = text.encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        raise UsageError(f"cannot {verb} character {error.start} of the text: {error.reason}") from None
    if len(data) > LARGEST_INPUT:
        raise UsageError(f"{len(data)} bytes are too many to {verb}; the limit is {LARGEST_INPUT}")
    return data
