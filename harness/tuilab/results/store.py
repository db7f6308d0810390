"""Results on disk. A lab, a run's folder and the packaged baselines all have this layout."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from tuilab.errors import UsageError
from tuilab.files import write_files
from tuilab.install.releases import release_order
from tuilab.results.compare import steps_by_name
from tuilab.results.generated import finish_changes
from tuilab.results.result import CaseText, FactText, Param, Result, Series
from tuilab.terminal.kinds import DEFAULT_TERMINAL

FORMAT = 2
DEEPEST = 100
_TEXT_FILE = "fact.json"


class _Header(msgspec.Struct):
    format: int


class _ResultFile(_Header):
    results: list[Result]


class _TextFile(_Header):
    fact: FactText


@dataclass
class Entry:
    """A fact with its results, by release and then in the scenario's order."""

    text: FactText
    results: list[Result]

    def __post_init__(self) -> None:
        position = {case: index for index, case in enumerate(self.text.case_ids)}
        # A case that the scenario no longer has keeps its result on disk, unseen.
        current = (result for result in self.results if result.case_id in position)
        self.results = sorted(current, key=lambda one: (release_order(one.release), position[one.case_id]))

    def as_shown(self) -> Entry:
        """With `not measured` for each case that a release lacks, or that has other code than it ran with."""
        shown = []
        for results in (one for releases in self.by_series().values() for one in releases.values()):
            by_id = {result.case_id: result for result in results}
            for case in self.text.cases:
                for case_id in case.ids:
                    result = by_id.get(case_id)
                    is_current = result and case.code in ("", self.text.code_of(result))
                    shown.append(result if result and is_current else _gap(case, case_id, results[0], result))
        return Entry(self.text, shown)

    def by_series(self) -> dict[Series, dict[str, list[Result]]]:
        """For each series, the results of each release, oldest first. An agent's usual series comes first."""
        grouped: dict[Series, dict[str, list[Result]]] = defaultdict(dict)
        for result in self.results:
            grouped[result.series].setdefault(result.release, []).append(result)
        return {series: grouped[series] for series in sorted(grouped, key=_usual_first)}

    def newest(self) -> dict[str, list[Result]]:
        """For each agent, the results that stand for it: those of its newest release."""
        newest: dict[str, list[Result]] = {}
        for series, releases in self.by_series().items():
            newest.setdefault(series.agent, list(releases.values())[-1])
        return newest


def _gap(case: CaseText, case_id: str, sibling: Result, outdated: Result | None) -> Result:
    params: dict[str, Param] = {}
    if outdated:
        params = outdated.params
    elif case_id != case.name:
        params = {"parameters": case_id[len(case.name) + 1 : -1]}
    return Result(
        fact=sibling.fact,
        case=case.name,
        params=params,
        **{
            name: getattr(sibling, name)
            for name in (*Series._fields, "release", "agent_title", "machine", "target")
        },
        outcome="not measured",
        reason="the case has changed since it was run" if outdated else "no run of the case was accepted",
        # They are true pictures of the agent, whatever the case claims now.
        screens=[replace(screen, excerpt="") for screen in outdated.screens] if outdated else [],
    )


def _usual_first(series: Series) -> tuple[str | bool, ...]:
    other_terminal = series.terminal != DEFAULT_TERMINAL
    return (
        series.agent,
        series.model == "real",
        other_terminal,
        series.is_own_build,
        series.os,
        series.terminal,
    )


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / "facts" / "results"

    def lock(self) -> FileLock:
        """Held from reading the book to writing it, so that two writers lose nothing of each other's."""
        return FileLock(self.root / ".tuilab" / "record.lock")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """For a command that writes. It first ends the job of one that was killed."""
        with self.lock():
            finish_changes(self.root)
            yield

    def write(self, files: Mapping[Path, bytes]) -> None:
        write_files(files)

    def numbers(self) -> list[str]:
        return sorted((path.parent.name for path in self.folder.glob(f"[0-9]*/{_TEXT_FILE}")), key=int)

    def has(self, number: str) -> bool:
        return (self.folder / number / _TEXT_FILE).is_file()

    def text(self, number: str) -> FactText:
        return _read(self.folder / number / _TEXT_FILE, _TextFile).fact

    def results(self, number: str, start: str = "") -> list[Result]:
        """With `start`, only those in the files whose names begin so: `AGENT-RELEASE-`."""
        paths = sorted(
            path for path in (self.folder / number).glob(f"{start}*.json") if path.name != _TEXT_FILE
        )
        return [result for path in paths for result in _results_in(path)]

    def releases(self, agent: str) -> set[str]:
        """The published releases that have a result in any fact."""
        one_of_each = {path.name: path for path in self.folder.glob(f"*/{agent}-*.json")}.values()
        results = (result for path in one_of_each for result in _results_in(path))
        return {one.release for one in results if one.agent == agent and not one.series.is_own_build}

    def entries(self, start: str = "") -> list[Entry]:
        return [Entry(self.text(number), self.results(number, start)) for number in self.numbers()]

    def book(self, current: Callable[[FactText], FactText | None]) -> list[Entry]:
        """The accepted facts in the words that `current` gives, but for those whose scenario was deleted."""
        texts = ((stored, current(stored)) for stored in map(self.text, self.numbers()))
        return [
            Entry(now or stored, self.results(stored.number))
            for stored, now in texts
            if now or not stored.in_reach
        ]

    def entries_of(self, results: Iterable[Result]) -> list[Entry]:
        by_fact: dict[str, list[Result]] = defaultdict(list)
        for result in results:
            by_fact[result.fact].append(result)
        return [Entry(self.text(number), by_fact[number]) for number in sorted(by_fact, key=int)]

    def in_full(self, results: Iterable[Result]) -> Iterator[Result]:
        """The stored results with these keys, of which one fact's are in memory at a time."""
        for number, of_fact in groupby(results, lambda result: result.fact):
            stored = {result.key: result for result in self.results(number)}
            yield from (stored[result.key] for result in of_fact)

    def text_file(self, text: FactText) -> dict[Path, bytes]:
        return {self.folder / text.number / _TEXT_FILE: _encoded(_TextFile(FORMAT, text))}

    def files_with(self, results: Iterable[Result]) -> dict[Path, bytes]:
        """The files that change when these results replace those with the same keys."""
        by_path: dict[Path, dict[str, Result]] = {}
        for result in results:
            path = self.path(result)
            if path not in by_path:
                stored = _results_in(path) if path.exists() else []
                by_path[path] = {one.case_id: one for one in stored}
            by_path[path][result.case_id] = result
        return {
            path: _encoded(_ResultFile(FORMAT, [cases[case] for case in sorted(cases)]))
            for path, cases in by_path.items()
        }

    def path(self, result: Result) -> Path:
        parts = [result.agent, result.release, result.os, *unusual(result.series)]
        return self.folder / result.fact / f"{'-'.join(parts)}.json"


class ResultWriter:
    """Stores a run's results as they come. A fact's cases share a file, so slow writes go in batches."""

    _QUICK = 0.02
    _REST_PER_WRITE = 20

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: list[Result] = []
        self._next_write = 0.0

    def add(self, result: Result) -> None:
        self._pending.append(result)
        if time.monotonic() >= self._next_write:
            self.flush()

    def flush(self) -> None:
        started = time.process_time()
        self._store.write(self._store.files_with(self._pending))
        self._pending.clear()
        cost = time.process_time() - started
        self._next_write = time.monotonic() + cost * self._REST_PER_WRITE if cost > self._QUICK else 0.0


def unusual(series: Series) -> list[str]:
    """What sets a series apart from a scripted run of a published release in the default terminal."""
    parts = [
        series.model * (series.model != "scripted"),
        series.source * series.is_own_build,
        series.terminal * (series.terminal != DEFAULT_TERMINAL),
    ]
    return [part for part in parts if part]


def _encoded(value: _Header) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def _is_too_deep(result: Result) -> bool:
    level: list[object] = [result.observed, *(step.observed for step in result.steps)]
    for _ in range(DEEPEST):
        nested = (
            one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)
        )
        if not (level := [value for values in nested for value in values]):
            return False
    return True


def check_format(path: Path, found: int) -> None:
    if found > FORMAT:
        raise UsageError(f"{path} has format {found}, and this tuilab reads up to {FORMAT}: upgrade tuilab")


def _results_in(path: Path) -> list[Result]:
    file = _read(path, _ResultFile)
    if file.format == 1:
        # It kept the steps of one trial, and not which of them went with a race.
        return [replace(one, varying=list(steps_by_name(one))) if one.rates else one for one in file.results]
    return file.results


def _read[T](path: Path, shape: type[T]) -> T:
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    try:
        check_format(path, msgspec.json.decode(content, type=_Header).format)
        value = msgspec.json.decode(content, type=shape)
        # What decodes here can still be too deep for the code that compares or prints it.
        if isinstance(value, _ResultFile) and any(map(_is_too_deep, value.results)):
            raise RecursionError
        return value
    except RecursionError:
        raise UsageError(f"{path} is damaged: it is nested more than {DEEPEST} deep") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as problem:
        raise UsageError(f"{path} is damaged: {problem}") from None
