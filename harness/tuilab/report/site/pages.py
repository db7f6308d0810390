"""Every file of the site, from a book."""

from collections.abc import Container, Iterator, Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tuilab.report import across, markdown, phrases
from tuilab.report.document import Documents, file_name
from tuilab.report.site import captures, changes, data, markup
from tuilab.report.site.gallery import exhibits
from tuilab.report.site.matrix import matrices
from tuilab.report.site.timelines import Stretch, fact_address, slug, timelines
from tuilab.results.store import Entry
from tuilab.states.reading import describe_state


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
    }
    templates.globals |= {
        "contrasts": changes.contrasts,
        "data_address": data.data_address,
        "describe_state": describe_state,
        "fact_address": fact_address,
        "phrases": phrases,
        "rows_not_in": captures.rows_not_in,
        "slug": slug,
    }
    return templates


class Site:
    """`known` has the numbers that may be cited although this book has no page for them."""

    def __init__(self, book: Sequence[Entry], known: Container[str]) -> None:
        self._documents = Documents(book, known)
        self._book = self._documents.book
        self._timelines = {entry.text.number: list(timelines(entry)) for entry in self._book}
        self._exhibits = exhibits(self._book)
        self._templates = _templates()
        self._links = {file_name(entry.text): f"../{fact_address(entry.text)}" for entry in self._book} | {
            f"../screens/{name}.txt": f"../{exhibit.page}#{look.anchor}"
            for exhibit in self._exhibits
            for look in exhibit.looks
            for name in look.saved
        }

    def files(self) -> dict[str, bytes]:
        static = {one.name: one.read_bytes() for one in (files(__package__) / "static").iterdir()}
        pages = [*self._overviews(), *self._fact_pages(), *self._change_pages(), *self._screen_pages()]
        return static | dict(pages) | dict(data.data_files(self._book, self._timelines))

    def _page(self, address: str, template: str, **values: Any) -> tuple[str, bytes]:
        root = "../" * address.count("/")
        return address, self._templates.get_template(template).render(values, root=root).encode()

    def _stretches(self, entries: Sequence[Entry]) -> list[Stretch]:
        return [one for entry in entries for line in self._timelines[entry.text.number] for one in line]

    def _overviews(self) -> Iterator[tuple[str, bytes]]:
        tables = list(matrices(line for lines in self._timelines.values() for line in lines))
        outcomes = sorted({one for stretch in self._stretches(self._book) for one in stretch.outcomes})
        yield self._page("index.html", "index.html", book=self._book, matrices=tables, outcomes=outcomes)
        compared = [
            (entry, found, _step_anchors(entry))
            for entry in self._book
            if not entry.text.agent and (found := across.comparisons(entry))
        ]
        yield self._page("agents.html", "agents.html", compared=compared, legend=across.LEGEND)
        yield self._page("data.html", "data.html", book=self._book)

    def _fact_pages(self) -> Iterator[tuple[str, bytes]]:
        for entry in self._book:
            stretches = self._stretches([entry])
            yield self._fact_page(entry, [stretch for stretch in stretches if stretch.is_newest])
            for stretch in (stretch for stretch in stretches if not stretch.is_newest):
                yield self._fact_page(Entry(entry.text, list(stretch.span.results)), [stretch])

    def _fact_page(self, entry: Entry, shown: list[Stretch]) -> tuple[str, bytes]:
        return self._page(
            shown[0].page,
            "fact.html",
            text=entry.text,
            article=markup.article(self._documents.fact(entry), self._links, _quotes(shown)),
            timelines=self._timelines[entry.text.number],
            shown=shown,
            anchors=_step_anchors(entry),
        )

    def _change_pages(self) -> Iterator[tuple[str, bytes]]:
        by_agent = changes.changes_by_release(self._stretches(self._book))
        yield self._page("changes.html", "changes.html", by_agent=by_agent)
        for releases in by_agent.values():
            for release, stretches in releases.items():
                yield self._page(
                    stretches[0].change_page, "change.html", release=release, stretches=stretches
                )

    def _screen_pages(self) -> Iterator[tuple[str, bytes]]:
        texts = {entry.text.number: entry.text for entry in self._book}
        yield self._page("screens.html", "screens.html", exhibits=self._exhibits)
        for exhibit in self._exhibits:
            yield self._page(exhibit.page, "screen.html", exhibit=exhibit, texts=texts)


class _Anchors(dict[int, str]):
    """By identity: two steps may be equal."""

    def of(self, step: object) -> str:
        return self[id(step)]


def _step_anchors(entry: Entry) -> _Anchors:
    return _Anchors(
        (id(step), slug(result.agent, result.case_id, str(number)))
        for results in entry.newest().values()
        for result in results
        for number, step in enumerate(result.steps, 1)
    )


def _quotes(stretches: Sequence[Stretch]) -> dict[str, Markup]:
    """The excerpts that a document quotes, in colour."""
    screens = (screen for one in stretches for result in one.span.results for screen in result.screens)
    return {
        screen.excerpt: captures.screen_html(screen.capture, rows)
        for screen in screens
        if screen.excerpt and (rows := captures.rows_of_excerpt(screen.capture, screen.excerpt))
    }
