"""A scenario file as tests: one for each case on each build."""

import warnings
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from tuilab.agents.build import NotInstalled
from tuilab.errors import TuilabError
from tuilab.pytest_plugin.planning import build_id, is_among, planner_for
from tuilab.pytest_plugin.traces import attach, shown_path
from tuilab.report import console
from tuilab.results.result import ExitStatus, Result, case_id
from tuilab.results.trace import Trace
from tuilab.runner.case import Measurement
from tuilab.runner.catalog import Catalog
from tuilab.runner.pool import Pool
from tuilab.runner.run import Batch


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        asked = self.config.option.tuilab_agent
        if not self.config.pluginmanager.has_plugin("tuilab-trace-sender"):
            self.config.pluginmanager.register(_TraceSender(), "tuilab-trace-sender")
        try:
            planner = planner_for(self.config, self.path, asked)
            if not (scenario := planner.catalog.load(self.path)):
                return
            about = scenario.fact.agent
            if about and asked and not is_among(planner, about, asked):
                return
            measurements = planner.plan(planner.catalog.select([str(self.path)]))
        except TuilabError as problem:
            if isinstance(problem, NotInstalled) and not asked:
                pytest.skip(str(problem), allow_module_level=True)
            raise self.CollectError(str(problem)) from None
        for one in measurements:
            where = build_id(one.build) + f"-{one.terminal}" * bool(planner.terminals)
            name = case_id(one.case.name, {**one.case.shown_params, "": where})
            yield CaseItem.from_parent(self, name=name, measurement=one, catalog=planner.catalog)


class CaseItem(pytest.Item):
    result: Result

    def __init__(self, *, measurement: Measurement, catalog: Catalog, **node: Any) -> None:
        super().__init__(**node)
        self.measurement, self._catalog = measurement, catalog
        self.trace: Trace | None = None
        self.add_marker("tuilab_case")
        if measurement.case.smoke:
            self.add_marker("tuilab_smoke")

    def setup(self) -> None:
        """The case runs here, because only a set-up can end in what pytest calls an error."""
        try:
            self._measure()
        except TuilabError as problem:
            raise pytest.fail.Exception(str(problem), pytrace=False) from None
        if self.result.outcome == "error":
            pytest.fail(self._account(), pytrace=False)

    def runtest(self) -> None:
        if self.result.status(strict=self.config.option.tuilab_strict) != ExitStatus.OK:
            pytest.fail(self._account(), pytrace=False)
        if self.result.outcome == "known-fault":
            pytest.xfail(self.result.reason)
        if self.result.outcome == "unsupported":
            raise pytest.skip.Exception(self.result.reason, _use_item_location=True)
        self.add_report_section("call", "tuilab", self._account())

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.measurement.case.function.__code__.co_firstlineno - 1, self.name

    def _measure(self) -> None:
        def finished(measurement: Measurement, result: Result) -> None:
            self.result = self._catalog.judged(measurement.scenario, result)

        def traced(_: str, trace: Trace) -> None:
            self.trace = trace

        with warnings.catch_warnings():
            # An xdist worker has a thread that talks to its controller. The child uses nothing of it.
            warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
            Batch(Pool(jobs=1), self.config.option.tuilab_trials, finished, self._catalog, traced).run(
                [self.measurement]
            )

    def _account(self) -> str:
        result = self.result
        if result.trace:
            result = replace(result, trace=shown_path(self.config, result.trace))
        return f"{console.headline(result)}\n{console.details(result)}".rstrip()


class _TraceSender:
    """A case's trace is kept if the case fails, or if its result is."""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CaseItem) and item.trace and item.result.trace:
            if report.failed or item.config.option.tuilab_out:
                attach(report, item.result.trace, item.trace)
            if hasattr(report, "tuilab_traces") or report.when == "teardown":
                item.trace = None
        return report
