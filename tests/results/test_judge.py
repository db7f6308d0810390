import pytest
from msgspec.structs import replace
from samples import result, step

from tuilab.results.judge import baseline_for, combine_trials, judge
from tuilab.results.privacy import Privacy
from tuilab.results.result import Failure, exit_status
from tuilab.results.steps import Act

CLAIM = [Act("expect_text", ["a"])]
BIN = "bin-abc"


def holds(release="1.0.0", **fields):
    return result("holds", release, after=CLAIM, **fields)


def fault(
    outcome="known-fault", release="1.0.0", *, claim='text "a" within 10 s', marked="", status=None, **fields
):
    state = "idle" if status is None else "exited"
    failed = step("x", known_fault=marked, state=state, exit_status=status)
    reason = (marked or "accepted") if outcome == "known-fault" else ""
    failure = Failure(f"expected {claim}\nnearest row {release}", "x", state=state)
    return result(
        outcome, release, failure=failure, reason=reason, steps=[*fields.pop("first", []), failed], **fields
    )


def fixed(release="1.0.0"):
    return result("fixed", release, steps=[step("x", known_fault="why", events=CLAIM)])


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"release": "1.10.0"}, "1.10.0"),
        ({"release": "1.9.9"}, "1.9.0"),
        ({"release": "1.1.0"}, "1.2.0"),
        ({"release": "1.9.0-dev", "source": BIN}, "1.9.0"),
        ({"release": "0.0.0", "source": BIN}, "1.10.0"),
        ({"release": "1.10.0", "os": "macos"}, "1.9.5"),
        ({"release": "1.10.0", "os": "windows"}, "1.10.0"),
        ({"release": "1.10.0", "terminal": "pty"}, "1.9.6"),
        ({"release": "1.10.0", "terminal": "detached"}, "1.10.0"),
        ({"release": "1.9.9", "source": BIN}, "1.9.8"),
        ({"release": "1.10.0", "agent": "other"}, None),
    ],
)
def test_the_baseline_is_the_nearest_result(asked, expected):
    accepted = [result(release=one) for one in ("1.2.0", "1.9.0", "1.10.0")] + [
        result(release="1.9.4", model="real"),
        result(release="1.9.5", os="macos"),
        result(release="1.9.6", terminal="pty"),
        result("unsupported", "1.9.7", lacking="machine"),
        result(release="1.9.8", source="bin-other"),
    ]
    found = baseline_for(result(**asked).key, accepted)
    assert (found and found.release) == expected


def test_a_build_prefers_its_own_result_and_then_one_that_holds():
    own, good = fault(source=BIN), holds(source="bin-good")
    assert baseline_for(own.key, [own, good, holds()]) is own
    assert baseline_for(result(source="bin-new").key, [good, own]) is good


def test_a_baseline_from_elsewhere_is_named():
    assert judge(holds(), holds("1.2.0", os="macos", case="old")).baseline == "fake 1.2.0 macos as old"
    assert judge(holds(terminal="pty"), holds()).baseline == "fake 1.0.0 tmux"


@pytest.mark.parametrize(
    ("now", "baseline", "outcome"),
    [
        (result(observed={"a": 1}), result(observed={"a": 2}), "changed"),
        (result(observed={"a": 1}), result(observed={"a": 1}), "holds"),
        (result(observed={"a": 1}), None, "recorded"),
        (result(observed={"a": 1}), result("unsupported"), "recorded"),
        (holds(), None, "holds"),
        (holds(), result("unsupported"), "holds"),
        (result("error", failed_at="x"), fault(), "error"),
        # Accepted with --differs.
        (fault("fails", "1.1.0", claim='text "a" within 20 s'), fault(), "known-fault"),
        (fault("fails", claim='text "b" within 10 s'), fault(), "fails"),
        (fault("fails", status=-6), fault(), "fails"),
        (fault("fails", status=-6), fault(status=-6), "known-fault"),
        (fault("fails", status=-6), fault(status=0), "fails"),
        (fault("fails", first=[step(records="a")]), fault(first=[step(records="b")]), "fails"),
        (result("fails", failed_at="y"), fault(), "fails"),
        (result("fails", after=CLAIM), result("known-fault", reason="accepted"), "fails"),
        (fault("fails", "1.1.0"), fault(source=BIN), "fails"),
        (fault("fails", source="bin-next"), fault(source=BIN), "known-fault"),
        (holds("1.1.0"), fault(), "fixed"),
        (holds("0.9.0"), fault(), "holds"),
        # Marked by the scenario.
        (fault(marked="why"), None, "known-fault"),
        (fault(marked="why"), fault(marked="why"), "known-fault"),
        (fault(marked="why"), holds(steps=[step("x")]), "known-fault"),
        (fault(marked="why", status=-6), None, "fails"),
        (fault(marked="why", status=-6), fault(marked="why"), "fails"),
        (fault(marked="why", claim="another"), fault(marked="why"), "fails"),
        (fault(marked="why", claim="another", code="new"), fault(marked="why", code="old"), "known-fault"),
        (fault("fails"), fault(marked="why"), "fails"),
        (fault(release="1.1.0", marked="why"), fixed(), "fails"),
        (fault(release="0.9.0", marked="why"), fixed(), "known-fault"),
    ],
)
def test_outcome_against_a_baseline(now, baseline, outcome):
    assert judge(now, baseline).outcome == outcome


@pytest.mark.parametrize(
    ("lacking", "baseline", "usual", "strict"),
    [
        ("release", holds(), 1, 1),
        ("release", fault(), 1, 1),
        ("release", result("unsupported"), 0, 0),
        ("release", None, 0, 1),
        ("machine", holds(), 0, 1),
        ("machine", result("unsupported"), 0, 1),
    ],
)
def test_what_the_baseline_had_may_not_go_missing(lacking, baseline, usual, strict):
    results = [judge(result("unsupported", lacking=lacking), baseline), holds()]
    assert (exit_status(results), exit_status(results, strict=True)) == (usual, strict)


def test_trials_that_disagree_are_flaky_and_show_the_failure():
    combined = combine_trials([result(), result("fails"), result()])
    assert (combined.outcome, combined.agreeing, combined.trials) == ("flaky", 2, 3)
    assert combined.failure


def test_a_trial_that_could_not_run_is_an_error_and_not_a_flake():
    assert combine_trials([result(), result("error")]).outcome == "error"
    assert combine_trials([result("error"), result("fails")]).outcome == "fails"


def trial(lost, other="idle", counted_in_step=True):
    racing = step("race", state="dialog" if lost else "idle", rates=["lost"] * counted_in_step)
    return result(rates={"lost": (lost, 1)}, steps=[step("other", state=other), racing])


@pytest.mark.parametrize("counted_in_step", [True, False])
def test_only_the_step_that_races_is_left_out_of_the_comparison(counted_in_step):
    def run(course, other="idle"):
        return combine_trials([trial(int(lost), other, counted_in_step) for lost in course])

    before = run("1011010")
    assert (before.outcome, before.rates, before.varying) == ("holds", {"lost": (4, 7)}, ["race"])
    assert judge(run("0000000"), before).outcome == "holds"
    assert judge(run("0110100", "busy"), before).differences == ["state of 'other': idle → busy"]


def test_trials_whose_race_went_the_same_way_must_agree():
    assert combine_trials([trial(0), trial(1), trial(1, "busy")]).outcome == "flaky"


def test_a_rate_that_is_no_longer_counted_is_a_change():
    before = holds(rates={"lost": (3, 7)}, trials=7)
    assert judge(replace(before, rates={"new": (3, 7)}), before).differences[0].endswith("3 of 7 → (absent)")
    assert judge(replace(before, rates={}), replace(before, rates={"lost": (1, 2)})).outcome == "holds"


@pytest.mark.parametrize(
    ("outcomes", "usual", "strict"),
    [
        (["holds", "fixed"], 0, 0),
        (["known-fault"], 0, 1),
        (["recorded"], 0, 1),
        (["unsupported"], 3, 1),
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


def test_a_fault_that_was_stored_before_asserts_were_kept_is_still_known():
    launched = [Act("launch")]
    stored = result("known-fault", reason="it is so", after=launched)
    assert judge(result("fails", after=[*launched, Act("assert", ["ok"])]), stored).outcome == "known-fault"
    assert judge(result("fails", after=[*launched, Act("expect_text", ["a"])]), stored).outcome == "fails"


@pytest.mark.parametrize("claim", ["expected records {}", "assert '{}' in added"])
def test_a_fault_is_still_known_where_a_word_of_its_claim_is_the_users_name(monkeypatch, claim):
    monkeypatch.setenv("LOGNAME", "user")
    now = result("fails", failure=Failure(Privacy().text(claim.format("user"))))
    for word, outcome in (("user", "known-fault"), ("tool", "fails")):
        stored = result("known-fault", reason="it is so", failure=Failure(claim.format(word)))
        assert judge(now, stored).outcome == outcome
