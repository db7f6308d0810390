"""Each command and library call on a usual input and on a large one."""

import json
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from bench.commands.books import make_book
from bench.commands.stub_agent import run_stub
from bench.commands.timing import seconds, tuilab
from tuilab import Screen, Terminal, classify
from tuilab.agents.records import JsonLines
from tuilab.agents.registry import adapter_for
from tuilab.install.releases import releases_between
from tuilab.places import BUILT_IN

Row = tuple[str, str, int, float, float]
"""The work, its two sizes in words, their ratio, and the seconds for each."""


def books(scratch: Path) -> Iterator[Row]:
    costs = {}
    for facts, releases in ((30, 10), (300, 50)):
        run = make_book(scratch / f"run-{facts}", facts, releases)
        lab = scratch / f"lab-{facts}"
        lab.mkdir()
        (lab / "tuilab.toml").touch()
        commands = {
            "`accept`, all new": ("accept", run),
            "`accept`, all equal": ("accept", run),
            "`render`": ("render",),
            "`render --html`": ("render", "--html", "site"),
            "`diff` of two releases": ("diff", "codex@9.0.0", "codex@9.9.0"),
        }
        for name, arguments in commands.items():
            costs.setdefault(name, []).append(tuilab(*arguments, cwd=lab, statuses=(0, 1)).seconds)
    for name, (usual, large) in costs.items():
        yield name, "30 facts by 10 releases; 300 by 50", 10 if "diff" in name else 50, usual, large


def cases(scratch: Path) -> Iterator[Row]:
    fronts = {"`run`": ("tuilab", "run", "--out", "out"), "pytest": ("pytest", "--tuilab-out=out")}
    for name, front in fronts.items():
        usual, large = (run_stub(scratch, count, front).seconds for count in (20, 200))
        yield name, "20 cases of a stub; 200", 10, usual, large


def searches(scratch: Path) -> Iterator[Row]:
    """On the real Codex. Each `bisect` starts with an empty cache."""

    def bisect(first, last):
        arguments = ("bisect", "037::dialog", "--from", first, "--to", last)
        with TemporaryDirectory() as cache, mock.patch.dict(os.environ, TUILAB_CACHE=cache):
            return tuilab(*arguments, cwd=scratch).seconds

    def explore(budget):
        return tuilab("explore", "codex@0.164.0", "--budget", budget, "--out", "out", cwd=scratch).seconds

    ranges = [("0.156.0", "0.157.1"), ("0.150.0", "0.177.4")]
    few, many = (len(releases_between(adapter_for("codex"), *ends)) for ends in ranges)
    yield "`bisect`", f"{few} releases; {many}", round(many / few), *(bisect(*ends) for ends in ranges)
    explore(1)
    yield "`explore`", "8 cells; 80", 10, explore(8), explore(80)


def screens(scratch: Path) -> Iterator[Row]:
    files = sorted((BUILT_IN / "screens/codex").glob("*.ansi"))
    texts = [path.read_text() for path in files]

    def many(items, count):
        return [items[index % len(items)] for index in range(count)]

    def library(count):
        batch = many(texts, count)
        return seconds(lambda: [classify(text, agent="codex") for text in batch])

    def command(count):
        return tuilab("classify", "--agent", "codex", *many(files, count), cwd=scratch).seconds

    def styled(columns, rows):
        row = "".join(f"\x1b[38;5;{index % 256}mword " for index in range(columns // 5))
        return seconds(lambda: Screen("\n".join([row] * rows), size=(columns, rows)).cells)

    def scored(*agents):
        return tuilab("score", "echo unknown {}", *agents, cwd=scratch, statuses=(0, 1)).seconds

    library(1), styled(5, 1)
    yield "`tuilab.classify()`", "1,000 screens; 10,000", 10, library(1000), library(10_000)
    yield "`classify`", "200 files; 2,000", 10, command(200), command(2000)
    few, every = (len(list(BUILT_IN.glob(f"screens/{agent}/*.txt"))) for agent in ("gemini", "*"))
    yield "`score`", f"{few} screens; {every}", round(every / few), scored("--agent", "gemini"), scored()
    yield "`Screen.cells`", "100x30; 500x200", 33, styled(100, 30), styled(500, 200)


def records(scratch: Path) -> Iterator[Row]:
    line = json.dumps({"type": "event_msg", "payload": {"type": "message", "text": "x" * 950}}) + "\n"

    def follow(megabytes):
        (scratch / "log.jsonl").write_text(line * (megabytes * 1000))
        return seconds(JsonLines(scratch, "log.jsonl", lambda one: one.type("payload.type")).new_records)

    yield "Following records", "10 MB; 100 MB", 10, follow(10), follow(100)


def terminals(_: Path) -> Iterator[Row]:
    def use(_):
        with Terminal([sys.executable, "-ISc", "while True: print(input() * 2)"], timeout=60) as term:
            for number in range(20):
                term.type(f"k{number}\r")
                term.expect_text(f"k{number}k{number}")

    def at_once(count):
        with ThreadPoolExecutor(count) as pool:
            return seconds(lambda: list(pool.map(use, range(count))))

    use(None)
    yield "Terminals at once, 20 lines each", "4; 32", 8, at_once(4), at_once(32)


GROUPS = {
    "books": books,
    "cases": cases,
    "searches": searches,
    "screens": screens,
    "records": records,
    "terminals": terminals,
}
