"""Stops a scenario's code that runs for too long."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn


class OutOfTime(BaseException):
    """Not an `Exception`, so that a scenario's own `except` lets it pass."""


_raised: list[OutOfTime] = []


def run_out(message: str) -> NoReturn:
    """For the signal handler of a process that has one task."""
    _raised.append(OutOfTime(message))
    raise _raised[0]


def raise_if_run_out() -> None:
    """A bare `except`, or a finalizer, may have swallowed it."""
    if _raised:
        raise _raised[0]


@contextmanager
def time_limit(seconds: float, other_excess: Callable[[], str] = str) -> Iterator[None]:
    """With no effect off the main thread, or under another timer, such as pytest-timeout's.

    Each second it also asks `other_excess` whether another limit has been passed, and which.
    """
    if threading.current_thread() is not threading.main_thread() or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return

    deadline, tick = time.monotonic() + seconds, min(seconds, 1.0)

    def stop(*_: object) -> None:
        if excess := f"it took more than {seconds:g} s" if time.monotonic() >= deadline else other_excess():
            raise OutOfTime(excess)

    earlier = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, tick, tick)
    try:
        yield
    finally:
        # The command line takes the timer over when it is told to end.
        if signal.getsignal(signal.SIGALRM) is stop:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, earlier)
