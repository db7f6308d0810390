import pytest
from samples import result, screen, step

from tuilab.results.compare import behaviour_differences, differences
from tuilab.results.judge import baseline_for, combine_trials, judge
from tuilab.results.result import Machine, exit_status
from tuilab.results.steps import Act


def aspects(before, after):
    return [one.aspect for one in differences(before, after)]


def test_dates_timings_and_rates_are_no_difference():
    def run(date, took, rate):
        steps = [step(events=[Act("expect_text", ["a"], took=took)])]
        return result(
            steps=steps, seconds=took, rates=rate, machine=Machine(date, "x", "CI", "3.6a", "portable")
        )

    assert aspects(run("2027-01-01", 0.1, {}), run("2027-05-05", 9.0, {})) == []
    assert aspects(run("2027-01-01", 0.1, {"lost": (1, 9)}), run("2027-01-01", 0.1, {"lost": (7, 9)})) == []


@pytest.mark.parametrize(
    ("before", "after", "marks", "expected"),
    [
        ("ab", "ba", {}, ["records"]),
        ("ab", "ba", {"unordered": True}, []),
        ("ab", "abb", {"unordered": True}, ["records"]),
        ("ab", "axb", {"racing": ["x"]}, []),
        ("ab", "ayb", {"racing": ["x"]}, ["records"]),
    ],
)
def test_only_racing_records_may_move(before, after, marks, expected):
    assert aspects(*(result(steps=[step(records=one, **marks)]) for one in (before, after))) == expected


def test_true_is_not_one():
    assert aspects(result(observed={"n": True}), result(observed={"n": 1})) == ["observation"]


def test_a_screen_differs_outside_its_volatile_cells_and_is_no_behaviour():
    def shown(text):
        return result(screens=[screen(text, volatile=[r"\d+s"])])

    assert aspects(shown("Working 9s  esc"), shown("Working 10s esc")) == []
    assert aspects(shown("Working 9s"), shown("Thinking 9s")) == ["screen"]
    assert behaviour_differences(shown("Working 9s"), shown("Thinking 9s")) == []


def test_the_baseline_is_the_own_key_else_the_nearest_earlier_release():
    accepted = [result(release=one) for one in ("1.2.0", "1.9.0", "1.10.0")]
    accepted += [result(release="1.9.5", os="macos"), result(release="1.9.5", model="real")]
    found = [baseline_for(result(release=one).key, accepted) for one in ("1.10.0", "1.9.9", "1.1.0")]
    assert [one and one.release for one in found] == ["1.10.0", "1.9.0", None]


def test_a_build_prefers_its_own_result():
    own = result(source="bin-abc")
    assert baseline_for(own.key, [own, result()]) is own


@pytest.mark.parametrize(
    ("now", "baseline", "outcome"),
    [
        (result(observed={"a": 1}), result(observed={"a": 2}), "changed"),
        (result(observed={"a": 1}), result("unsupported"), "holds"),
        (result("fails", failed_at="x"), result("known-fault", failed_at="x"), "known-fault"),
        (result("fails", failed_at="y"), result("known-fault", failed_at="x"), "fails"),
        (result(), result("known-fault", failed_at="x"), "fixed"),
        (result("fails", after=[Act("expect_text")]), result("known-fault"), "fails"),
        (
            result("fails", failed_at="x"),
            result("known-fault", failed_at="x", steps=[step("x", known_fault="old")]),
            "fails",
        ),
        (result("error", failed_at="x"), result("known-fault", failed_at="x"), "error"),
    ],
)
def test_outcome_against_a_baseline(now, baseline, outcome):
    assert judge(now, baseline).outcome == outcome


def test_trials_that_disagree_are_flaky_and_show_the_failure():
    combined = combine_trials([result(), result("fails"), result()])
    assert (combined.outcome, combined.agreeing, combined.trials) == ("flaky", 2, 3)
    assert combined.failure


def test_a_trial_that_could_not_run_is_an_error_and_not_a_flake():
    assert combine_trials([result(), result("error")]).outcome == "error"
    assert combine_trials([result("error"), result("fails")]).outcome == "fails"


def test_rates_add_up():
    combined = combine_trials([result(rates={"lost": (lost, 1)}) for lost in (1, 0, 1)])
    assert (combined.outcome, combined.rates) == ("holds", {"lost": (2, 3)})


@pytest.mark.parametrize(
    ("outcomes", "usual", "strict"),
    [
        (["holds", "fixed"], 0, 0),
        (["known-fault"], 0, 1),
        (["unsupported"], 0, 1),
        (["changed"], 1, 1),
        (["flaky"], 1, 1),
        (["error", "holds"], 3, 3),
        (["error", "fails"], 1, 1),
        ([], 3, 3),
    ],
)
def test_exit_status(outcomes, usual, strict):
    results = [result(outcome) for outcome in outcomes]
    assert (exit_status(results), exit_status(results, strict=True)) == (usual, strict)
