"""Runs the trials of one driver on each agent, each trial in a process and a lab of its own."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from tuilab.agents.build import Build
from tuilab.drive.driver import Driver
from tuilab.drive.examiner import Examiner, TrialOver
from tuilab.drive.findings import Explanation, TrialResult
from tuilab.drive.trials import Trial
from tuilab.errors import TuilabError, Unsupported
from tuilab.lab.lab import Lab
from tuilab.places import BUILT_IN
from tuilab.results.privacy import Privacy
from tuilab.results.store import Store
from tuilab.runner.pool import Pool
from tuilab.runner.worker import Task

# Every wait of a trial has a limit of its own. This one is for a trial that hangs in spite of them.
_TIME_LIMIT = 900.0


def sit(
    driver: Driver,
    builds: Sequence[Build],
    trials: Sequence[Trial],
    pool: Pool,
    on_result: Callable[[TrialResult], None],
) -> list[TrialResult]:
    """In the order of the builds and the trials, however they end."""
    wanted = [(build, trial) for build in builds for trial in trials]
    results: dict[int, TrialResult] = {}

    def ended(index: int, answer: TrialResult | TuilabError) -> None:
        build, trial = wanted[index]
        if isinstance(answer, TuilabError):
            reason = Privacy().text(str(answer))
            answer = TrialResult(trial.name, build.adapter.name, build.release, "error", reason)
        results[index] = answer
        on_result(answer)

    pool.add(
        Task(
            partial(run_trial, driver, build, trial),
            partial(ended, index),
            _TIME_LIMIT + 5 * driver.timeout,
            trial.name,
            build.adapter.cpu_share + 0.3,
            build.adapter.memory_mb,
        )
        for index, (build, trial) in enumerate(wanted)
    )
    pool.run()
    return [results[index] for index in range(len(wanted))]


def run_trial(driver: Driver, build: Build, trial: Trial) -> TrialResult:
    started = time.monotonic()
    result = TrialResult(trial.name, build.adapter.name, build.release, "holds")
    with Lab(build) as lab:
        try:
            exam = Examiner(lab, driver, trial.dialog)
            result.findings, result.noticed = exam.findings, exam.noticed
            with suppress(TrialOver):
                trial.steps(exam)
                exam.conclude()
        except TuilabError as problem:
            result.outcome = "unsupported" if isinstance(problem, Unsupported) else "error"
            result.reason = lab.log.privacy.text(str(problem))
    if result.findings:
        result.outcome, result.facts = "fails", _explanations(trial, build.adapter.name)
    result.seconds = round(time.monotonic() - started, 2)
    return result


def _explanations(trial: Trial, agent: str) -> list[Explanation]:
    """The agent's own facts first, and then those that are about every agent."""
    store = Store(BUILT_IN)
    texts = [store.text(number) for number in (f"{one:03d}" for one in trial.facts) if store.has(number)]
    fitting = sorted(
        (text for text in texts if not text.agent or text.agent == agent), key=lambda one: not one.agent
    )
    return [Explanation(text.number, text.title) for text in fitting[:2]]
