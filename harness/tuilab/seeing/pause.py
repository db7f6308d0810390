"""`run --pause`: cases run in this process, which has the terminal, and stop at a failure."""

import signal
from contextlib import suppress

from tuilab.errors import TuilabError
from tuilab.lab.lab import Lab
from tuilab.report.markdown import printable
from tuilab.results.result import Result
from tuilab.runner.pool import Pool
from tuilab.runner.scenario import describe
from tuilab.runner.time_limit import OutOfTime, time_limit
from tuilab.seeing.seat import Seat


class InThisProcess(Pool):
    """One task after another."""

    def run(self) -> None:
        while self._waiting:
            task = self._waiting.popleft()
            try:
                with time_limit(task.time_limit):
                    answer = task.work()
            except (Exception, OutOfTime) as problem:
                answer = TuilabError(describe(problem))
            task.done(answer)


def hand_over(lab: Lab, result: Result) -> None:
    """The last launch is the person's until they leave. What they do is in no result, and in no cast."""
    if not lab.tuis or not result.failure:
        return
    # The case is over, and its time limit is not the person's.
    signal.setitimer(signal.ITIMER_REAL, 0)
    for tape in lab.session.tapes:
        tape.stop()
    hint = printable(f"{result.fact} {result.case_id} is paused: {result.failure.first_line}")
    with suppress(TuilabError):  # Its terminal is gone, which the failure says.
        Seat(lab.tuis[-1].unlogged, hint).sit(after_exit=True)
