"""Runs one case once. Every front end comes through here."""

import linecache
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import msgspec
from msgspec.structs import asdict, replace

from tuilab.agents.build import Build
from tuilab.errors import ExpectationFailed, MachineLacks, TuilabError, Unsupported
from tuilab.lab.fact import Case
from tuilab.lab.lab import Lab
from tuilab.lab.tampering import NOTHING_TO_BREAK, Control
from tuilab.results.account import account_of
from tuilab.results.events import Ended
from tuilab.results.machine import this_machine, this_os
from tuilab.results.privacy import Privacy
from tuilab.results.result import Failure, Key, Outcome, Result, Series
from tuilab.results.steps import Account, Step
from tuilab.results.trace import Trace, trace_of
from tuilab.runner import asserts
from tuilab.runner.scenario import Scenario, describe, line_in
from tuilab.runner.time_limit import raise_if_run_out
from tuilab.states.reading import describe_state
from tuilab.terminal.kinds import DEFAULT_TERMINAL


@dataclass(frozen=True)
class Measurement:
    """A case on one build of an agent."""

    scenario: Scenario
    case: Case
    build: Build
    live: bool = False
    control: Control | None = None
    """What `audit` breaks."""
    terminal: str = DEFAULT_TERMINAL
    at_failure: Callable[[Lab, Result], None] | None = None
    """Is handed the lab of a case that has failed, before it is closed."""

    @property
    def key(self) -> Key:
        series = Series(
            self.build.adapter.name,
            this_os(),
            "real" if self.live else "scripted",
            self.build.source,
            self.terminal,
        )
        return Key(self.scenario.fact.number, self.case.id, series, self.build.release)

    def result(self, outcome: Outcome, failure: Failure | None = None) -> Result:
        """A result with no account yet."""
        return Result(
            fact=self.scenario.fact.number,
            case=self.case.name,
            params=self.case.shown_params,
            agent=self.build.adapter.name,
            agent_title=self.build.adapter.title,
            release=self.build.release,
            os=this_os(),
            model="real" if self.live else "scripted",
            source=self.build.source,
            terminal=self.terminal,
            code=self.scenario.code(self.case),
            outcome=outcome,
            failure=failure,
            machine=this_machine(),
        )

    def error(self, problem: BaseException | str) -> Result:
        """For what goes wrong outside the scenario's function."""
        summary = problem if isinstance(problem, str) else describe(problem)
        return self.result("error", Failure(Privacy().text(summary)))


def run_case(measurement: Measurement) -> Result:
    """The outcome is judged by the scenario alone; `judge` adds the baseline."""
    return _run(measurement)[0]


def trace_case(measurement: Measurement) -> tuple[Result, Trace | None]:
    """The same, with its trace if it came as far as having a lab."""
    result, lab = _run(measurement)
    failure = result.failure or Failure("")
    ending = Ended(result.outcome, failure.summary, failure.location)
    return result, trace_of(str(result), lab.log, lab.session.tapes, ending) if lab else None


def _run(measurement: Measurement) -> tuple[Result, Lab | None]:
    started = time.monotonic()
    with ExitStack() as stack:
        try:
            lab = stack.enter_context(
                Lab(
                    measurement.build,
                    live=measurement.live,
                    control=measurement.control,
                    terminal=measurement.terminal,
                )
            )
        except (TuilabError, OSError) as problem:
            return measurement.error(problem), None
        result = _run_in(lab, measurement)
        lab.log.add(Ended(result.outcome))
        if measurement.at_failure and result.outcome in ("fails", "error"):
            paused = time.monotonic()
            measurement.at_failure(lab, result)
            started += time.monotonic() - paused
    return _completed(result, lab, measurement, time.monotonic() - started), lab


def _completed(result: Result, lab: Lab, measurement: Measurement, seconds: float) -> Result:
    if measurement.control and not lab.tamperer.applied:
        return replace(measurement.result("unsupported"), reason=NOTHING_TO_BREAK)
    account = asdict(account_of(lab.log))
    result = replace(result, **account, target=lab.session.program.target, seconds=round(seconds, 1))
    try:
        # What could not be read back must not be stored: a step named with a number, for one.
        return msgspec.json.decode(msgspec.json.encode(result), type=Result)
    except (TypeError, ValueError, msgspec.MsgspecError) as problem:
        return measurement.error(f"the scenario gave a value of the wrong type: {problem}")


def _run_in(lab: Lab, measurement: Measurement) -> Result:
    try:
        try:
            with asserts.listening(lab.asserted):
                measurement.case.function(lab, **measurement.case.params)
            lab.conclude()
        finally:
            # What the model could not do explains whatever followed from it.
            lab.session.raise_model_fault()
            raise_if_run_out()
    except Unsupported as lack:
        lacking = "machine" if isinstance(lack, MachineLacks) else "release"
        return replace(
            measurement.result("unsupported"), reason=lab.log.privacy.text(str(lack)), lacking=lacking
        )
    except KeyboardInterrupt:
        raise
    except BaseException as problem:
        return _failed(lab, measurement, problem)
    if not _has_evidence(account := account_of(lab.log)):
        return measurement.error("the case makes no claim and no observation")
    faults = [step.known_fault for step in account.steps if step.known_fault]
    return replace(measurement.result("fixed" if faults else "holds"), reason=faults[0] if faults else "")


def _has_evidence(account: Account) -> bool:
    # A step that is watched until it is steady observes its own state and records.
    watched = any(act.kind == "await_steady" for step in account.steps for act in step.events)
    claimed = any(act.is_claim for act in account.all_events())
    return bool(claimed or watched or account.observed or account.rates or account.screens)


def _failed(lab: Lab, measurement: Measurement, problem: BaseException) -> Result:
    scenario = measurement.scenario
    line = line_in(scenario.path, problem)
    if isinstance(problem, AssertionError) and not isinstance(problem, ExpectationFailed):
        summary = f"{linecache.getline(str(scenario.path), line or 0).strip()}\n{problem}".strip()
    else:
        summary = getattr(problem, "summary", None) or describe(problem)
    step = _step_that_raised(lab, problem)
    failure = Failure(
        lab.log.privacy.summary(summary),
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
    return replace(result, reason=step.known_fault)


def _step_that_raised(lab: Lab, problem: BaseException) -> Step:
    steps = account_of(lab.log).steps
    if steps and lab.left_last_step in (problem, problem.__context__ or problem):
        return steps[-1]
    # What failed between steps is shown as a step of its own would be.
    step = Step(name="")
    with suppress(TuilabError):  # Its records cannot be read, and the failure says so.
        ending = lab.ending()
        step.state, step.kind, step.capture = ending.state, ending.kind, ending.capture
        step.records = lab.log.unclaimed_records()
    return step
