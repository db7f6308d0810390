from math import comb

import pytest

from tuilab.results.rates import ENOUGH_TRIALS, LEVEL, differ, trials_to_tell


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ((0, 3), (3, 3), False),
        ((0, 6), (6, 6), False),
        ((0, 7), (7, 7), True),
        ((0, 3), (16, 16), False),
        ((0, 3), (17, 17), True),
        ((4, 10), (6, 10), False),
        ((20, 100), (50, 100), True),
    ],
)
def test_a_rate_differs_only_beyond_chance(one, other, expected):
    assert differ(one, other) == differ(other, one) == expected


@pytest.mark.parametrize("stored", [3, 7, 20])
@pytest.mark.parametrize("chance", [0.1, 0.5, 0.85])
def test_false_alarms_stay_below_the_level_with_the_added_trials(stored, chance):
    def draws(size):
        return [(k, comb(size, k) * chance**k * (1 - chance) ** (size - k)) for k in range(size + 1)]

    alarms = 0
    for before, weight in draws(stored):
        for first, first_weight in draws(ENOUGH_TRIALS):
            size = trials_to_tell((first, ENOUGH_TRIALS), (before, stored))
            for more, more_weight in draws(size - ENOUGH_TRIALS):
                alarms += weight * first_weight * more_weight * differ((before, stored), (first + more, size))
    assert 0 < alarms < LEVEL


def test_trials_are_added_only_for_a_rate_that_seems_to_have_moved():
    assert [trials_to_tell((3, 3), before) for before in (None, (3, 3), (0, 3), (0, 7))] == [7, 7, 17, 7]
