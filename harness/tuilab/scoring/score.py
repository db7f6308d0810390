"""How a detector's answers compare with the labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from enum import IntEnum

from tuilab.agents.classify import classify
from tuilab.agents.registry import built_in_agents
from tuilab.scoring.corpus import Sample
from tuilab.scoring.detector import STATES, Detector, Guess


class Harm(IntEnum):
    """What a driver does that believes a wrong answer, worst first."""

    ANSWERS_A_DIALOG = 0
    TYPES_INTO_A_TURN = 1
    MISSES_A_DIALOG = 2
    OTHER = 3


@dataclass(frozen=True)
class Mark:
    sample: Sample
    answer: Guess
    apart: bool = False
    """Nothing that the detector was given tells this screen from an idle one."""

    @property
    def right(self) -> bool:
        return self.answer.state == self.sample.label.state

    @property
    def harm(self) -> Harm:
        is_dialog = self.sample.label.state == "dialog"
        if self.answer.state == "idle":
            return Harm.ANSWERS_A_DIALOG if is_dialog else Harm.TYPES_INTO_A_TURN
        return Harm.MISSES_A_DIALOG if is_dialog else Harm.OTHER


class Score:
    def __init__(self, marks: Iterable[Mark]) -> None:
        marks = list(marks)
        self.counted = [mark for mark in marks if not mark.apart]
        self.apart = [mark for mark in marks if mark.apart]
        self.missed = sorted((mark for mark in self.counted if not mark.right), key=lambda mark: mark.harm)
        self.right = len(self.counted) - len(self.missed)
        self.percent = 100 * self.right / len(self.counted) if self.counted else 0.0
        self.dialogs_called_idle = sum(mark.harm is Harm.ANSWERS_A_DIALOG for mark in self.missed)
        self.confusion = Counter((mark.sample.label.state, mark.answer.state) for mark in self.counted)

    def failure(self, least_percent: float | None) -> str:
        """Why the detector does not pass, if it does not."""
        truths, answers = ({pair[side] for pair in self.confusion} for side in (0, 1))
        unanswered = sum(mark.answer.state not in STATES for mark in self.missed)
        if self.dialogs_called_idle:
            return "a dialog was called idle"
        if not self.right:
            return "no screen was right"
        if len(answers) == 1 < len(truths):
            return f"every screen was called {answers.pop()}"
        if least_percent is None:
            return f"the detector gave no state for {unanswered} of the screens" if unanswered else ""
        return f"the score is under --min {least_percent:g}%" if self.percent < least_percent else ""


def looks_idle(sample: Sample, detector: Detector) -> bool:
    """Whether it is a busy screen that, in all that the detector is given, could as well be an idle one."""
    label = sample.label
    if label.state != "busy" or label.agent not in built_in_agents():
        return False
    title = label.title if detector.takes_title else ""
    reading = classify(sample.capture(ansi=detector.takes_colours), agent=label.agent, title=title)
    return reading.state == "idle" and not reading.certain


def score(detector: Detector, samples: Sequence[Sample], jobs: int) -> Score:
    with closing(detector), ThreadPoolExecutor(jobs) as pool:
        try:
            answers = list(pool.map(detector.ask, samples))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            detector.stop()
    return Score(
        Mark(sample, answer, looks_idle(sample, detector))
        for sample, answer in zip(samples, answers, strict=True)
    )
