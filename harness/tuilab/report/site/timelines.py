"""A book as the site walks it: each fact on each series, folded by the documents' own `spans`."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tuilab.report.document import file_name
from tuilab.report.history import Span, spans, tally
from tuilab.results.machine import OS_TITLES
from tuilab.results.result import FactText, Series
from tuilab.results.store import Entry, unusual


def slug(*parts: str) -> str:
    """Safe as a file's name and in a link, whatever the parts hold."""
    whole = "-".join(parts)
    safe = re.sub(r"[^a-z0-9._-]+", "_", whole.lower()).lstrip(".")[:100]
    return safe if safe == whole else f"{safe}-{hashlib.sha256(whole.encode()).hexdigest()[:6]}"


def fact_address(text: FactText) -> str:
    return f"facts/{slug(file_name(text).removesuffix('.md'))}.html"


@dataclass(eq=False)
class Stretch:
    """A span, with its place in the book."""

    entry: Entry
    series: Series
    span: Span
    before: Span | None
    is_newest: bool
    """It stands for its agent in the fact's document."""

    @property
    def agent_title(self) -> str:
        return self.span.results[0].agent_title or self.series.agent

    @property
    def variant(self) -> list[str]:
        return [*([] if self.series.os == "linux" else [self.series.os]), *unusual(self.series)]

    @property
    def conditions(self) -> str:
        return ", ".join(OS_TITLES.get(part, part) for part in self.variant)

    @cached_property
    def tally(self) -> str:
        return tally(self.span.results)

    @cached_property
    def outcomes(self) -> list[str]:
        return sorted({result.outcome for result in self.span.results})

    @property
    def outcome(self) -> str:
        """One word for all its cases."""
        faults = [one for one in self.outcomes if one not in ("holds", "fixed", "unsupported")]
        if faults or len(self.outcomes) == 1:
            return (faults or self.outcomes)[0]
        return "partly" if "unsupported" in self.outcomes else "fixed"

    @cached_property
    def page(self) -> str:
        if self.is_newest:
            return fact_address(self.entry.text)
        name = slug(self.entry.text.number, self.series.agent, self.span.releases[-1], *self.variant)
        return f"facts/{name}.html"

    @property
    def anchor(self) -> str:
        return slug("on", self.series.agent)

    @property
    def address(self) -> str:
        return f"{self.page}#{self.anchor}" if self.is_newest and not self.entry.text.agent else self.page

    @property
    def change_page(self) -> str:
        return f"changes/{slug(self.series.agent, self.span.releases[0])}.html"

    @property
    def change_anchor(self) -> str:
        return slug("fact", self.entry.text.number, *self.variant)


Timeline = Sequence[Stretch]
"""The stretches of one fact on one series, oldest first."""


def timelines(entry: Entry) -> Iterator[Timeline]:
    newest = entry.newest()
    for series, releases in entry.by_series().items():
        folded = spans(releases)
        yield [
            Stretch(entry, series, span, before, span.results[0] is newest[series.agent][0])
            for before, span in zip([None, *folded], folded, strict=False)
        ]
