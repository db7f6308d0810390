"""A regular expression of a rule, whose search cannot hang."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, cast

lazy import regex

from tuilab.errors import Mistake, UsageError
from tuilab.states.anatomy import Anatomy, Needles

Match = re.Match[str]

CPU_SECONDS = 1.0
_NOT_A_PATTERN = (re.error, OverflowError, RecursionError)


class _Studied(NamedTuple):
    compiled: re.Pattern[str]
    safe_length: int
    needles: list[Needles]


class Pattern:
    """`re` has no time limit. `regex` has one, at several times the cost, so it gets the risky searches."""

    def __init__(self, source: str, key: str) -> None:
        self.source, self._key = source, key
        try:
            self._quick, self._safe_length, self.needles = _studied(source)
        except _NOT_A_PATTERN:
            # Only `regex` lets two groups share a name.
            self._quick, self._safe_length, self.needles = self._limited, -1, []
        self.groups = frozenset(self._quick.groupindex)

    def searcher(self, longest: int) -> Callable[[str], Match | None]:
        """The quickest `search` for texts of up to this length."""
        return self._quick.search if longest <= self._safe_length else self.search

    def finder(self, longest: int) -> Callable[[str], Iterable[Match]]:
        """The same for `find_all`."""
        return self._quick.finditer if longest <= self._safe_length else self.find_all

    def search(self, text: str) -> Match | None:
        if len(text) <= self._safe_length:
            return self._quick.search(text)
        return cast("Match | None", self._within_limit(self._limited.search, text))

    def find_all(self, text: str) -> list[Match]:
        if len(text) <= self._safe_length:
            return list(self._quick.finditer(text))
        return cast("list[Match]", self._within_limit(self._list_matches, text))

    def blank_out(self, text: str) -> str:
        if len(text) <= self._safe_length:
            return self._quick.sub(_blanks, text)
        return str(self._within_limit(partial(self._limited.sub, _blanks), text))

    @cached_property
    def _limited(self) -> Any:
        try:
            return regex.compile(self.source)
        except (regex.error, *_NOT_A_PATTERN) as problem:
            raise Mistake(f"not a regular expression ({problem})", self._key) from None

    def _list_matches(self, text: str, **limit: object) -> list[Match]:
        return list(self._limited.finditer(text, **limit))

    def _within_limit(self, search: Callable[..., Any], text: str) -> Any:
        # The limit counts the whole process's CPU time, so other threads must not run meanwhile.
        try:
            return search(text, concurrent=False, timeout=CPU_SECONDS)
        except TimeoutError:
            raise TooSlow(
                f"the pattern at `{self._key}` backtracks: it had not finished with {len(text):,} characters"
                f" after {CPU_SECONDS:g} s"
            ) from None


class TooSlow(UsageError):
    """A search was given up."""


@lru_cache(maxsize=1024)
def _studied(source: str) -> _Studied:
    """Rules share parts, and so patterns."""
    compiled, anatomy = re.compile(source), Anatomy(source)
    return _Studied(compiled, anatomy.safe_length(), anatomy.needles())


def _blanks(match: Match) -> str:
    return " " * len(match[0])
