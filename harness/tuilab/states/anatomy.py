"""What can be told of a regular expression without running it."""

import re
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]
from typing import Any

Needles = tuple[str, ...]
"""Texts of which a match holds at least one."""

_Node = tuple[Any, Any]
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_ONE_WAY = ("LITERAL", "NOT_LITERAL", "ANY", "IN", "AT")
_LENGTHS = (2**20, 2**12, 512, 256, 200, 128, 100, 64)
# Trying this many ways takes `re` well under a second.
_MOST_WAYS = 2**25
_MOST_NEEDLES = 8


class Anatomy:
    def __init__(self, source: str) -> None:
        self._tree = _parser.parse(source)

    def safe_length(self) -> int:
        """The longest text in which a search surely ends soon. -1 if there is none."""
        nodes = list(self._tree)
        is_anchored = nodes[:1] == [(_parser.AT, _parser.AT_BEGINNING)]
        starts_once = is_anchored and not self._tree.state.flags & re.MULTILINE
        safe = (n for n in _LENGTHS if _ways(nodes, n) * (1 if starts_once else n) <= _MOST_WAYS)
        return next(safe, -1)

    def needles(self) -> list[Needles]:
        return list(_needles(self._tree, bool(self._tree.state.flags & re.IGNORECASE)))


def rarity(needles: Needles) -> float:
    """A guess. Few screens hold a long word or a symbol, and most hold blanks and the edges of a box."""
    weights = (sum(1 if one < "▀" else 3 for one in set(text) - {" "}) for text in needles)
    return min(weights) - len(needles) / 4


def _ways(nodes: list[_Node], length: int) -> int:
    """At most how many ways there are to try them at one place. Any number over the limit stands for all."""
    total, following = 1, None
    for code, value in reversed(nodes):
        if code.name in _REPEATS:
            least, most, body = value
            each, times = _ways(body, length), min(most, max(length, least))
            if _gives_nothing_back(body, following):
                total += times
            else:
                # A long run counts too, although there is only one way through it.
                total *= (times - least + 1) * each ** min(times, _MOST_WAYS.bit_length()) + least // 64
        elif code.name == "BRANCH":
            total *= sum(_ways(one, length) for one in value[1])
        elif code.name in ("SUBPATTERN", "ASSERT", "ASSERT_NOT"):
            total *= _ways(value[-1], length)
        elif code.name not in _ONE_WAY:
            return _MOST_WAYS + 1
        following = value if code.name == "LITERAL" else None
    return min(total, _MOST_WAYS + 1)


def _gives_nothing_back(repeated: list[_Node], following: int | None) -> bool:
    """Padding before another character, which can only follow the whole of it."""
    return list(repeated) == [(_parser.LITERAL, ord(" "))] and following not in (None, ord(" "))


def _needles(nodes: list[_Node], any_case: bool) -> Iterator[Needles]:
    run = ""
    for code, value in nodes:
        if code.name == "LITERAL" and not (any_case and chr(value).lower() != chr(value).upper()):
            run += chr(value)
            continue
        if run:
            yield (run,)
        run = ""
        yield from _needles_inside(code.name, value, any_case)
    if run:
        yield (run,)


def _needles_inside(name: str, value: Any, any_case: bool) -> Iterator[Needles]:
    if name == "SUBPATTERN":
        yield from _needles(value[-1], any_case or bool(value[1] & re.IGNORECASE))
    elif name == "ASSERT" or (name in _REPEATS and value[0]):
        yield from _needles(value[-1], any_case)
    elif name in ("BRANCH", "IN"):
        choices = value[1] if name == "BRANCH" else [[one] for one in value]
        best = [max(_needles(one, any_case), key=rarity, default=()) for one in choices]
        if all(best) and len(either := sum(best, ())) <= _MOST_NEEDLES:
            yield either
