"""The site's data as JSON. The docstrings here are published in its schemas."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from tuilab.report.site.timelines import Stretch, Timeline, fact_address, slug
from tuilab.results.result import FactText, Outcome, Result
from tuilab.results.store import FORMAT, Entry


class Change(msgspec.Struct):
    """One way in which a case differs from the measured release before."""

    case: str
    aspect: str
    where: str
    before: str
    after: str


class Releases(msgspec.Struct):
    """Neighbouring measured releases, oldest first, on which every case came out the same."""

    agent: str
    os: str
    model: str
    source: str
    terminal: str
    releases: list[str]
    outcomes: dict[str, Outcome]
    changes: list[Change]
    page: str


class FactSummary(msgspec.Struct):
    """`agent` is null for a fact that runs on any. `page` and `data` are relative to the site's root."""

    number: str
    title: str
    agent: str | None
    page: str
    data: str
    history: list[Releases]


class Index(msgspec.Struct):
    """data/index.json: every fact, with its outcome on each measured release."""

    format: int
    facts: list[FactSummary]


class FactData(msgspec.Struct):
    """data/facts/NNN.json: a fact's words and all its accepted results, with their steps and screens."""

    format: int
    fact: FactText
    results: list[Result]


def data_address(text: FactText) -> str:
    return f"data/facts/{slug(text.number)}.json"


def data_files(book: Sequence[Entry], lines: Mapping[str, Sequence[Timeline]]) -> Iterator[tuple[str, bytes]]:
    for entry in book:
        yield data_address(entry.text), msgspec.json.encode(FactData(FORMAT, entry.text, entry.results))
    facts = [_summary(entry.text, lines[entry.text.number]) for entry in book]
    yield "data/index.json", _indented(Index(FORMAT, facts))
    for name, shape in (("index", Index), ("fact", FactData)):
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(shape)
        yield f"data/{name}.schema.json", _indented(schema)


def _summary(text: FactText, timelines: Sequence[Timeline]) -> FactSummary:
    history = [_releases(stretch) for timeline in timelines for stretch in timeline]
    return FactSummary(text.number, text.title, text.agent, fact_address(text), data_address(text), history)


def _releases(stretch: Stretch) -> Releases:
    span = stretch.span
    return Releases(
        *stretch.series,
        releases=span.releases,
        outcomes={result.case_id: result.outcome for result in span.results},
        changes=[Change(case, one.aspect, one.where, one.before, one.after) for case, one in span.changes],
        page=stretch.page,
    )


def _indented(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
