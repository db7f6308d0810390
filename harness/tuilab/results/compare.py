"""The one comparison, behind `run`, `accept`, `diff` and `bisect`.

It ignores dates, timings, volatile cells, what races, and what chance explains of a rate.
"""

import json
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from tuilab.results import rates
from tuilab.results.privacy import Privacy
from tuilab.results.result import Failure, Result
from tuilab.results.steps import Act, Capture, Step
from tuilab.states.reading import describe_state
from tuilab.states.rules import stable_rows

Aspect = Literal["outcome", "state", "records", "observation", "screen", "script"]
ABSENT = "(absent)"


class Difference(NamedTuple):
    aspect: Aspect
    where: str
    before: str
    after: str
    captures: tuple[Capture | None, Capture | None] = (None, None)

    @property
    def subject(self) -> str:
        return f"{self.aspect} of {self.where!r}" if self.where else self.aspect

    def __str__(self) -> str:
        return f"{self.subject}: {self.before} → {self.after}"

    def as_json(self) -> dict[str, str]:
        return {"aspect": self.aspect, "where": self.where, "before": self.before, "after": self.after}


def differences(before: Result, after: Result) -> list[Difference]:
    found = behaviour_differences(before, after)
    # Where one of the two stopped early, all that follows differs for that reason alone.
    if not same_verdict(before, after):
        return found
    return [*found, *_screens(before, after), *_script(before, after)]


def behaviour_differences(before: Result, after: Result) -> list[Difference]:
    """What makes a result `changed`. Screens are left out, as wording, and so is the author's script."""
    if not same_verdict(before, after):
        failed_at = next((result.failure.step for result in (before, after) if result.failure), None)
        captures = (_capture_at(before, failed_at), _capture_at(after, failed_at))
        return [Difference("outcome", "", verdict(before), verdict(after), captures)]
    if before.outcome == "unsupported":
        return []
    steps = step_differences(before, after, set(map(_masked, _racing_steps(before) | _racing_steps(after))))
    return [*steps, *_observations(before, after), *_rates(before, after)]


def verdict(result: Result) -> str:
    """The outcome without what a baseline adds to it."""
    if result.claims_hold:
        return "holds"
    if result.outcome in ("fails", "known-fault") and result.failure:
        return f"fails at {result.failure.step or _place_outside_steps(result, result.failure)!r}"
    return result.outcome


def same_verdict(one: Result, other: Result) -> bool:
    return verdict(one) == verdict(other) or Privacy().alike(verdict(one), verdict(other))


def _place_outside_steps(result: Result, failure: Failure) -> str:
    if failure.summary.startswith("assert"):
        return failure.first_line
    # Format 1 kept no asserts.
    return f"claim {sum(act.is_claim and act.kind != 'assert' for act in result.all_events()) + 1}"


def _capture_at(result: Result, step_name: str | None) -> Capture | None:
    if result.failure:
        return result.failure.capture
    steps = [step for step in result.steps if step.name == step_name] or result.steps
    return steps[-1].capture if steps else None


def _paired[T](before: Mapping[str, T], after: Mapping[str, T]) -> Iterator[tuple[str, T | None, T | None]]:
    before, after = ({_masked(name): value for name, value in one.items()} for one in (before, after))
    return ((name, before.get(name), after.get(name)) for name in {**before, **after})


@lru_cache(4096)
def _masked(name: str) -> str:
    """Format 1 masked no name, and another machine has masked its own home only."""
    return str(Privacy().value(name, is_label=True))


def steps_by_name(result: Result) -> dict[str, Step]:
    seen: Counter[str] = Counter()
    steps = {}
    for step in result.steps:
        seen[step.name] += 1
        steps[step.name if seen[step.name] == 1 else f"{step.name} ({seen[step.name]})"] = step
    return steps


def _racing_steps(result: Result) -> set[str]:
    """Enough trials show which steps race. With fewer, a step that counts a rate is taken to."""
    untried = result.trials < rates.ENOUGH_TRIALS
    return {
        *result.varying,
        *(name for name, step in steps_by_name(result).items() if step.rates and untried),
    }


def step_differences(before: Result, after: Result, racing: Container[str] = ()) -> Iterator[Difference]:
    for name, old, new in _paired(steps_by_name(before), steps_by_name(after)):
        if name in racing:
            continue
        captures = (old.capture if old else None, new.capture if new else None)
        if (endings := (_ending(old, new), _ending(new, old)))[0] != endings[1]:
            yield Difference("state", name, *endings, captures)
        if old and new and _steady_records(old, new) != _steady_records(new, old):
            yield Difference(
                "records", name, ", ".join(old.records) or "none", ", ".join(new.records) or "none", captures
            )


def _ending(step: Step | None, other: Step | None) -> str:
    if step is None:
        return ABSENT
    state = describe_state(step.state, step.kind)
    # Format 1 kept no status, and there it stands for any but a crash.
    if step.exit_status is None or (step.exit_status >= 0 and (other is None or other.exit_status is None)):
        return state
    return (
        f"{state} with status {step.exit_status}"
        if step.exit_status >= 0
        else f"killed by signal {-step.exit_status}"
    )


def _steady_records(step: Step, other: Step) -> list[str]:
    leeway = step.leeway | other.leeway
    if leeway.among_others:
        return [name for act in step.events if act.kind.startswith("expect_records") for name in act.args]
    records = [name for name in step.records if name not in leeway.racing]
    return sorted(records) if leeway.any_order else records


def _rates(before: Result, after: Result) -> Iterator[Difference]:
    for name, was, now in _paired(before.rates, after.rates):
        # A rate that only some trials count can be absent by chance, so its presence is a rate too.
        old, new = ((min(one.rates.get(name, (0, 0))[1], one.trials), one.trials) for one in (before, after))
        if rates.differ(was, now) if was and now else rates.differ(old, new):
            shown = ["{} of {}".format(*rate) if rate else ABSENT for rate in (was, now)]
            yield Difference("observation", name, shown[0], shown[1])


def _observations(before: Result, after: Result) -> Iterator[Difference]:
    old, new = (
        {n: json.dumps(v, ensure_ascii=False) for n, v in r.observed.items()} for r in (before, after)
    )
    for name, was, now in _paired(old, new):
        if was != now and not (was and now and Privacy().alike(json.loads(was), json.loads(now))):
            step = next((step.name for step in after.steps if name in step.observed), None)
            captures = (_capture_at(before, step), _capture_at(after, step))
            yield Difference("observation", name, was or ABSENT, now or ABSENT, captures)


def same_screen(one: Capture, other: Capture) -> bool:
    volatile = list(dict.fromkeys(one.volatile + other.volatile))
    return stable_rows(one.screen.text, volatile) == stable_rows(other.screen.text, volatile)


def _screens(before: Result, after: Result) -> Iterator[Difference]:
    if before.rates or after.rates:
        return
    for name, old, new in _paired(*({one.name: one for one in result.screens} for result in (before, after))):
        labels = [
            f"{describe_state(one.state, one.kind)} {one.options} {bool(one.excerpt)}" if one else ABSENT
            for one in (old, new)
        ]
        if not (old and new and labels[0] == labels[1] and same_screen(old.capture, new.capture)):
            captures = (old.capture if old else None, new.capture if new else None)
            yield Difference("screen", name, labels[0], labels[1], captures)


def _script(before: Result, after: Result) -> Iterator[Difference]:
    if before.rates and after.rates:
        old, new = (sorted(result.rates) for result in (before, after))
    else:
        old, new = (_script_lines(result) for result in (before, after))
    if (old, before.reason) != (new, after.reason):
        gone, added = ([line for line in one if line not in two] for one, two in ((old, new), (new, old)))
        yield Difference("script", "", "; ".join(gone) or before.reason, "; ".join(added) or after.reason)


def _script_lines(result: Result) -> list[str]:
    def line(event: Act) -> str:
        return " ".join([event.kind, *event.args, *([f"{event.declared:g} s"] if event.declared else [])])

    # Format 1 kept no asserts.
    acts = [line(act) for act in result.all_events() if act.kind != "assert"]
    return [*acts, *(f"table {step.table}" for step in result.steps if step.table)]
