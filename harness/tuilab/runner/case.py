"""Runs one case once. Every front end comes through here."""

import dis
import linecache
import time
from contextlib import ExitStack
from dataclasses import dataclass
from types import FunctionType

import msgspec

from tuilab.agents.build import Build
from tuilab.errors import ExpectationFailed, TuilabError, Unsupported
from tuilab.lab.fact import Case
from tuilab.lab.lab import Lab
from tuilab.results.machine import this_machine, this_os
from tuilab.results.privacy import Privacy
from tuilab.results.result import Failure, Key, Outcome, Result, Series
from tuilab.results.steps import Step
from tuilab.runner.scenario import Scenario, describe, line_in
from tuilab.runner.time_limit import raise_if_run_out
from tuilab.states.reading import describe_state

_LONGEST_SUMMARY = 4000


@dataclass(frozen=True)
class Measurement:
    """A case on one build of an agent."""

    scenario: Scenario
    case: Case
    build: Build
    live: bool = False

    @property
    def key(self) -> Key:
        series = Series(
            self.build.adapter.name, this_os(), "real" if self.live else "scripted", self.build.source
        )
        return Key(self.scenario.fact.number, self.case.id, series, self.build.release)

    def result(self, outcome: Outcome, failure: Failure | None = None) -> Result:
        """A result with no trace yet."""
        return Result(
            fact=self.scenario.fact.number,
            case=self.case.name,
            params=self.case.params,
            agent=self.build.adapter.name,
            agent_title=self.build.adapter.title,
            release=self.build.release,
            os=this_os(),
            model="real" if self.live else "scripted",
            source=self.build.source,
            outcome=outcome,
            failure=failure,
            machine=this_machine(),
        )

    def error(self, problem: BaseException | str) -> Result:
        """For what goes wrong outside the scenario's function."""
        summary = problem if isinstance(problem, str) else describe(problem)
        return self.result("error", Failure(Privacy([], []).text(summary)))


def run_case(measurement: Measurement) -> Result:
    """The outcome is judged by the scenario alone; `judge` adds the baseline."""
    started = time.monotonic()
    with ExitStack() as stack:
        try:
            lab = stack.enter_context(Lab(measurement.build, live=measurement.live))
        except (TuilabError, OSError) as problem:
            return measurement.error(problem)
        result = _run_in(lab, measurement)
    trace = msgspec.structs.asdict(lab.bench.journal.trace)
    seconds = round(time.monotonic() - started, 1)
    result = msgspec.structs.replace(result, **trace, target=lab.bench.program.target, seconds=seconds)
    try:
        # What could not be read back must not be stored: a step named with a number, for one.
        return msgspec.json.decode(msgspec.json.encode(result), type=Result)
    except (TypeError, ValueError, msgspec.MsgspecError) as problem:
        return measurement.error(f"the scenario gave a value of the wrong type: {problem}")


def _run_in(lab: Lab, measurement: Measurement) -> Result:
    trace = lab.bench.journal.trace
    try:
        try:
            measurement.case.function(lab, **measurement.case.params)
        finally:
            # What the model could not do explains whatever followed from it.
            lab.bench.raise_model_fault()
            raise_if_run_out()
    except Unsupported as lack:
        return msgspec.structs.replace(
            measurement.result("unsupported"), reason=lab.bench.privacy.text(str(lack))
        )
    except KeyboardInterrupt:
        raise
    except BaseException as problem:
        return _failed(lab, measurement, problem)
    claims = [event for event in trace.all_events() if event.is_claim]
    # A step that is watched until it is steady observes its own state and records.
    claims += [event for step in trace.steps for event in step.events if event.kind == "await_steady"]
    if not (
        claims or trace.observed or trace.rates or trace.screens or _asserts(measurement.case.function, set())
    ):
        return measurement.error("the case makes no claim and no observation")
    faults = [step.known_fault for step in trace.steps if step.known_fault]
    return msgspec.structs.replace(
        measurement.result("fixed" if faults else "holds"), reason=faults[0] if faults else ""
    )


def _asserts(function: object, seen: set[object]) -> bool:
    """A bare `assert` is a claim too, and leaves no mark in the journal. It may stand in a helper."""
    if not isinstance(function, FunctionType) or function in seen:
        return False
    seen.add(function)
    return any(
        one.opname == "LOAD_ASSERTION_ERROR"
        or one.argval is AssertionError
        or (one.opname == "LOAD_GLOBAL" and _asserts(function.__globals__.get(one.argval), seen))
        for one in dis.get_instructions(function)
    )


def _failed(lab: Lab, measurement: Measurement, problem: BaseException) -> Result:
    scenario, step, privacy = measurement.scenario, lab.failed_step, lab.bench.privacy
    line = line_in(scenario.path, problem)
    if isinstance(problem, AssertionError) and not isinstance(problem, ExpectationFailed):
        summary = f"{linecache.getline(str(scenario.path), line or 0).strip()}\n{problem}".strip()
    else:
        summary = getattr(problem, "summary", None) or describe(problem)
    if step is None:
        # The set-up that failed is shown as a step of its own would be.
        step = lab.snapshot(Step(name=""), lab.bench.claimed_records)
    failure = Failure(
        privacy.text(summary[: 2 * _LONGEST_SUMMARY])[:_LONGEST_SUMMARY],
        step.name,
        f"{scenario.name}:{line}" if line else scenario.name,
        describe_state(step.state, step.kind),
        step.records,
        step.capture,
    )
    # Outside a step, a real model that did not do as asked looks like a false claim.
    if not isinstance(problem, AssertionError) or (measurement.live and not step.name):
        return measurement.result("error", failure)
    result = measurement.result("known-fault" if step.known_fault else "fails", failure)
    return msgspec.structs.replace(result, reason=step.known_fault)
