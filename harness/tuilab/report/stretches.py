"""Neighbouring releases on which something is alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tuilab.results.compare import behaviour_differences
from tuilab.results.result import Result

NOT_MEASURED = "not measured"
Pair = tuple[Result, Result]
"""One case on an older release and on a newer one."""


@dataclass(eq=False)
class Stretch[T]:
    by_release: dict[str, T]
    """Oldest first."""
    previous: Stretch[T] | None

    @property
    def releases(self) -> list[str]:
        return list(self.by_release)

    @property
    def oldest(self) -> T:
        return next(iter(self.by_release.values()))

    @property
    def newest(self) -> T:
        return next(reversed(self.by_release.values()))

    def __str__(self) -> str:
        first, *later = self.by_release
        return f"{first} to {later[-1]}" if later else first


def stretches[T](by_release: Mapping[str, T], alike: Callable[[T, T], bool]) -> list[Stretch[T]]:
    folded: list[Stretch[T]] = []
    for release, one in by_release.items():
        if folded and alike(folded[-1].newest, one):
            folded[-1].by_release[release] = one
        else:
            folded.append(Stretch({release: one}, folded[-1] if folded else None))
    return folded


def measured(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if result.outcome != NOT_MEASURED]


def pairs(older: Sequence[Result], newer: Sequence[Result]) -> list[Pair]:
    """The cases of one fact that were measured on both releases."""
    by_case = {result.case_id: result for result in measured(older)}
    return [(by_case[result.case_id], result) for result in measured(newer) if result.case_id in by_case]


def behave_alike(older: Sequence[Result], newer: Sequence[Result]) -> bool:
    both = pairs(older, newer)
    return len(measured(older)) == len(measured(newer)) == len(both) and not any(
        behaviour_differences(*pair) for pair in both
    )
