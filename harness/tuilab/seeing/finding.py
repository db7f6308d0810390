"""Finds the traces that `show` is asked for, and makes those that `diff` and `bisect` lack."""

from collections.abc import Sequence
from pathlib import Path

from tuilab.errors import TuilabError, UsageError
from tuilab.results.compare import differences
from tuilab.results.judge import baseline_for
from tuilab.results.replay import Replay, read_replay, replay_of
from tuilab.results.result import ExitStatus, Key, Result
from tuilab.results.store import Entry, Store
from tuilab.results.trace import TRACES, Trace
from tuilab.runner.catalog import Catalog
from tuilab.runner.plan import Planner
from tuilab.runner.pool import Pool
from tuilab.runner.run import Batch
from tuilab.runner.run_folder import last_run, open_run


def traced_results(run: Path, selector: str, agent: str) -> list[Result]:
    """Those that are not as they should be come first."""
    fact, _, case = selector.partition("::")
    name, _, release = agent.lower().partition("@")
    store = open_run(run)
    texts = map(store.text, store.numbers())
    numbers = [
        text.number
        for text in texts
        if not fact
        or (
            int(text.number) == int(fact) if fact.isdecimal() else Path(text.scenario).name == Path(fact).name
        )
    ]
    results = [
        result
        for number in numbers
        for result in Entry(store.text(number), store.results(number)).results
        if case in ("", result.case, result.case_id)
        and name in ("", result.agent)
        and release in ("", result.release)
    ]
    if not results:
        wanted = " on ".join(filter(None, [selector, agent]))
        raise UsageError(
            f"the run {run.name} has no result of {wanted}; its facts are {', '.join(store.numbers())}"
        )
    return sorted(results, key=lambda result: (not result.trace, result.status() == ExitStatus.OK))


def replay_in(run: Path, result: Result, catalog: Catalog | None = None) -> Replay:
    """With `catalog`, it has the baseline that the result was judged against."""
    if not result.trace:
        raise UsageError(f"{result} has no trace in the run {run.name}; run it again")
    cast = run / result.trace
    # A run may have come from somebody else's CI.
    if cast.resolve().parent != run.resolve() / TRACES:
        raise UsageError(f"the trace of {result} lies outside its run")
    replay = read_replay(cast)
    replay.result = result
    if catalog and result.baseline:
        stores = [store for store in reversed(catalog.stores()) if store.has(result.fact)]
        accepted = (one for store in stores for one in store.results(result.fact, f"{result.agent}-"))
        replay.baseline = baseline_for(result.key, (one for one in accepted if one.case_id == result.case_id))
    return replay


def replay_of_cast(cast: Path, catalog: Catalog) -> Replay:
    """With its result, if it lies in a run."""
    store, number = Store(cast.parent.parent), cast.name.partition("-")[0]
    for result in store.results(number) if store.has(number) else ():
        if result.trace == f"{TRACES}/{cast.name}":
            return replay_in(store.root, result, catalog)
    return read_replay(cast)


def traced_again(catalog: Catalog, selector: str, agent: str, like: Result, pool: Pool) -> Replay:
    """Runs the case once more on that release, since the book keeps no trace."""
    planner = Planner(catalog, [f"{agent}@{like.release}"], terminals=[like.terminal])
    traces: list[Trace] = []
    results: list[Result] = []
    Batch(pool, 1, lambda _, result: results.append(result), None, lambda _, trace: traces.append(trace)).run(
        planner.plan(catalog.select([f"{selector}::{like.case_id}"]))
    )
    if not traces:
        raise TuilabError(f"{like} could not be run again for its trace")
    replay = replay_of(traces[0])
    replay.result = results[0]
    return replay


def replays_at_hand(catalog: Catalog, book: Sequence[Entry]) -> dict[Key, Replay]:
    """For the site: the last run's traces of the results that it shows, where that run went the same way."""
    try:
        run = last_run(catalog.root) if catalog.root else None
    except UsageError:
        run = None
    replays = {}
    for entry in book if run else ():
        assert run
        shown = {one.key: one for results in entry.newest().values() for one in results}
        for result in Store(run).results(entry.text.number):
            old = shown.get(result.key)
            is_alike = old and old.code == result.code and old.claims_hold and result.claims_hold
            if (
                old
                and is_alike
                and result.trace
                and (run / result.trace).is_file()
                and not differences(old, result)
            ):
                replays[result.key] = replay_in(run, result)
    return replays
