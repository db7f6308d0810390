"""On GitHub Actions: has the runner ignore commands while pytest prints the screens of failed tests."""

import secrets
from collections.abc import Generator
from typing import Any

import pytest

from tuilab.job_log import COMMAND


class RunnerPause:
    def __init__(self) -> None:
        self._needed = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and COMMAND.search(report.longreprtext):
            self._needed = True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        if not self._needed:
            return (yield)
        token = secrets.token_hex(16)
        terminalreporter.write_line(f"::stop-commands::{token}")
        try:
            return (yield)
        finally:
            terminalreporter.write_line(f"::{token}::")
