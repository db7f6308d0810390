"""A fact's document, and the pages that list them."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from itertools import groupby

from tuilab.errors import UsageError
from tuilab.report import across
from tuilab.report.findings import findings
from tuilab.report.history import history, tally
from tuilab.report.markdown import bullets, code, in_words, outside_code, paragraphs, phrase, prose, table
from tuilab.report.measured import measured_section
from tuilab.report.screens import screen_name
from tuilab.results.machine import OS_TITLES
from tuilab.results.result import FactText, Result, Series
from tuilab.results.store import Entry, unusual

AGENTS_PAGE = "agents.md"
_REFERENCE = re.compile(r"\b[Ff]acts?\s+\d+(?:(?:,\s+|,?\s+and\s+)\d{3,})*\b")


def file_name(text: FactText) -> str:
    plain = unicodedata.normalize("NFKD", text.title).encode("ascii", "ignore").decode().lower()
    return "-".join([text.number, *re.findall("[a-z0-9]+", plain.replace("'", ""))[:10]])[:100] + ".md"


class Documents:
    """`known` has the numbers that may be cited although this book has no document for them."""

    def __init__(self, book: Sequence[Entry], known: Container[str]) -> None:
        self.book = [entry for entry in book if entry.results]
        self._known = known
        self._files = {entry.text.number: file_name(entry.text) for entry in self.book}

    def pages(self) -> dict[str, str]:
        pages = {self._files[entry.text.number]: self.fact(entry) for entry in self.book}
        if agents := self.agents():
            pages[AGENTS_PAGE] = agents
        return pages | {"README.md": self.index(with_agents=bool(agents))}

    def fact(self, entry: Entry) -> str:
        text = entry.text
        sections = {
            "Measured": paragraphs(measured_section(entry), self._prose(text, text.method)),
            "What was measured": self._findings(entry),
            "Releases": _releases(entry.by_series()),
            "Mechanism": self._prose(text, text.mechanism),
            "Incident": self._prose(text, text.incident),
            "Screens": _screens(entry),
            "Not measured": bullets(
                [*(self._prose(text, item) for item in text.not_measured), *_gaps(entry)]
            ),
        }
        body = (paragraphs(f"## {name}", content) for name, content in sections.items() if content)
        return paragraphs(f"# {text.number}. {phrase(text.title)}", *body)

    def index(self, with_agents: bool) -> str:
        groups: dict[str, list[list[str]]] = {}
        for entry in self.book:
            title = entry.results[0].agent_title if entry.text.agent else "Any agent"
            link = f"[{entry.text.number}]({self._files[entry.text.number]})"
            groups.setdefault(title, []).append([link, phrase(entry.text.title), _where(entry)])
        intro = "Each fact was measured on the real program by the scenario that its document names."
        intro += f" [One table]({AGENTS_PAGE}) compares the agents." * with_agents
        tables = (
            paragraphs(f"## {phrase(title)}", table(["Fact", "Title", "Outcome"], rows))
            for title, rows in groups.items()
        )
        return paragraphs("# Facts", intro, *tables)

    def agents(self) -> str:
        sections = [
            paragraphs(
                f"## [{entry.text.number}]({self._files[entry.text.number]}). {phrase(entry.text.title)}",
                tables,
            )
            for entry in self.book
            if not entry.text.agent and (tables := across.behaviour_tables(entry))
        ]
        intro = f"{across.LEGEND} Each fact's document has the records that were added."
        return paragraphs("# The same key in each agent", intro, *sections) if sections else ""

    def _findings(self, entry: Entry) -> str:
        newest = list(entry.newest().values())
        each = [
            findings(entry.text, results, lambda claim: self._prose(entry.text, claim)) for results in newest
        ]
        if len(newest) == 1:
            return each[0]
        tables = across.behaviour_tables(entry)
        headings = (f"### {phrase(results[0].agent_title)} {results[0].release}" for results in newest)
        return paragraphs(tables and across.LEGEND, tables, *map(paragraphs, headings, each))

    def _prose(self, text: FactText, markdown: str) -> str:
        def link(number: re.Match[str]) -> str:
            cited = f"{int(number[0]):03d}"
            if cited not in self._files and cited not in self._known:
                raise UsageError(f"{text.scenario} cites fact {cited}, which does not exist")
            return f"[{cited}]({self._files[cited]})" if cited in self._files else cited

        def link_all(part: str) -> str:
            return _REFERENCE.sub(lambda reference: re.sub(r"\d+", link, reference[0]), part)

        return outside_code(prose(markdown), link_all)


def _releases(by_series: Mapping[Series, Mapping[str, Sequence[Result]]]) -> str:
    agents = [series.agent for series in by_series]
    parts = []
    for series, releases in by_series.items():
        if len(releases) > 1 or agents.count(series.agent) > 1:
            heading = ", ".join([series.agent, OS_TITLES.get(series.os, series.os), *unusual(series)])
            parts += [f"### {phrase(heading)}" if len(by_series) > 1 else "", history(releases)]
    return paragraphs(*parts)


def _screens(entry: Entry) -> str:
    """Each screen by its full name on the newest release, and by release on the others."""
    variants: dict[tuple[Series, str], dict[str, str]] = {}
    for result in entry.results:
        for screen in result.screens:
            variants.setdefault((result.series, screen.name), {})[result.release] = screen_name(
                result, screen
            )
    lines = []
    for names in variants.values():
        *older, (_, newest) = names.items()
        also = ", ".join(f"[{release}](../screens/{name}.txt)" for release, name in older)
        lines.append(f"[{code(newest)}](../screens/{newest}.txt)" + (f"; also on {also}" if also else ""))
    return bullets(lines) or "None."


def _gaps(entry: Entry) -> list[str]:
    lacking = {
        f"{code(result.case)} on {phrase(result.agent_title)} {result.release}: {phrase(result.reason)}": None
        for results in entry.newest().values()
        for result in results
        if result.outcome == "unsupported"
    }
    measured = [result for result in entry.results if result.outcome != "unsupported"]
    systems = [title for name, title in OS_TITLES.items() if all(result.os != name for result in measured)]
    real_model = [] if any(result.model == "real" for result in measured) else ["A real model."]
    return [*lacking, *real_model, *([f"{in_words(systems)}."] if systems else [])]


def _where(entry: Entry) -> str:
    """The outcome on the newest release of each agent, and how far back it reaches."""
    parts: dict[str, str] = {}
    for series, releases in entry.by_series().items():
        newest_first = groupby(
            reversed(list(releases)), {name: tally(one) for name, one in releases.items()}.get
        )
        outcome, alike = next(newest_first)
        last, *older = alike
        agent = "" if entry.text.agent else f"{series.agent} "
        parts.setdefault(
            series.agent, f"{outcome} on {agent}" + (f"{older[-1]} to {last}" if older else last)
        )
    return "; ".join(parts.values())
