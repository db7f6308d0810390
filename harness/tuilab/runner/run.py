"""Runs many measurements: installs overlap with cases, and trials are combined as they end."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module

from msgspec.structs import replace

from tuilab.agents.build import Build
from tuilab.errors import TuilabError
from tuilab.install.source import INSTALL_LIMIT
from tuilab.results.judge import combine_trials, trials_wanted
from tuilab.results.machine import this_machine
from tuilab.results.result import Key, Result
from tuilab.results.store import ResultWriter, Store
from tuilab.results.trace import Trace, trace_name
from tuilab.runner.case import Measurement, run_case, trace_case
from tuilab.runner.catalog import Catalog
from tuilab.runner.pool import Pool
from tuilab.runner.worker import Task


class Batch:
    """A case that counts a rate gets the trials that it needs, against its baseline in `catalog` if any.

    With `on_trace`, cases are traced. It gets the trace of the trial that a result shows, just before that
    result is given, and the name by which the result knows it.
    """

    def __init__(
        self,
        pool: Pool,
        trials: int,
        on_result: Callable[[Measurement, Result], None],
        catalog: Catalog | None = None,
        on_trace: Callable[[str, Trace], None] | None = None,
    ) -> None:
        self._on_trace = on_trace
        self._pool, self._trials, self._on_result, self._catalog = pool, trials, on_result, catalog
        self._by_build: dict[Build, list[Measurement]] = {}

    def run(self, measurements: Sequence[Measurement]) -> None:
        # Once, before the workers fork, and a missing tmux is then one message and not one for each case.
        this_machine()
        import_module("tuilab.terminal.masking")
        if self._on_trace:
            import_module("tuilab.results.film")
        # The SDK takes a second to import. It also makes each fork dearer, so only where it pays.
        if sum("McpCall" in getattr(one.case.function, "__globals__", ()) for one in measurements) > 2:
            import_module("tuilab.model.mcp_server")
        for measurement in measurements:
            # Read now: a file of helpers may be edited while the run goes on.
            measurement.scenario.code(measurement.case)
            self._by_build.setdefault(measurement.build, []).append(measurement)
        cached = [build for build in self._by_build if not build.needs_install]
        missing = [build for build in self._by_build if build not in cached]
        for source in filter(None, (build.adapter.source for build in missing)):
            source.check_tools()
        self._install_first_of(missing)
        for build in cached:
            self._add_cases(build)
        self._pool.run()

    def _install_first_of(self, builds: list[Build]) -> None:
        """Each install waits behind the cases of the one before, so the cache need not hold all releases."""
        if not builds:
            return
        build, *rest = builds

        def installed(problem: TuilabError | None) -> None:
            self._install_first_of(rest)
            if problem is None:
                self._add_cases(build)
                return
            for measurement in self._by_build[build]:
                self._on_result(measurement, measurement.error(problem))

        self._pool.add([Task(partial(_install, build), installed, INSTALL_LIMIT, f"installing {build}")])

    def _add_cases(self, build: Build) -> None:
        # Compiled once, before the workers fork.
        _ = build.adapter.rules
        for measurement in self._by_build[build]:
            self._add_trials(measurement, [], {}, max(self._trials, measurement.case.race))

    def _add_trials(
        self, measurement: Measurement, trials: list[Result], traces: dict[str, Trace], count: int
    ) -> None:
        """Until there are `count` in all."""
        scenario, case, adapter = measurement.scenario, measurement.case, measurement.build.adapter

        def work() -> tuple[Result, Trace | None]:
            return trace_case(measurement) if self._on_trace else (run_case(measurement), None)

        def ended(answer: tuple[Result, Trace | None] | TuilabError) -> None:
            trial, trace = answer if isinstance(answer, tuple) else (measurement.error(answer), None)
            if trace:
                # A passing name, which tells afterwards which of the trials was chosen.
                traces[name := f"trial {len(trials)}"] = trace
                trial = replace(trial, trace=name)
            trials.append(trial)
            if len(trials) < count:
                return
            result = combine_trials(
                [self._catalog.settings.comparable(one) for one in trials] if self._catalog else trials
            )
            baseline = self._catalog.baseline(scenario, result.key, result) if self._catalog else None
            if (wanted := trials_wanted(result, baseline)) > count:
                self._add_trials(measurement, trials, traces, wanted)
                return
            if self._on_trace and result.trace:
                self._on_trace(name := trace_name(result), traces[result.trace])
                result = replace(result, trace=name)
            self._on_result(measurement, result)

        label = f"{scenario.fact.number} {case.id}"
        task = Task(
            work,
            ended,
            case.time_limit,
            label,
            adapter.cpu_share,
            adapter.memory_mb,
        )
        self._pool.add([task] * (count - len(trials)))


def _install(build: Build) -> None:
    with build.program():
        pass


def measure_all(measurements: Sequence[Measurement], pool: Pool, trials: int = 1) -> list[Result]:
    """The results in the order of `measurements`, judged by their scenarios alone."""
    results: dict[Key, Result] = {}
    Batch(pool, trials, lambda measurement, result: results.update({measurement.key: result})).run(
        measurements
    )
    return [results[measurement.key] for measurement in measurements]


def run_into(
    store: Store,
    catalog: Catalog,
    measurements: Sequence[Measurement],
    pool: Pool,
    trials: int,
    on_result: Callable[[Result, bool], None],
) -> list[Result]:
    """A whole run, which judges each result and stores it as it comes.

    It gives them in the order of `measurements`. Only `store` keeps their step screens.
    `on_result` also hears whether one was reused.
    """
    results = {one.key: one.without_step_screens() for one in _reusable(store, measurements)}
    for result in results.values():
        on_result(result, True)
    for scenario in {one.scenario.path: one.scenario for one in measurements}.values():
        store.write(store.text_file(scenario.text))
    baselines = {one.key: catalog.baseline(one.scenario, one.key) for one in measurements}
    writer = ResultWriter(store)

    def finished(measurement: Measurement, result: Result) -> None:
        result = catalog.judged(measurement.scenario, result)
        results[measurement.key] = result.without_step_screens()
        writer.add(result)
        on_result(result, False)

    def keep_trace(name: str, trace: Trace) -> None:
        store.write(trace.files(store.root / name))

    def longest_first(measurement: Measurement) -> float:
        baseline = baselines[measurement.key]
        return -baseline.seconds if baseline else 0.0

    remaining = sorted((one for one in measurements if one.key not in results), key=longest_first)
    try:
        Batch(pool, trials, finished, catalog, keep_trace).run(remaining)
    finally:
        writer.flush()
    return [results[one.key] for one in measurements]


def _reusable(store: Store, measurements: Sequence[Measurement]) -> Iterator[Result]:
    """Of what an interrupted run left. The file of an own build may only launch what was rebuilt since."""
    codes = {one.key: one.scenario.code(one.case) for one in measurements}
    for result in (result for number in store.numbers() for result in store.results(number)):
        if result.series.is_own_build:
            store.path(result).unlink(missing_ok=True)
        elif result.outcome != "error" and codes.get(result.key) == result.code:
            yield result
