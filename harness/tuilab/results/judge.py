"""From trials and a baseline to one outcome."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tuilab.install.releases import release_order
from tuilab.results.compare import behaviour_differences, verdict
from tuilab.results.result import Key, Result
from tuilab.results.store import unusual


def combine_trials(trials: Sequence[Result]) -> Result:
    # A trial that could not be run says nothing about the agent, so it cannot make a case flaky.
    groups = _agreeing_groups(trial for trial in trials if trial.outcome != "error")
    errors = [trial for trial in trials if trial.outcome == "error"]
    if len(groups) > 1:
        usual, odd = groups[0][0], groups[1][0]
        shown = next((one for one in (usual, odd) if one.failure), odd)
        found = [str(one) for one in behaviour_differences(usual, odd)]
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
    return replace(trials[0], rates=rates, trials=len(trials), agreeing=len(trials))


def _agreeing_groups(trials: Iterable[Result]) -> list[list[Result]]:
    """The largest first."""
    groups: list[list[Result]] = []
    for trial in trials:
        if group := next((one for one in groups if not behaviour_differences(one[0], trial)), None):
            group.append(trial)
        else:
            groups.append([trial])
    return sorted(groups, key=len, reverse=True)


def baseline_for(key: Key, accepted: Iterable[Result]) -> Result | None:
    """The same key, else the nearest earlier release on the same OS and model. Of equals, the last given."""
    alike = [
        result
        for result in accepted
        if (result.case_id, result.series[:3]) == (key.case, key.series[:3])
        and release_order(result.release) <= release_order(key.release)
    ]
    return max(reversed(alike), key=lambda one: (one.key == key, release_order(one.release)), default=None)


def judge(result: Result, baseline: Result | None) -> Result:
    if baseline is None or result.outcome in ("error", "flaky", "unsupported"):
        return result
    result = replace(result, baseline=" ".join([baseline.agent, baseline.release, *unusual(baseline.series)]))
    # Where the scenario called it a known fault, only the scenario can do so again.
    accepted_as_fault = baseline.outcome == "known-fault" and not any(
        step.known_fault for step in baseline.steps if baseline.failure and step.name == baseline.failure.step
    )
    if accepted_as_fault:
        if result.outcome == "fails" and verdict(result) == verdict(baseline):
            return replace(result, outcome="known-fault", reason=baseline.reason)
        if result.outcome == "holds":
            return replace(result, outcome="fixed", reason=baseline.reason)
    if result.claims_hold and baseline.claims_hold and (found := behaviour_differences(baseline, result)):
        return replace(result, outcome="changed", differences=[str(one) for one in found])
    return result
