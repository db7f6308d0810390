"""What can be told of a regular expression without running it."""

import re
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]
from typing import Any

Needles = tuple[str, ...]
"""Texts of which a row that matches holds at least one. A newline stands for its start or its end."""

_Node = tuple[Any, Any]
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_ONE_WAY = ("LITERAL", "NOT_LITERAL", "ANY", "IN", "AT")
_LENGTHS = (2**20, 2**12, 512, 256, 200, 128, 100, 64)
# Trying this many ways takes `re` well under a second.
_MOST_WAYS = 2**25
_MOST_NEEDLES = 3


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
        return list(dict.fromkeys(_needles(self._tree, bool(self._tree.state.flags & re.IGNORECASE))))


def rarity(needles: Needles) -> int:
    """A guess. Few screens hold a long word or a symbol, and most hold blanks and the edges of a box."""
    weights = (sum(1 if one < "▀" else 3 for one in set(text) - {" "}) for text in needles)
    return min(weights) - len(needles)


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
    """A run of blanks or of letters before some other character, which can only follow all of it."""
    if following is None or len(repeated) != 1:
        return False
    code, value = repeated[0]
    members = value if code.name == "IN" else repeated
    if chr(following).lower() != chr(following).upper():
        return False
    return all(
        (kind.name == "LITERAL" and one != following)
        or (one is _parser.CATEGORY_WORD and not re.match(r"\w", chr(following)))
        for kind, one in members
    )


def _needles(nodes: list[_Node], any_case: bool, runs: Needles = ("",)) -> Iterator[Needles]:
    """`runs` are the texts that can stand right before these nodes."""
    for code, value in nodes:
        texts = _spellings(code.name, value, any_case)
        # `^^` and `$$` match where one does.
        if texts == ("\n",) and any(run.endswith("\n") for run in runs):
            continue
        if texts and len(runs) * len(texts) <= _MOST_NEEDLES:
            runs = tuple(run + text for run in runs for text in texts)
            continue
        if all(runs):
            yield runs
        yield from _needles_inside(code.name, value, any_case, runs)
        runs = texts or ("",)
    if all(runs):
        yield runs


def _spellings(name: str, value: Any, any_case: bool) -> Needles:
    """Each text that the node matches. None where there are too many."""
    if name == "AT":
        return ("\n",) if value in (_parser.AT_BEGINNING, _parser.AT_END) else ()
    if name == "IN":
        members = [_spellings(code.name, one, any_case) for code, one in value]
        return sum(members, ()) if all(members) and len(members) <= _MOST_NEEDLES else ()
    is_exact = name == "LITERAL" and not (any_case and chr(value).lower() != chr(value).upper())
    return (chr(value),) if is_exact else ()


def _needles_inside(name: str, value: Any, any_case: bool, runs: Needles) -> Iterator[Needles]:
    if name == "SUBPATTERN":
        yield from _needles(value[-1], any_case or bool(value[1] & re.IGNORECASE), runs)
    elif name == "ASSERT":
        yield from _needles(value[-1], any_case)
    elif name in _REPEATS and value[0]:
        yield from _needles(value[-1], any_case, runs)
    elif name == "BRANCH":
        best = [max(_needles(one, any_case, runs), key=rarity, default=()) for one in value[1]]
        if all(best) and len(either := tuple(dict.fromkeys(sum(best, ())))) <= 2 * _MOST_NEEDLES:
            yield either
