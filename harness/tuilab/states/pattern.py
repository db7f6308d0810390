"""A regular expression of a rule, whose search cannot hang."""

import regex

from tuilab.errors import UsageError
from tuilab.states.rule_file import Mistake

Match = regex.Match[str]

CPU_SECONDS = 1.0


class Pattern:
    """`re` has no time limit. `regex` has one, and reads the same syntax."""

    def __init__(self, source: str, key: str) -> None:
        try:
            self._compiled = regex.compile(source)
        except (regex.error, OverflowError, RecursionError) as problem:
            raise Mistake(f"not a regular expression ({problem})", key) from None
        self.source, self.groups, self._key = source, self._compiled.groupindex.keys(), key

    def search(self, text: str) -> Match | None:
        # The limit counts the whole process's CPU time, so other threads must not run meanwhile.
        try:
            return self._compiled.search(text, concurrent=False, timeout=CPU_SECONDS)
        except TimeoutError:
            raise self._too_slow(text) from None

    def find_all(self, text: str) -> list[Match]:
        try:
            return list(self._compiled.finditer(text, concurrent=False, timeout=CPU_SECONDS))
        except TimeoutError:
            raise self._too_slow(text) from None

    def blank_out(self, text: str) -> str:
        try:
            return self._compiled.sub(
                lambda one: " " * len(one[0]), text, concurrent=False, timeout=CPU_SECONDS
            )
        except TimeoutError:
            raise self._too_slow(text) from None

    def _too_slow(self, text: str) -> "TooSlow":
        return TooSlow(
            f"the pattern at `{self._key}` backtracks: it had not finished with {len(text):,} characters"
            f" after {CPU_SECONDS:g} s"
        )


class TooSlow(UsageError):
    """A search was given up."""
