"""Whether a rate has moved by more than chance explains, and how many trials it takes to tell."""

from fractions import Fraction
from itertools import count
from math import comb

Rate = tuple[int, int]
"""How often something happened, and of how many trials."""

LEVEL = Fraction(1, 1000)
"""At most this share of comparisons of an unchanged rate raise an alarm, so a book may have dozens."""


def differ(one: Rate, other: Rate) -> bool:
    """Fisher's exact test, two-sided."""
    (seen, size), (other_seen, other_size) = one, other
    total = seen + other_seen
    ways = [comb(size, k) * comb(other_size, total - k) for k in range(min(size, total) + 1)]
    return Fraction(sum(each for each in ways if each <= ways[seen]), sum(ways)) <= LEVEL


ENOUGH_TRIALS = next(size for size in count(1) if differ((0, size), (size, size)))
"""The fewest, on each side, that tell "never" from "always"."""


def trials_to_tell(now: Rate, before: Rate | None) -> int:
    """More than usual where a rate seems to have moved, and `before` has few trials."""
    if before is None or differ(before, now) or abs(now[0] / now[1] - before[0] / before[1]) <= 0.5:
        return ENOUGH_TRIALS
    # Against one or two trials it would take hundreds.
    return next(
        (size for size in range(ENOUGH_TRIALS, 50) if differ((0, before[1]), (size, size))), ENOUGH_TRIALS
    )
