"""Holds a test that uses the `lab` fixture to the limits of a case, although it runs in pytest's process."""

import os
from collections.abc import Generator
from contextlib import ExitStack

import pytest

from tuilab.lab.fact import DEFAULT_TIME_LIMIT
from tuilab.runner.resources import ProcessTree, excess_memory, megabytes
from tuilab.runner.time_limit import OutOfTime, time_limit


class Limits:
    def __init__(self) -> None:
        self._timer = ExitStack()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        marker = item.get_closest_marker("tuilab")
        seconds = marker.kwargs.get("time_limit", DEFAULT_TIME_LIMIT) if marker else DEFAULT_TIME_LIMIT
        if not isinstance(seconds, int | float) or seconds <= 0:
            pytest.fail("`time_limit` is a number of seconds above 0", pytrace=False)
        pid = os.getpid()
        used_before = megabytes(pid)
        try:
            with self._timer:
                self._timer.enter_context(
                    time_limit(seconds, lambda: excess_memory(pid, ProcessTree(), used_before))
                )
                yield
        except OutOfTime as excess:
            raise pytest.fail.Exception(str(excess)).with_traceback(excess.__traceback__) from None

    def pytest_enter_pdb(self) -> None:
        """A person at the debugger may take their time."""
        self._timer.close()
