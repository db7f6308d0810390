import itertools
import math

import pytest
from samples import result, step

from tuilab.errors import TuilabError, UsageError
from tuilab.runner.bisect import Bisection

RELEASES = [f"1.{minor}.0" for minor in range(40)]


def bisect(at_minor):
    """Gives the boundary, and the releases that were installed to find it."""
    installed = set()

    def measure(releases, _cases):
        installed.update(releases)
        return {release: [at_minor(RELEASES.index(release), release)] for release in releases}

    return Bisection(RELEASES, measure, lambda _: None).run(), installed


@pytest.mark.parametrize("change", range(1, 40))
@pytest.mark.parametrize(("old", "new"), [("holds", "fails"), ("fails", "holds"), ("unsupported", "holds")])
def test_it_finds_any_boundary_in_either_direction_in_log_installs(change, old, new):
    found, installed = bisect(lambda minor, release: result(old if minor < change else new, release))
    assert (found.before, found.after) == (RELEASES[change - 1], RELEASES[change])
    assert len(installed) <= math.ceil(math.log2(len(RELEASES))) + 2


def test_another_change_on_the_way_does_not_mislead_it():
    def at(minor, release):
        return result(
            release=release, observed={"row": minor >= 30}, steps=[step(records=["a"] * (minor // 7))]
        )

    found, _ = bisect(at)
    assert (found.after, [one.aspect for one in found.differences]) == ("1.30.0", ["observation"])


@pytest.mark.parametrize("obstacle", ["error", "flaky", "unsupported"])
def test_releases_that_cannot_be_judged_widen_the_range(obstacle):
    def at(minor, release):
        return result(obstacle if minor in (5, 19, 20, 21) else "holds" if minor < 20 else "fails", release)

    found, _ = bisect(at)
    assert (found.before, found.after, list(found.skipped)) == ("1.18.0", "1.22.0", RELEASES[19:22])


def test_a_release_that_misled_once_is_caught_by_the_confirmation():
    lies = itertools.chain([True], itertools.repeat(False))

    def at(minor, release):
        return result("fails" if minor >= 30 or (minor == 20 and next(lies)) else "holds", release)

    assert bisect(at)[0].after == "1.30.0"


def test_it_says_when_the_value_changes_again():
    found, _ = bisect(lambda minor, release: result(release=release, observed={"n": minor // 15}))
    assert (found.after, found.changes_again) == ("1.15.0", True)


def test_equal_ends_are_wrong_usage_and_a_broken_end_is_an_error():
    with pytest.raises(UsageError, match=r"the same on 1\.0\.0 and 1\.39\.0"):
        bisect(lambda _, release: result(release=release))
    with pytest.raises(TuilabError, match=r"1\.0\.0 cannot be an end"):
        bisect(lambda minor, release: result("holds" if minor else "error", release))


def test_a_release_that_fails_at_another_step_is_not_the_answer():
    def at(minor, release):
        return result("fails" if minor == 20 or minor >= 33 else "holds", release, failed_at="AB"[minor > 20])

    assert bisect(at)[0].after == "1.33.0"
