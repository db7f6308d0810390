"""A fact's document, and the pages that list them."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from itertools import pairwise

from tuilab.errors import UsageError
from tuilab.report import agent_tables, terminals
from tuilab.report.changes import changes
from tuilab.report.conditions import conditions
from tuilab.report.findings import findings
from tuilab.report.markdown import (
    bullets,
    code,
    codes,
    in_words,
    outside_code,
    paragraphs,
    phrase,
    prose,
    sentence,
    table,
    table_of_columns,
)
from tuilab.report.outcomes import build_name, outcome_word, tally, why_phrase
from tuilab.report.screens import screen_name
from tuilab.report.stretches import NOT_MEASURED, behave_alike, measured, pairs, stretches
from tuilab.results.compare import behaviour_differences
from tuilab.results.machine import OS_TITLES
from tuilab.results.result import FactText, Result, Series
from tuilab.results.store import Entry, unusual

AGENTS_PAGE = "agents.md"
_REFERENCE = re.compile(r"\b[Ff]acts?\s+\d+(?:(?:,\s+|,?\s+and\s+)\d{3,})*\b")


def file_name(text: FactText) -> str:
    plain = unicodedata.normalize("NFKD", text.title).encode("ascii", "ignore").decode().lower()
    return "-".join([text.number, *re.findall("[a-z0-9]+", plain.replace("'", ""))[:10]])[:100] + ".md"


def title(entry: Entry) -> str:
    """A release that does not bear the title out is named in front of it."""
    newest = list(entry.newest().values())
    judged = [
        result for result in measured(newest[0]) if result.outcome != "error" and result.lacking != "machine"
    ]
    holding = [result.claims_hold for result in judged]
    if len(newest) > 1 or all(holding):
        return phrase(entry.text.title)
    if any(holding):
        share = f"{sum(holding)} of the {len(holding)} cases"
        return f"{build_name(judged[0])} passes only {share} of “{phrase(entry.text.title)}”"
    return f"Not so on {build_name(judged[0])}: {phrase(entry.text.title)}"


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
        text, usual = entry.text, terminals.without_them(entry)
        sections = {
            "Measured": paragraphs(conditions(usual), self.prose(text, text.method)),
            "What was measured": findings(entry, lambda claim: self.prose(text, claim)),
            "Other terminals": terminals.as_markdown(entry),
            "Releases": _releases(usual.by_series()),
            "Mechanism": self.prose(text, text.mechanism),
            "Incident": self.prose(text, text.incident),
            "Screens": _screens(usual),
            "Not measured": bullets([*(self.prose(text, item) for item in text.not_measured), *_gaps(entry)]),
        }
        body = (paragraphs(f"## {name}", content) for name, content in sections.items() if content)
        return paragraphs(f"# {text.number}. {title(entry)}", *body)

    def index(self, with_agents: bool) -> str:
        groups: dict[str, list[list[str]]] = {}
        for entry in self.book:
            agent = entry.results[0].agent_title if entry.text.agent else "Any agent"
            link = f"[{entry.text.number}]({self._files[entry.text.number]})"
            groups.setdefault(agent, []).append([link, phrase(entry.text.title), _where(entry)])
        intro = "Each fact was measured on the real program by the scenario that its document names."
        intro += f" [One table]({AGENTS_PAGE}) compares the agents." * with_agents
        tables = (
            paragraphs(f"## {phrase(agent)}", table(["Fact", "Title", "Outcome"], rows))
            for agent, rows in groups.items()
        )
        return paragraphs("# Facts", intro, *tables)

    def agents(self) -> str:
        sections = [
            paragraphs(
                f"## [{entry.text.number}]({self._files[entry.text.number]}). {phrase(entry.text.title)}",
                tables,
            )
            for entry in self.book
            if not entry.text.agent and (tables := agent_tables.as_markdown(entry))
        ]
        intro = f"{agent_tables.LEGEND} Each fact's document has the records that were added."
        return paragraphs("# The same key in each agent", intro, *sections) if sections else ""

    def prose(self, text: FactText, markdown: str) -> str:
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
            agent = next(iter(releases.values()))[0].agent_title or series.agent
            heading = ", ".join([agent, OS_TITLES.get(series.os, series.os), *unusual(series)])
            parts += [f"### {phrase(heading)}" if len(by_series) > 1 else "", _history(releases)]
    return paragraphs(*parts)


def _history(releases: Mapping[str, Sequence[Result]]) -> str:
    folded = stretches(releases, behave_alike)
    columns = {
        "Releases": [
            f"{one} ({len(one.releases)} measured)" if one.releases[1:] and measured(one.newest) else str(one)
            for one in folded
        ],
        "Outcome": [tally(one.newest) for one in folded],
        "Why": [_reasons(one.newest) for one in folded],
    }
    parts = [table_of_columns(columns)]
    for older, newer in pairwise(folded):
        lines = [
            f"{codes(place.case for place in change.places)}: {change.sentence}."
            for change in changes(pairs(older.newest, newer.oldest), behaviour_differences)
        ]
        parts += [f"From {older.releases[-1]} to {newer.releases[0]}:", bullets(lines)] * bool(lines)
    return paragraphs(*parts)


def _reasons(results: Sequence[Result]) -> str:
    reasons = dict.fromkeys(sentence(why_phrase(result)) for result in results if result.reason)
    # One reason is often the start of a fuller one.
    return " ".join(
        one for one in reasons if not any(one != other and other.startswith(one[:-1]) for other in reasons)
    )


def _screens(entry: Entry) -> str:
    """Each screen by its full name on the newest release, and how far back it was saved."""
    variants: dict[tuple[Series, str], dict[str, str]] = {}
    for result in entry.results:
        for screen in result.screens:
            variants.setdefault((result.series, screen.name), {})[result.release] = screen_name(
                result, screen
            )
    lines = []
    for names in variants.values():
        *older, (_, newest) = names.items()
        since = "".join(f", saved since [{release}](../screens/{name}.txt)" for release, name in older[:1])
        lines.append(f"[{code(newest)}](../screens/{newest}.txt){since}")
    return bullets(lines)


def _gaps(entry: Entry) -> list[str]:
    """From the results, so that it never names what they have."""
    cut_short = dict.fromkeys(
        f"What follows “{phrase(result.failure.step)}”, where {build_name(result)} stops."
        for results in entry.newest().values()
        for result in results
        if result.failure and result.failure.step and outcome_word(result) == "known-fault"
    )
    lacking = dict.fromkeys(
        f"{code(result.case)} on {build_name(result)}: {why_phrase(result)}."
        for results in entry.newest().values()
        for result in results
        if result.outcome == NOT_MEASURED or (result.outcome == "unsupported" and result.lacking == "machine")
    )
    ran = [result for result in measured(entry.results) if result.outcome != "unsupported"]
    systems = [title for name, title in OS_TITLES.items() if all(result.os != name for result in ran)]
    real_model = [] if any(result.model == "real" for result in ran) else ["A real model."]
    return [*lacking, *cut_short, *real_model, *([f"{in_words(systems)}."] if systems else [])]


def _where(entry: Entry) -> str:
    """The outcome on the newest release of each agent, and how far back it reaches."""
    parts: dict[str, tuple[str, str]] = {}
    for series, releases in entry.by_series().items():
        newest = stretches(releases, lambda older, newer: tally(older) == tally(newer))[-1]
        agent = "" if entry.text.agent else f"{series.agent} "
        parts.setdefault(series.agent, (tally(newest.newest), f"{agent}{newest}"))
    places: dict[str, list[str]] = {}
    for outcome, place in parts.values():
        places.setdefault(outcome, []).append(place)
    return "; ".join(f"{outcome} on {in_words(where)}" for outcome, where in places.items())
