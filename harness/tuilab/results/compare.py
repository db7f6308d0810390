"""The one comparison, behind `run`, `accept`, `diff` and `bisect`.

It ignores dates, timings, rates, the order of records that race, and volatile cells.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, TypeVar

from tuilab.results.result import Failure, Result
from tuilab.results.steps import Act, Capture, Step
from tuilab.states.reading import describe_state
from tuilab.states.rules import stable_rows

T = TypeVar("T")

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
    if verdict(before) != verdict(after):
        return found
    return [*found, *_screens(before, after), *_script(before, after)]


def behaviour_differences(before: Result, after: Result) -> list[Difference]:
    """What makes a result `changed`. Screens are left out, as wording, and so is the author's script."""
    if verdict(before) != verdict(after):
        failed_at = next((result.failure.step for result in (before, after) if result.failure), None)
        captures = (_capture_at(before, failed_at), _capture_at(after, failed_at))
        return [Difference("outcome", "", verdict(before), verdict(after), captures)]
    if before.outcome == "unsupported":
        return []
    return [*_steps(before, after), *_observations(before, after)]


def verdict(result: Result) -> str:
    """The outcome without what a baseline adds to it."""
    if result.claims_hold:
        return "holds"
    if result.outcome in ("fails", "known-fault") and result.failure:
        return f"fails at {result.failure.step or _place_outside_steps(result, result.failure)!r}"
    return result.outcome


def _place_outside_steps(result: Result, failure: Failure) -> str:
    if failure.summary.startswith("assert"):
        return failure.first_line
    return f"claim {sum(event.is_claim for event in result.all_events()) + 1}"


def _capture_at(result: Result, step_name: str | None) -> Capture | None:
    if result.failure:
        return result.failure.capture
    steps = [step for step in result.steps if step.name == step_name] or result.steps
    return steps[-1].capture if steps else None


def _paired(before: Mapping[str, T], after: Mapping[str, T]) -> Iterator[tuple[str, T | None, T | None]]:
    return ((name, before.get(name), after.get(name)) for name in {**before, **after})


def _by_name(result: Result) -> dict[str, Step]:
    seen: Counter[str] = Counter()
    steps = {}
    for step in result.steps:
        seen[step.name] += 1
        steps[step.name if seen[step.name] == 1 else f"{step.name} ({seen[step.name]})"] = step
    return steps


def _steps(before: Result, after: Result) -> Iterator[Difference]:
    # In a race, the state and the records go the way that the race went.
    if before.rates or after.rates:
        return
    for name, old, new in _paired(_by_name(before), _by_name(after)):
        captures = (old.capture if old else None, new.capture if new else None)
        states = [describe_state(step.state, step.kind) if step else ABSENT for step in (old, new)]
        if states[0] != states[1]:
            yield Difference("state", name, states[0], states[1], captures)
        if old and new and _steady_records(old, new) != _steady_records(new, old):
            yield Difference(
                "records", name, ", ".join(old.records) or "none", ", ".join(new.records) or "none", captures
            )


def _steady_records(step: Step, other: Step) -> list[str]:
    if step.open_ended or other.open_ended:
        return [
            name for event in step.events if event.kind.startswith("expect_records") for name in event.args
        ]
    records = [name for name in step.records if name not in step.racing and name not in other.racing]
    return sorted(records) if step.unordered or other.unordered else records


def _observations(before: Result, after: Result) -> Iterator[Difference]:
    old, new = (
        {n: json.dumps(v, ensure_ascii=False) for n, v in r.observed.items()} for r in (before, after)
    )
    for name, was, now in _paired(old, new):
        if was != now:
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

    return [*map(line, result.all_events()), *(f"table {step.table}" for step in result.steps if step.table)]
