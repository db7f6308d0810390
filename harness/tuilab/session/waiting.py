"""Waits for what sends no notice: files, processes, and an agent coming to rest."""

import time
from collections.abc import Callable

_LOOKS_AT_REST = 3
_LONGEST_SETTLE = 2.0
_LONGEST_NAP = 0.1


def look_until[T](test: Callable[[], T | None], timeout: float) -> T | None:
    """The first truthy answer, or None. Looks come quickly at first, when most waits end."""
    deadline = time.monotonic() + timeout
    interval, cpu = 0.002, time.thread_time()
    while not (answer := test()):
        left = deadline - time.monotonic()
        if left <= 0:
            return None
        # A costly look is taken less often, so that it never uses more than a twentieth of a core.
        time.sleep(min(max(interval, (time.thread_time() - cpu) * 20), _LONGEST_NAP, left))
        cpu = time.thread_time()
        interval = min(interval * 1.5, 0.025)
    return answer


def settle(at_rest: Callable[[], bool]) -> bool:
    """Wait until no thread wants the processor, so that a busy machine gives the same answers as an idle one.

    Bounded, because an animation or a spinning command may never rest. False if that bound was met.
    """
    deadline = time.monotonic() + _LONGEST_SETTLE
    looks = 0
    while time.monotonic() < deadline:
        looks = looks + 1 if at_rest() else 0
        if looks == _LOOKS_AT_REST:
            return True
        time.sleep(0.002 if looks else 0.005)
    return False


def settle_patiently(at_rest: Callable[[], bool], cpu_seconds: Callable[[], float], timeout: float) -> None:
    """Bounded by the processor time that the programs get, so a busy machine cuts no start or exit short.

    That would not do between keys, where an agent's own timers run on the clock.
    """
    deadline, before = time.monotonic() + timeout, cpu_seconds()
    while not settle(at_rest) and time.monotonic() < deadline:
        if cpu_seconds() - before >= _LONGEST_SETTLE:
            return
