"""Every file of the site, from a book."""

import base64
import hashlib
from collections.abc import Container, Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tuilab.report import agent_tables, markdown, outcomes, phrases, screens, step_phrases
from tuilab.report.changes import by_heading
from tuilab.report.document import Documents, file_name, title
from tuilab.report.site import addresses, captures, data, gallery, histories, markup, search
from tuilab.report.site.answers import answers
from tuilab.report.site.histories import History, Results
from tuilab.report.site.matrix import matrices
from tuilab.report.site.replays import Player, static
from tuilab.report.site.upgrades import upgrades
from tuilab.report.stretches import Stretch
from tuilab.results.replay import Replay
from tuilab.results.result import QUESTIONS, FactText, Key
from tuilab.results.store import Entry
from tuilab.results.trace import trace_name
from tuilab.states.reading import describe_state

File = tuple[str, bytes]


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: markdown.printable(value) if type(value) is str else value,
    )
    templates.filters |= {
        "inline": markup.inline,
        "phrase": lambda text: markup.inline(markdown.phrase(text)),
        "screen": captures.screen_html,
        "counted": markdown.counted,
        "sentence": markdown.sentence,
    }
    templates.globals |= {
        "addresses": addresses,
        "by_heading": by_heading,
        "describe_state": describe_state,
        "opening_differences": histories.opening_differences,
        "overall_outcome": histories.overall_outcome,
        "outcomes": outcomes,
        "phrases": phrases,
        "step_phrases": step_phrases,
        "rows_not_in": captures.rows_not_in,
        "search": search,
        "shown_options": gallery.shown_options,
        "slug": addresses.slug,
        "variant_title": screens.variant_title,
    }
    return templates


def lone_replay(replays: Sequence[Replay]) -> bytes:
    """One page that needs no other file."""
    script = static("replay.js")
    return (
        _templates()
        .get_template("lone_replay.html")
        .render(
            players=[Player(replay) for replay in replays],
            styles=Markup("".join(map(static, ("site.css", "screen.css", "replay.css")))),
            script=Markup(script),
            digest=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        )
        .encode()
    )


class Site:
    """`known` has the numbers that may be cited although this book has no page for them."""

    def __init__(
        self, book: Sequence[Entry], known: Container[str], replays: Mapping[Key, Replay] | None = None
    ) -> None:
        self._replays = {key: (_address_of(replay), replay) for key, replay in (replays or {}).items()}
        self._documents = Documents(book, known)
        self._book = self._documents.book
        self._histories = {entry.text.number: list(histories.histories(entry)) for entry in self._book}
        self._all_histories = [history for own in self._histories.values() for history in own]
        self._screens = gallery.named_screens(self._book)
        self._templates = _templates()
        self._templates.globals["texts"] = {entry.text.number: entry.text for entry in self._book}
        self._templates.globals["replays"] = {key: address for key, (address, _) in self._replays.items()}
        self._links = {file_name(entry.text): f"../{addresses.fact(entry.text)}" for entry in self._book} | {
            f"../screens/{saved.name}.txt": f"../{screen.page}#{addresses.slug(stretch.releases[-1])}"
            for screen in self._screens
            for stretch in screen.stretches
            for saved in stretch.by_release.values()
        }

    def files(self) -> dict[str, bytes]:
        assets = {one.name: one.read_bytes() for one in (files(__package__) / "static").iterdir()}
        pages = [
            *self._overviews(),
            *self._agent_pages(),
            *self._fact_pages(),
            *self._change_pages(),
            *self._screen_pages(),
            *self._replay_pages(),
        ]
        return assets | dict(pages) | dict(data.data_files(self._book, self._histories, self._screens))

    def _page(self, address: str, template: str, **values: Any) -> File:
        root = "../" * address.count("/")
        return address, self._templates.get_template(template).render(values, root=root).encode()

    def _overviews(self) -> Iterator[File]:
        words = sorted({outcomes.outcome_word(result) for entry in self._book for result in entry.results})
        tables = list(matrices(self._all_histories))
        yield self._page("index.html", "facts.html", book=self._book, matrices=tables, outcome_words=words)
        yield self._page("terms.html", "terms.html")
        yield self._page("data.html", "data.html", book=self._book)

    def _agent_pages(self) -> Iterator[File]:
        titles = {history.series.agent: history.agent_title for history in self._all_histories}
        agents = dict(sorted(titles.items(), key=lambda item: item[1].lower()))
        compared = [
            (entry.text, tables)
            for entry in self._book
            if not entry.text.agent and (tables := agent_tables.agent_tables(entry))
        ]
        yield self._page("agents.html", "keys.html", compared=compared, agents=agents)
        yield self._page("how-to.html", "how_to.html", agents=agents, questions=QUESTIONS)
        for agent, found in answers(self._book).items():
            values = {"agents": agents, "questions": QUESTIONS, "prose": self._prose}
            yield self._page(addresses.agent(agent), "answers.html", agent=agent, answers=found, **values)

    def _prose(self, text: FactText, prose: str) -> Markup:
        return markup.fragment(self._documents.prose(text, prose), self._links)

    def _fact_pages(self) -> Iterator[File]:
        for entry in self._book:
            every = [
                (history, one) for history in self._histories[entry.text.number] for one in history.stretches
            ]
            yield self._fact_page(
                entry, [(history, one) for history, one in every if history.is_current(one)]
            )
            for history, stretch in every:
                if not history.is_current(stretch):
                    yield self._fact_page(Entry(entry.text, list(stretch.newest)), [(history, stretch)])

    def _fact_page(self, entry: Entry, shown: list[tuple[History, Stretch[Results]]]) -> File:
        history, stretch = shown[0]
        quotes = captures.quotes(
            screen for _, one in shown for result in one.newest for screen in result.screens
        )
        return self._page(
            history.page(stretch),
            "fact.html",
            text=entry.text,
            heading=title(entry),
            article=markup.article(self._documents.fact(entry), self._links, quotes),
            histories=self._histories[entry.text.number],
            shown=shown,
        )

    def _change_pages(self) -> Iterator[File]:
        every = [(one, one.one_by_one()) for one in upgrades(self._all_histories)]
        yield self._page("changes.html", "changes.html", every=every)
        for own, one_by_one in every:
            yield self._page(addresses.chooser(own.series), "compare.html", own=own)
            for upgrade in one_by_one:
                address = addresses.upgrade(own.series, upgrade.release)
                yield self._page(address, "upgrade.html", own=own, upgrade=upgrade)

    def _replay_pages(self) -> Iterator[File]:
        texts = {entry.text.number: entry.text for entry in self._book}
        for key, (address, replay) in self._replays.items():
            yield self._page(address, "replay.html", text=texts[key.fact], players=[Player(replay)])

    def _screen_pages(self) -> Iterator[File]:
        yield self._page("screens.html", "screens.html", screens=self._screens)
        for screen in self._screens:
            yield self._page(screen.page, "screen.html", named=screen)


def _address_of(replay: Replay) -> str:
    assert replay.result
    return f"replays/{PurePath(trace_name(replay.result)).stem}.html"
