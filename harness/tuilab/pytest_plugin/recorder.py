"""`--tuilab-out`: keeps the results of a pytest session as a run that `tuilab accept` takes.

A result travels on its test's report, so those of xdist workers on other machines arrive too.
"""

from collections.abc import Generator
from contextlib import ExitStack

import msgspec
import pytest

from tuilab.errors import TuilabError
from tuilab.places import find_lab
from tuilab.pytest_plugin.scenarios import CaseItem
from tuilab.pytest_plugin.traces import files_in
from tuilab.results.result import FactText, Result
from tuilab.results.store import ResultWriter
from tuilab.runner.run_folder import run_folder

_ATTRIBUTE = "tuilab_result"


class Sender:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "setup" and isinstance(item, CaseItem) and hasattr(item, "result"):
            scenario = item.measurement.scenario
            text = scenario.text
            setattr(report, _ATTRIBUTE, msgspec.json.encode((text, item.result)).decode())
        return report


class Recorder(Sender):
    def __init__(self, config: pytest.Config) -> None:
        here, stack = config.invocation_params.dir, ExitStack()
        folder = run_folder(find_lab(here), here / config.option.tuilab_out, plan=None)
        try:
            self._store = stack.enter_context(folder)
        except (TuilabError, OSError) as problem:
            raise pytest.UsageError(f"--tuilab-out: {problem}") from None
        self._writer = ResultWriter(self._store)
        stack.callback(self._writer.flush)
        config.add_cleanup(stack.close)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if encoded := getattr(report, _ATTRIBUTE, None):
            text, result = msgspec.json.decode(encoded, type=tuple[FactText, Result])
            self._store.write(self._store.text_file(text))
            self._writer.add(result)
        self._store.write(files_in(report, self._store.root))
