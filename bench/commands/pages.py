"""A long trace with its page, and search on a large site."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from playwright.sync_api import sync_playwright
from scripts.prepare import find

from bench.commands.books import make_book
from bench.commands.scaling import Row
from bench.commands.timing import seconds, tuilab
from tuilab.report.site.pages import lone_replay
from tuilab.results.events import Ended, EventLog
from tuilab.results.privacy import Privacy
from tuilab.results.replay import replay_of
from tuilab.results.trace import trace_of
from tuilab.terminal.tape import Tape

BOX = f"\x1b[2m╭{'─' * 98}╮\r\n│{' ' * 98}│\r\n╰{'─' * 98}╯\x1b[m"
# It ends when the browser has laid the page out again.
TYPE_A_QUERY = """(query) => {
  const field = document.querySelector(".filter").q, started = performance.now();
  field.value = query;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.offsetHeight;
  return (performance.now() - started) / 1000;
}"""


def _recorded(log: EventLog, minutes: int) -> Tape:
    """An agent's spinner and input box at 10 Hz, under an answer that grows by a row each second."""
    tape, ticks = Tape((100, 30)), range(minutes * 600)
    with mock.patch("time.monotonic", side_effect=[log.started + tick / 10 for tick in ticks]):
        for tick in ticks:
            row = f"row {tick // 10} {'lorem ipsum ' * 7}\r\n" * (tick % 10 == 0)
            status = f"\x1b[35m{chr(0x2801 + tick % 10)}\x1b[m Working ({tick // 10}s)"
            tape.write(f"\r\x1b[3A\x1b[J{row}{status}\r\n{BOX}".encode())
    return tape


def traces(_: Path) -> Iterator[Row]:
    def costs(minutes):
        log, made = EventLog(Privacy()), []
        tape = _recorded(log, minutes)
        tracing = seconds(lambda: made.append(trace_of("", log, [tape], Ended("holds"))))
        return tracing, seconds(lambda: lone_replay([replay_of(made[0])]))

    costs(1)
    for name, usual, large in zip(("Making a trace", "A trace's page"), costs(1), costs(10), strict=True):
        yield name, "1 minute; 10", 10, usual, large


def site_search(scratch: Path) -> Iterator[Row]:
    """Left out on a machine with no Chromium."""
    if not (chromium := find("chromium")):
        return

    def costs(page, facts):
        lab = make_book(scratch / str(facts), facts, releases=2)
        rendering = tuilab("render", "--html", "site", cwd=lab).seconds
        opening = seconds(lambda: page.goto((lab / "site/index.html").as_uri()))
        queries = ["c", "ctrl+c", "ctrl+c 1007", "no such words", ""] * 3
        return rendering, opening, statistics.mean(page.evaluate(TYPE_A_QUERY, query) for query in queries)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        names = "`render --html`, on two releases", "Opening the site in Chromium", "A search on the site"
        for name, usual, large in zip(names, costs(page, 30), costs(page, 300), strict=True):
            yield name, "30 facts; 300", 10, usual, large


GROUPS = {"traces": traces, "site-search": site_search}
