"""An experiment needs a control: runs each case again with one thing broken, and sees whether it notices."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from tuilab.lab.tampering import NOTHING_TO_BREAK, Control
from tuilab.results.result import ExitStatus, Result
from tuilab.results.steps import Act
from tuilab.runner.case import Measurement
from tuilab.runner.catalog import Catalog
from tuilab.runner.pool import Pool
from tuilab.runner.run import Batch


@dataclass(frozen=True)
class StillGreen:
    """A run that came out green, although it was broken."""

    result: Result
    broken: str
    step: str
    """Empty in a case that has no steps."""

    def __str__(self) -> str:
        what = "its input withheld" if self.broken == "withheld" else "the agent killed"
        where = f' in step "{self.step}"' if self.step else ""
        return f"{self.result}: still {self.result.outcome} with {what}{where}"


@dataclass
class Audit:
    catalog: Catalog
    pool: Pool
    on_finding: Callable[[StillGreen], None]
    breaks: Collection[str]
    """Which kinds of control to run."""
    on_progress: Callable[[int, int], None]
    """Hears how many of the broken runs have ended, and how many there are."""
    cases: int = 0
    controls: int = 0
    findings: list[StillGreen] = field(default_factory=list)
    not_green: list[Result] = field(default_factory=list)
    """Cases that fail with nothing broken, so that their controls would prove nothing."""

    def run(self, measurements: Sequence[Measurement]) -> None:
        step_names: dict[int, str] = {}
        ended = count(1)
        controls: list[Measurement] = []

        def unbroken(measurement: Measurement, result: Result) -> None:
            result = self.catalog.judged(measurement.scenario, result)
            if result.status() != ExitStatus.OK:
                self.not_green.append(result)
            elif result.outcome != "unsupported":
                self.cases += 1
                for control, name in _controls(result):
                    if control.broken in self.breaks:
                        controls.append(replace(measurement, control=control))
                        step_names[id(controls[-1])] = name

        def broken(measurement: Measurement, result: Result) -> None:
            assert measurement.control
            self.on_progress(next(ended), len(controls))
            if result.reason != NOTHING_TO_BREAK:
                self.controls += 1
                result = self.catalog.judged(measurement.scenario, result)
                if result.status() == ExitStatus.OK:
                    self.findings.append(
                        StillGreen(result, measurement.control.broken, step_names[id(measurement)])
                    )
                    self.on_finding(self.findings[-1])

        Batch(self.pool, 1, unbroken, self.catalog).run(measurements)
        Batch(self.pool, 1, broken, self.catalog).run(controls)

    @property
    def status(self) -> ExitStatus:
        if self.findings:
            return ExitStatus.DIFFERS
        return ExitStatus.NOT_RUN if self.not_green or not self.cases else ExitStatus.OK


def _controls(result: Result) -> Iterator[tuple[Control, str]]:
    if not result.steps and any(map(_can_be_withheld, result.after)):
        yield Control("withheld", None), ""
        yield Control("killed", None), ""
    # The step of a known fault fails already.
    for place, step in enumerate(
        result.steps[:-1] if result.failure and result.failure.step else result.steps
    ):
        if not step.no_effect and any(map(_can_be_withheld, step.events)):
            yield Control("withheld", place), step.name
        yield Control("killed", place), step.name


def _can_be_withheld(act: Act) -> bool:
    return act.is_input and not act.kind.startswith("launch")
