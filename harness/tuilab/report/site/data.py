"""The site's data as JSON. The docstrings here are published in its schemas."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from tuilab.report.site import addresses
from tuilab.report.site.gallery import NamedScreen
from tuilab.report.site.histories import History, Results, opening_differences
from tuilab.report.stretches import Stretch
from tuilab.results.result import FactText, Outcome, Result
from tuilab.results.store import FORMAT, Entry


class DifferenceData(msgspec.Struct):
    """One way in which a case differs from the measured release before."""

    case: str
    aspect: str
    where: str
    before: str
    after: str


class StretchData(msgspec.Struct):
    """Neighbouring measured releases, oldest first, on which every case came out the same."""

    agent: str
    os: str
    model: str
    source: str
    terminal: str
    releases: list[str]
    outcomes: dict[str, Outcome]
    changes: list[DifferenceData]
    page: str


class FactSummary(msgspec.Struct):
    """`agent` is null for a fact that runs on any. `page` and `data` are relative to the site's root."""

    number: str
    title: str
    agent: str | None
    page: str
    data: str
    history: list[StretchData]


class Index(msgspec.Struct):
    """data/index.json: every fact, with its outcome on each measured release."""

    format: int
    facts: list[FactSummary]


class FactData(msgspec.Struct):
    """data/facts/NNN.json: a fact's words and all its accepted results, with their steps and screens."""

    format: int
    fact: FactText
    results: list[Result]


def data_files(
    book: Sequence[Entry], histories: Mapping[str, Sequence[History]], screens: Sequence[NamedScreen]
) -> Iterator[tuple[str, bytes]]:
    for entry in book:
        yield (
            addresses.fact_data(entry.text),
            msgspec.json.encode(FactData(FORMAT, entry.text, entry.results)),
        )
    for saved in (stretch.newest for screen in screens for stretch in screen.stretches):
        for suffix, content in saved.files().items():
            yield addresses.screen_data(saved.name, suffix), content
    facts = [_summary(entry.text, histories[entry.text.number]) for entry in book]
    yield "data/index.json", _indented(Index(FORMAT, facts))
    for name, shape in (("index", Index), ("fact", FactData)):
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(shape)
        yield f"data/{name}.schema.json", _indented(schema)


def _summary(text: FactText, histories: Sequence[History]) -> FactSummary:
    stretches = [_stretch(history, stretch) for history in histories for stretch in history.stretches]
    return FactSummary(
        text.number, text.title, text.agent, addresses.fact(text), addresses.fact_data(text), stretches
    )


def _stretch(history: History, stretch: Stretch[Results]) -> StretchData:
    return StretchData(
        *history.series,
        releases=stretch.releases,
        outcomes={result.case_id: result.outcome for result in stretch.newest},
        changes=[DifferenceData(case, **one.as_json()) for case, one in opening_differences(stretch)],
        page=history.page(stretch),
    )


def _indented(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
