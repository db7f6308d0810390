"""A scenario file as tests: one for each case on each build."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from tuilab.agents.build import NotInstalled
from tuilab.errors import TuilabError
from tuilab.pytest_plugin.planning import build_id, is_among, planner_for
from tuilab.report import console
from tuilab.results.result import ExitStatus, Result, case_id
from tuilab.runner.case import Measurement
from tuilab.runner.catalog import Catalog
from tuilab.runner.pool import Pool
from tuilab.runner.run import Batch


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator["CaseItem"]:
        asked = self.config.option.tuilab_agent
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
            name = case_id(one.case.name, {**one.case.params, "": where})
            yield CaseItem.from_parent(self, name=name, measurement=one, catalog=planner.catalog)


class CaseItem(pytest.Item):
    result: Result

    def __init__(self, *, measurement: Measurement, catalog: Catalog, **node: Any) -> None:
        super().__init__(**node)
        self.measurement, self._catalog = measurement, catalog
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

        with warnings.catch_warnings():
            # An xdist worker has a thread that talks to its controller. The child uses nothing of it.
            warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
            Batch(Pool(jobs=1), self.config.option.tuilab_trials, finished, self._catalog).run(
                [self.measurement]
            )

    def _account(self) -> str:
        return f"{console.headline(self.result)}\n{console.details(self.result)}".rstrip()
