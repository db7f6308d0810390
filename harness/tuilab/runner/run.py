"""A whole run: measure, judge against the baselines, and store each result as it comes."""

from collections.abc import Callable, Iterator, Sequence

from tuilab.results.result import Result
from tuilab.results.store import ResultWriter, Store
from tuilab.runner.case import Measurement
from tuilab.runner.catalog import Catalog
from tuilab.runner.pool import Pool
from tuilab.runner.sweep import Batch


def run_into(
    store: Store,
    catalog: Catalog,
    measurements: Sequence[Measurement],
    pool: Pool,
    trials: int,
    on_result: Callable[[Result, bool], None],
) -> list[Result]:
    """Gives the results in the order of `measurements`. Only `store` keeps their step screens.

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

    def longest_first(measurement: Measurement) -> float:
        baseline = baselines[measurement.key]
        return -baseline.seconds if baseline else 0.0

    remaining = sorted((one for one in measurements if one.key not in results), key=longest_first)
    try:
        Batch(pool, trials, finished, catalog).run(remaining)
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
