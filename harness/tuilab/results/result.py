"""The stored shapes: a case's result, and the words of the scenario that it belongs to."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from tuilab.install.source import DEFAULT_SOURCE
from tuilab.results.steps import Account, Capture
from tuilab.terminal.kinds import DEFAULT_TERMINAL

Param = str | int | float | bool | None
Outcome = Literal[
    "holds",
    "recorded",
    "known-fault",
    "fixed",
    "unsupported",
    "fails",
    "changed",
    "flaky",
    "error",
    "not measured",
]
"""No run gives `not measured`: it fills a gap in a document."""
QUESTIONS = {
    "start": "Start it",
    "send": "Send a prompt",
    "approve": "Approve a command",
    "decline": "Decline a command",
    "interrupt": "Interrupt a turn",
    "kill": "Stop a running command",
    "quit": "Quit",
    "over": "Tell that a turn is over",
}
"""What a driver must know of every agent, by the name that a case gives as `answers`."""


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
    terminal: str = DEFAULT_TERMINAL

    @property
    def is_own_build(self) -> bool:
        return self.source.startswith("bin-")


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

    @property
    def fault(self) -> str:
        """What failed: the false claim, however long it waited, and the state that it met."""
        claim = re.sub(r" within [\d.]+ s\b", "", self.first_line)
        return f"{claim} ({self.state})"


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
    source: str = DEFAULT_SOURCE
    terminal: str = DEFAULT_TERMINAL
    code: str = ""
    """The fingerprint of the case's code. Format 1 has none."""
    outcome: Outcome
    reason: str = ""
    """Why it is unsupported, a known fault, or flaky."""
    lacking: Literal["release", "machine"] = "release"
    """Which of the two an unsupported case is down to."""
    failure: Failure | None = None
    trials: int = 1
    agreeing: int = 1
    varying: list[str] = msgspec.field(default_factory=list)
    """The steps that went with a race, and so ended differently from trial to trial."""
    agent_title: str = ""
    target: str = ""
    machine: Machine
    seconds: float = 0.0
    baseline: str = ""
    differences: list[str] = msgspec.field(default_factory=list)
    trace: str | msgspec.UnsetType = msgspec.UNSET
    """Its cast, from the run's folder. The book has none."""

    @property
    def case_id(self) -> str:
        return case_id(self.case, self.params)

    @property
    def series(self) -> Series:
        return Series(self.agent, self.os, self.model, self.source, self.terminal)

    @property
    def key(self) -> Key:
        return Key(self.fact, self.case_id, self.series, self.release)

    @property
    def claims_hold(self) -> bool:
        return self.outcome in ("holds", "recorded", "fixed", "changed")

    def status(self, *, strict: bool = False) -> ExitStatus:
        if self.outcome == "error":
            return ExitStatus.NOT_RUN
        if self.outcome == "unsupported":
            # Strictly, only what the baseline lacks too may be lacking.
            differs = bool(self.differences) or (strict and not self.baseline)
        else:
            lenient = ("known-fault", "recorded")
            differs = self.outcome in ("fails", "changed", "flaky") or (strict and self.outcome in lenient)
        return ExitStatus.DIFFERS if differs else ExitStatus.OK

    def with_any_records(self) -> Result:
        """No comparison then looks at a record that was not claimed."""
        return replace(self, steps=[replace(step, open_ended=True) for step in self.steps])

    def without_step_screens(self) -> Result:
        """They are most of its size, and neither a judgement nor a document needs them."""
        return replace(self, steps=[replace(step, capture=None) for step in self.steps])

    def __str__(self) -> str:
        where = "" if self.terminal == DEFAULT_TERMINAL else f" in {self.terminal}"
        return f"{self.fact} {self.case_id} on {self.agent} {self.release}{where}"


class CaseText(msgspec.Struct, omit_defaults=True):
    name: str
    claim: str
    ids: list[str]
    code: str = ""
    """The fingerprint of its code."""
    answers: list[str] = []
    """The names of the everyday questions that it answers."""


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
    in_reach: bool = False
    """The scenario was the lab's own when this was written. If it is gone, the fact was deleted."""
    assumed_code: dict[str, str] = {}
    """By case, the fingerprint that results of format 1 are taken to have."""

    @property
    def case_ids(self) -> list[str]:
        return [one for case in self.cases for one in case.ids]

    def succeeding(self, stored: FactText) -> FactText:
        """These words in the place of `stored`, and with them what is known of its results of format 1.

        Those have no fingerprint. They are tied to the code that their case has when this tuilab first sees
        it, unless the title and the claim are both new: that is another fact under the same number.
        """
        before = {case.name: case.claim for case in stored.cases if not case.code}
        assumed = {
            case.name: case.code
            for case in self.cases
            if case.name in before and (self.title == stored.title or case.claim == before[case.name] != "")
        }
        return replace(self, assumed_code=stored.assumed_code | assumed)

    def code_of(self, result: Result) -> str:
        return result.code or self.assumed_code.get(result.case, "")


def exit_status(results: Iterable[Result], *, strict: bool = False) -> ExitStatus:
    statuses, measured = set(), False
    for result in results:
        statuses.add(result.status(strict=strict))
        measured |= result.outcome != "unsupported"
    if ExitStatus.DIFFERS in statuses:
        return ExitStatus.DIFFERS
    return ExitStatus.NOT_RUN if ExitStatus.NOT_RUN in statuses or not measured else ExitStatus.OK
