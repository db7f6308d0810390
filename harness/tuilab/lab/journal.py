"""Writes a case's trace while it runs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec

from tuilab.errors import UsageError
from tuilab.results.steps import Account, Act, Step


class Journal:
    def __init__(self, clean: Callable[[str], str]) -> None:
        self._clean = clean
        self.trace = Account()
        self.open_step: Step | None = None
        self._last_input = time.monotonic()
        self._muted = 0

    def begin(self, step: Step) -> None:
        if self.open_step:
            raise UsageError(f"step {step.name!r} begins inside step {self.open_step.name!r}")
        step.before, self.trace.after = self.trace.after, []
        self.trace.steps.append(step)
        self.open_step = step

    def note(self, kind: str, *args: object, declared: float | None = None) -> None:
        self._add(Act(kind, [self._clean(str(arg)) for arg in args], declared))

    def touch(self) -> None:
        """The timings of later claims count from now."""
        self._last_input = time.monotonic()

    def input(self, kind: str, *args: object) -> None:
        self.touch()
        self.note(kind, *args)

    def claim(self, kind: str, *args: object, during: float | None = None, seen: str = "") -> None:
        took = None if during is not None else round(time.monotonic() - self._last_input, 3)
        self._add(Act(f"expect_{kind}", [self._clean(str(arg)) for arg in args], during, seen, took))

    def observe(self, name: str, value: object) -> None:
        try:
            # Through JSON, so that it compares equal to itself once stored.
            value = msgspec.json.decode(
                self._clean(msgspec.json.encode(value, order="deterministic").decode())
            )
        except TypeError:
            raise UsageError(
                f"the value of {name!r} is a {type(value).__name__}, which JSON cannot hold"
            ) from None
        if self.open_step:
            self.open_step.observed[name] = value
        # A name that several steps use keeps each of its values.
        key, count = name, 1
        while key in self.trace.observed:
            count += 1
            key = f"{name} ({count})"
        self.trace.observed[key] = value

    @contextmanager
    def muted(self) -> Iterator[None]:
        """For the keys and waits inside a safe verb, which is noted as a whole."""
        self._muted += 1
        try:
            yield
        finally:
            self._muted -= 1

    def _add(self, event: Act) -> None:
        if not self._muted:
            (self.open_step.events if self.open_step else self.trace.after).append(event)
