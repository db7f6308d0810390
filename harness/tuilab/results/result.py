"""The stored shapes: a case's result, and the words of the scenario that it belongs to."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from tuilab.results.steps import Account, Capture

Param = str | int | float | bool | None
Outcome = Literal["holds", "known-fault", "fixed", "unsupported", "fails", "changed", "flaky", "error"]


def case_id(name: str, params: Mapping[str, Param]) -> str:
    return f"{name}[{','.join(map(str, params.values()))}]" if params else name


class ExitStatus(IntEnum):
    OK = 0
    DIFFERS = 1
    USAGE = 2
    NOT_RUN = 3


class Series(NamedTuple):
    """Results that differ in their release alone."""

    agent: str
    os: str
    model: str
    source: str


class Key(NamedTuple):
    fact: str
    case: str
    series: Series
    release: str


class Failure(msgspec.Struct, omit_defaults=True):
    summary: str
    step: str = ""
    location: str = ""
    state: str = ""
    records: list[str] = []
    capture: Capture | None = None

    @property
    def first_line(self) -> str:
        return self.summary.split("\n")[0]


class Machine(msgspec.Struct):
    """Where and when a result was measured. No comparison looks at it."""

    date: str
    system: str
    kind: str
    tmux: str
    containment: str


class Result(Account, kw_only=True):
    fact: str
    case: str
    params: dict[str, Param] = msgspec.field(default_factory=dict)
    agent: str
    release: str
    os: str
    model: Literal["scripted", "real"] = "scripted"
    source: str = "npm"
    outcome: Outcome
    reason: str = ""
    """Why it is unsupported, a known fault, or flaky."""
    lacking: Literal["release", "machine"] = "release"
    """Which of the two an unsupported case is down to."""
    failure: Failure | None = None
    trials: int = 1
    agreeing: int = 1
    agent_title: str = ""
    target: str = ""
    machine: Machine
    seconds: float = 0.0
    baseline: str = ""
    differences: list[str] = msgspec.field(default_factory=list)

    @property
    def case_id(self) -> str:
        return case_id(self.case, self.params)

    @property
    def series(self) -> Series:
        return Series(self.agent, self.os, self.model, self.source)

    @property
    def key(self) -> Key:
        return Key(self.fact, self.case_id, self.series, self.release)

    @property
    def claims_hold(self) -> bool:
        return self.outcome in ("holds", "fixed", "changed")

    def without_step_screens(self) -> "Result":
        """They are most of its size, and neither a judgement nor a document needs them."""
        return replace(self, steps=[replace(step, capture=None) for step in self.steps])

    def __str__(self) -> str:
        return f"{self.fact} {self.case_id} on {self.agent} {self.release}"


class CaseText(msgspec.Struct):
    name: str
    claim: str
    ids: list[str]


class FactText(msgspec.Struct, omit_defaults=True):
    number: str
    title: str
    agent: str | None
    scenario: str
    method: str
    mechanism: str
    incident: str
    not_measured: list[str]
    cases: list[CaseText]
    explored: bool = False
    """The cells of an exploration, which are no fact."""

    @property
    def case_ids(self) -> list[str]:
        return [one for case in self.cases for one in case.ids]


def exit_status(results: Iterable[Result], *, strict: bool = False) -> ExitStatus:
    outcomes = {result.outcome for result in results}
    if outcomes & {"fails", "changed", "flaky", *(("known-fault", "unsupported") if strict else ())}:
        return ExitStatus.DIFFERS
    return ExitStatus.NOT_RUN if "error" in outcomes or not outcomes else ExitStatus.OK
