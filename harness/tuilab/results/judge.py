"""From trials and a baseline to one outcome."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tuilab.install.releases import release_order
from tuilab.results.compare import (
    behaviour_differences,
    same_verdict,
    step_differences,
    steps_by_name,
    verdict,
)
from tuilab.results.privacy import Privacy
from tuilab.results.rates import trials_to_tell
from tuilab.results.result import Key, Result
from tuilab.results.steps import Step
from tuilab.results.store import unusual


def combine_trials(trials: Sequence[Result]) -> Result:
    # A trial that could not be run says nothing about the agent, so it cannot make a case flaky.
    groups = _agreeing_groups(trial for trial in trials if trial.outcome != "error")
    errors = [trial for trial in trials if trial.outcome == "error"]
    if len(groups) > 1:
        usual, odd = groups[0][0], groups[1][0]
        shown = next((one for one in (usual, odd) if one.failure), odd)
        found = next(filter(None, (_disagreements(one, odd) for one in groups[0])))
        verdicts = Counter(map(verdict, trials)).most_common()
        tally = ", ".join(f"{count} × {name}" for name, count in verdicts if len(verdicts) > 1)
        return replace(
            shown,
            outcome="flaky",
            reason=tally or "the trials saw different things",
            differences=found,
            trials=len(trials),
            agreeing=len(groups[0]),
        )
    if errors and groups and groups[0][0].outcome == "fails":
        return replace(groups[0][0], trials=len(trials), agreeing=len(groups[0]))
    if errors:
        return replace(errors[0], trials=len(trials), agreeing=len(errors))
    rates: dict[str, tuple[int, int]] = {}
    for name, (count, total) in (rate for trial in trials for rate in trial.rates.items()):
        so_far = rates.get(name, (0, 0))
        rates[name] = (so_far[0] + count, so_far[1] + total)
    varying = {one.where for trial in trials[1:] for one in step_differences(trials[0], trial) if rates}
    return replace(trials[0], rates=rates, varying=sorted(varying), trials=len(trials), agreeing=len(trials))


def trials_wanted(so_far: Result, baseline: Result | None) -> int:
    """How many trials in all it takes for each of its rates to tell "never" from "always"."""
    # A real model costs money, so its trials are the user's to choose.
    if not so_far.claims_hold or so_far.model == "real":
        return 0
    before = baseline.rates if baseline else {}
    wanted = ((trials_to_tell(rate, before.get(name)), rate[1]) for name, rate in so_far.rates.items())
    return max((trials for trials, counted in wanted if counted < trials), default=0)


def _disagreements(one: Result, other: Result) -> list[str]:
    """Where a race went another way, any step may end otherwise. The rates are there to be added up."""
    steps = steps_by_name(one) | steps_by_name(other)
    racing = [name for name, step in steps.items() if step.rates or one.rates != other.rates]
    found = behaviour_differences(replace(one, rates={}, varying=racing), replace(other, rates={}))
    return list(map(str, found))


def _agreeing_groups(trials: Iterable[Result]) -> list[list[Result]]:
    """The largest first."""
    groups: list[list[Result]] = []
    for trial in trials:
        for group in groups:
            one_of_each_course = {str(member.rates): member for member in reversed(group)}.values()
            if not any(_disagreements(member, trial) for member in one_of_each_course):
                group.append(trial)
                break
        else:
            groups.append([trial])
    return sorted(groups, key=len, reverse=True)


def baseline_for(key: Key, accepted: Iterable[Result]) -> Result | None:
    """Of one case's accepted results, the nearest to `key`. Of equals, the last given."""
    series = key.series
    alike = [
        one
        for one in {result.key: result for result in accepted}.values()
        # What a machine could not run says nothing about the agent.
        if (one.agent, one.model) == (series.agent, series.model)
        and (one.outcome, one.lacking) != ("unsupported", "machine")
    ]
    if own := [one for one in alike if (one.series, one.release) == (series, key.release)]:
        return own[-1]
    # A published release answers to published releases, whatever was accepted of somebody's own build.
    alike = [one for one in alike if series.is_own_build or not one.series.is_own_build] or alike
    alike = [one for one in alike if one.terminal == series.terminal] or alike
    alike = [one for one in alike if one.os == series.os] or alike
    if not alike:
        return None
    releases = sorted({one.release for one in alike}, key=release_order)
    nearest = ([one for one in releases if not _is_later(one, key)] or releases[:1])[-1]
    return max(
        (one for one in reversed(alike) if one.release == nearest),
        key=lambda one: (one.claims_hold, one.series.is_own_build == series.is_own_build),
    )


def _is_later(release: str, key: Key) -> bool:
    if not key.series.is_own_build:
        return release_order(release) > release_order(key.release)
    # A checkout calls itself after the release that it grew from, with a suffix, or after none.
    number = re.split("[-+]", key.release)[0]
    return number != "0.0.0" and release != key.release and release_order(release) > release_order(number)


def judge(result: Result, baseline: Result | None) -> Result:
    if result.outcome in ("error", "flaky") or (result.outcome, result.lacking) == ("unsupported", "machine"):
        return result
    if baseline:
        result = replace(result, baseline=_name(baseline, result))
    if result.outcome == "unsupported":
        return replace(result, differences=_differences(baseline, result) if baseline else [])
    if not result.claims_hold:
        return _judge_failure(result, baseline)
    if baseline and baseline.claims_hold:
        found = _differences(baseline, result)
        return replace(result, outcome="changed", differences=found) if found else result
    if not any(act.is_claim for act in result.all_events()):
        return replace(
            result, outcome="recorded", reason="it claims nothing, and has nothing to be compared with"
        )
    if baseline and _excuse(baseline, result) and not _is_later(baseline.release, result.key):
        return replace(result, outcome="fixed", reason=baseline.reason)
    return result


def _name(baseline: Result, result: Result) -> str:
    other_os = [baseline.os] * (baseline.os != result.os)
    other_case = [f"as {baseline.case_id}"] * (baseline.case_id != result.case_id)
    other_terminal = [baseline.terminal] * (baseline.terminal != result.terminal)
    parts = [baseline.agent, baseline.release, *other_os, *unusual(baseline.series), *other_terminal]
    return " ".join([*dict.fromkeys(parts), *other_case])


def _differences(baseline: Result, result: Result) -> list[str]:
    return list(map(str, behaviour_differences(baseline, result)))


def _judge_failure(result: Result, baseline: Result | None) -> Result:
    """A failure is a known fault only if it is that very fault."""
    step = _failed_step(result)
    failed_there = baseline and baseline.outcome == "known-fault" and same_verdict(baseline, result)
    changes = _changes_in_a_fault(baseline, result) if baseline and failed_there else []
    if baseline and failed_there and not changes and (excuse := _excuse(baseline, result)):
        return replace(result, outcome="known-fault", reason=excuse)
    if result.outcome == "fails":
        return replace(result, differences=changes)
    # From here on, the scenario calls the step a known fault.
    objection = ""
    if step and step.exit_status and not (failed_there and not changes):
        objection = "the agent crashed, which is not the known fault"
    elif baseline and changes and not (baseline.code and baseline.code != result.code):
        objection = "it fails in another way than the known fault does"
    elif baseline and step and _was_fixed(step, baseline) and not _is_later(baseline.release, result.key):
        objection = "a fault that was fixed has come back"
    return replace(result, outcome="fails", reason=objection, differences=changes) if objection else result


def _failed_step(result: Result) -> Step | None:
    """No step follows the one that failed."""
    return result.steps[-1] if result.steps and result.failure and result.failure.step else None


def _was_fixed(step: Step, baseline: Result) -> bool:
    passed = (one for one in baseline.steps if one is not _failed_step(baseline))
    return baseline.outcome != "unsupported" and any(
        one.name == step.name and one.known_fault for one in passed
    )


def _excuse(baseline: Result, result: Result) -> str:
    """The reason that `accept --differs` gave. What a scenario called a known fault, only it can again."""
    step = _failed_step(baseline)
    by_scenario = step is not None and step.known_fault != "" and baseline.reason in ("", step.known_fault)
    of_another_build = baseline.series.is_own_build and not result.series.is_own_build
    return "" if baseline.outcome != "known-fault" or by_scenario or of_another_build else baseline.reason


def _changes_in_a_fault(baseline: Result, result: Result) -> list[str]:
    """Between two failures at one place: the false claim, the state that it met, and all that led there."""
    assert baseline.failure and result.failure
    was, now = baseline.failure.fault, result.failure.fault
    # A step that broke off has whatever records had come by then.
    broken_off = ("records", [*steps_by_name(result)][-1] if _failed_step(result) else None)
    on_the_way = behaviour_differences(replace(baseline, rates={}), replace(result, rates={}))
    changes = [str(one) for one in on_the_way if one[:2] != broken_off]
    return [f"the fault: {was} → {now}"] * (not Privacy().alike(was, now)) + changes
