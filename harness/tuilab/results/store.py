"""Results on disk. A lab, a run's folder and the packaged baselines all have this layout."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock

from tuilab.errors import UsageError
from tuilab.install.npm import NPM
from tuilab.install.releases import release_order
from tuilab.results.result import FactText, Result, Series

T = TypeVar("T")

FORMAT = 1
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

    def by_series(self) -> dict[Series, dict[str, list[Result]]]:
        """For each series, the results of each release, oldest first. An agent's usual series comes first."""
        grouped: dict[Series, dict[str, list[Result]]] = defaultdict(dict)
        for result in self.results:
            grouped[result.series].setdefault(result.release, []).append(result)
        order = sorted(grouped, key=lambda one: (one.agent, one.model == "real", one.source != NPM, one.os))
        return {series: grouped[series] for series in order}

    def newest(self) -> dict[str, list[Result]]:
        """For each agent, the results that stand for it: those of its newest release."""
        newest: dict[str, list[Result]] = {}
        for series, releases in self.by_series().items():
            newest.setdefault(series.agent, list(releases.values())[-1])
        return newest


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / "facts" / "results"

    def lock(self) -> FileLock:
        """Held from reading the record to writing it, so that two writers lose nothing of each other's."""
        return FileLock(self.root / ".tuilab" / "record.lock")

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
        return [result for path in paths for result in _read(path, _ResultFile).results]

    def releases(self, agent: str) -> set[str]:
        """The releases from npm that have a result in any fact."""
        one_of_each = {path.name: path for path in self.folder.glob(f"*/{agent}-*.json")}.values()
        results = (result for path in one_of_each for result in _read(path, _ResultFile).results)
        return {result.release for result in results if (result.agent, result.source) == (agent, NPM)}

    def entries(self, start: str = "") -> list[Entry]:
        return [Entry(self.text(number), self.results(number, start)) for number in self.numbers()]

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
            path = self._path(result)
            if path not in by_path:
                stored = _read(path, _ResultFile).results if path.exists() else []
                by_path[path] = {one.case_id: one for one in stored}
            by_path[path][result.case_id] = result
        return {
            path: _encoded(_ResultFile(FORMAT, [cases[case] for case in sorted(cases)]))
            for path, cases in by_path.items()
        }

    def _path(self, result: Result) -> Path:
        parts = [result.agent, result.release, result.os, *unusual(result.series)]
        return self.folder / result.fact / f"{'-'.join(parts)}.json"


def unusual(series: Series) -> list[str]:
    """What sets a series apart from a scripted run of a release from npm."""
    return [part for part in (series.model, series.source) if part not in ("scripted", NPM)]


def _encoded(value: _Header) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def check_format(path: Path, found: int) -> None:
    if found > FORMAT:
        raise UsageError(f"{path} has format {found}, and this tuilab reads up to {FORMAT}: upgrade tuilab")


def _read(path: Path, shape: type[T]) -> T:
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    try:
        check_format(path, msgspec.json.decode(content, type=_Header).format)
        return msgspec.json.decode(content, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as problem:
        raise UsageError(f"{path} is damaged: {problem}") from None
