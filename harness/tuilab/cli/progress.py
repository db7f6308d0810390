"""Shows results as they come: under a live status line in a terminal, and as plain lines elsewhere."""

import os
import shutil
import sys
import time

import click

from tuilab.report import console
from tuilab.report.markdown import printable
from tuilab.results.result import Result


def echo(text: str, colour: str | None = None, *, err: bool = False) -> None:
    click.secho(text, fg=None if os.environ.get("NO_COLOR") else colour, err=err)


class Ticker:
    def __init__(self, total: int | None = None, *, err: bool = False) -> None:
        self._total, self._err = total, err
        self._done = 0
        self._started = time.monotonic()
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._announced: set[str] = set()

    def __enter__(self) -> Ticker:
        return self

    def __exit__(self, *_: object) -> None:
        self._status("")

    def running(self, labels: list[str]) -> None:
        count = f"{self._done}/{self._total} · " if self._total else ""
        self._status(f"{count}{time.monotonic() - self._started:.0f} s · {', '.join(labels)}")
        for label in labels:
            if label.startswith("installing") and label not in self._announced:
                self._announced.add(label)
                self.say(label)

    def result(self, result: Result, reused: bool = False) -> None:
        self._done += 1
        note = " [from the interrupted run]" * reused
        self.say(console.headline(result) + note, console.colour(result))
        if details := console.details(result):
            self.say(details)

    def count(self, done: int, total: int) -> None:
        """For work that prints nothing as it ends. A log gets a line now and then, so that it shows life."""
        self._done, self._total = done, total
        if not self._live and done % 50 == 0:
            self.say(f"{done} of {total}")

    def say(self, text: str, colour: str | None = None) -> None:
        self._status("")
        echo(text, colour, err=self._err)

    def _status(self, line: str) -> None:
        if self._live:
            fitted = printable(line)[: shutil.get_terminal_size().columns - 1]
            click.echo(f"\r\x1b[K{fitted}", nl=False, err=True)
