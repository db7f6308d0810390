"""A running agent: what a scenario can claim about it and see of it."""

import re
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NoReturn, get_args

from tuilab.errors import ExpectationFailed, UsageError, WaitTimedOut
from tuilab.lab.safe_verbs import SafeVerbs, VerbFailed
from tuilab.lab.trace import LabelledScreen
from tuilab.lab.waiting import DEFAULT_WINDOW, look_until
from tuilab.states.reading import State, describe_state
from tuilab.terminal.screen import Screen

__tracebackhide__ = True

Text = str | re.Pattern[str]
DEFAULT_SIZE = (100, 30)


class Tui(SafeVerbs):
    # The screen

    def expect_text(self, text: Text, timeout: float | None = None) -> re.Match[str]:
        match = super().expect_text(text, timeout=timeout)
        seen = "" if isinstance(text, str) else self._bench.privacy.text(match[0])
        self._journal.claim("text", _source(text), seen=seen)
        return match

    def expect_gone(self, text: Text, timeout: float | None = None) -> None:
        super().expect_gone(text, timeout=timeout)
        self._journal.claim("gone", _source(text))

    def expect_no_text(self, text: Text, during: float = DEFAULT_WINDOW) -> None:
        super().expect_no_text(text, during=during)
        self.settle()
        super().expect_no_text(text, during=0)
        self._journal.claim("no_text", _source(text), during=during)

    def expect_style(self, text: Text, timeout: float | None = None, **style: str | bool) -> None:
        super().expect_style(text, timeout, **style)
        self._journal.claim("style", _source(text), *(f"{name}={value}" for name, value in style.items()))

    def expect_cursor(self, column: int, row: int, timeout: float | None = None) -> None:
        super().expect_cursor(column, row, timeout)
        self._journal.claim("cursor", column, row)

    def expect_title(self, text: Text, timeout: float | None = None) -> None:
        match = self.wait_for(
            lambda screen: _search(text, screen.title), f"a title with {_source(text)!r}", timeout
        )
        self._journal.claim("title", _source(text), seen=self._bench.privacy.text(match[0]))

    def has_text(self, text: Text, during: float = 0.0) -> bool:
        """Whether the text shows at any time within `during` seconds."""
        if not self.watch(lambda screen: _search(text, screen.text), during):
            self.settle()
            return bool(_search(text, self.screen.text))
        return True

    def save_screen(
        self, name: str, *, state: State, kind: str = "", options: Sequence[str] = (), quote: bool = False
    ) -> None:
        """Keep the screen under this label. `quote` puts its dialog, or all of it, in the document."""
        _check_state(state)
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
            raise UsageError(f"a screen's name is lower-case words joined by hyphens, not {name!r}")
        self.settle()
        capture = self._bench.privacy.capture(self.screen)
        if capture.size != DEFAULT_SIZE:
            name += "-{}x{}".format(*capture.size)
        excerpt = self._excerpt(capture.screen) if quote else ""
        self._journal.trace.screens.append(LabelledScreen(name, state, capture, kind, list(options), excerpt))
        self._journal.note("save_screen", name)

    # The state

    def expect_state(self, state: State, kind: str = "", timeout: float | None = None) -> None:
        _check_state(state)
        if state == "exited":
            super().expect_exit(timeout=timeout)
        else:
            what = f"state {describe_state(state, kind)}"
            self.wait_for(lambda screen: self._shows(screen, state, kind), what, timeout)
        self._journal.claim("state", describe_state(state, kind))

    def expect_dialog(self, kind: str, *options: str, timeout: float | None = None) -> None:
        """Claim a dialog of this kind and, if given, that its options start with exactly these words."""

        def is_open(screen: Screen) -> bool:
            labels = [option.label for option in self.read(screen).options]
            same = len(labels) == len(options) and all(map(str.startswith, labels, options))
            return self._shows(screen, "dialog", kind) and (same or not options)

        self.wait_for(is_open, f"the {kind} dialog" + (f" with {list(options)}" if options else ""), timeout)
        self._journal.claim("dialog", kind, *options)

    def expect_still(self, state: State, kind: str = "", during: float = DEFAULT_WINDOW) -> None:
        """Claim that the agent is in this state and stays there."""
        _check_state(state)

        def left(screen: Screen) -> bool:
            # A frame caught between two writes reads as `unknown`, so that counts only at the end.
            return self.read(screen).state != "unknown" and not self._shows(screen, state, kind)

        moved = self.watch(left, during)
        self.settle()
        if moved or not (self.running and self._shows(self.screen, state, kind)):
            self._fail(f"expected state {describe_state(state, kind)} for {during:g} s")
        self._journal.claim("still", describe_state(state, kind), during=during)

    def expect_exit(self, timeout: float | None = None) -> int:
        status = super().expect_exit(timeout=timeout)
        self._journal.claim("exit", status)
        return status

    def await_steady(self, during: float = 1.0) -> None:
        """Wait until the state, the records, the requests and the processes have not changed for this long.

        For a key whose effect is not known beforehand, and may be none.
        """

        def summary() -> object:
            return str(self.reading), self._progress(), {one.pid for one in self._bench.enclosure.processes()}

        deadline = time.monotonic() + self.timeout * 3
        self.settle()
        before = summary()
        while self._bench.within(lambda: summary() != before, during):  # noqa: B023
            if time.monotonic() > deadline:
                raise VerbFailed(f"things were still changing after {self.timeout * 3:g} s", self.screen)
            before = summary()
        self._journal.note("await_steady", declared=during)

    # Records

    @property
    def new_records(self) -> list[str]:
        """The records added since the step began, or since the last claim about records."""
        return self._bench.records()[self._bench.claimed_records :]

    def expect_records(
        self,
        *types: str,
        any_order: bool = False,
        among_others: bool = False,
        racing: Sequence[str] = (),
        timeout: float | None = None,
    ) -> None:
        """Claim exactly these new records, in order. Those named in `racing` may come or not, anywhere."""
        if not types:
            raise UsageError("expect_records needs a type; for none, use expect_no_records")

        def steady() -> list[str]:
            return [name for name in self.new_records if name not in racing]

        def all_there() -> bool:
            remaining = iter(steady())
            return (
                not Counter(types) - Counter(remaining) if any_order else all(t in remaining for t in types)
            )

        look_until(
            lambda: all_there() or (not among_others and len(steady()) >= len(types)), timeout or self.timeout
        )
        self.settle()
        added = steady()
        if not all_there() or not (among_others or len(added) == len(types)):
            how = " in any order" * any_order + " among others" * among_others
            self._fail(
                f"expected records {', '.join(types)}{how}\ngot records      {', '.join(added) or 'none'}"
            )
        self._bench.claimed_records += len(self.new_records)
        if step := self._journal.open_step:
            step.unordered |= any_order
            step.racing = sorted({*step.racing, *racing})
            step.open_ended |= among_others
        self._journal.claim("records_among" if among_others else "records", *types)

    def expect_no_records(self, *types: str, during: float = DEFAULT_WINDOW) -> None:
        """Claim that no record is added, or none of these types."""
        if added := self._bench.within(
            lambda: [n for n in self.new_records if n in types or not types], during
        ):
            self._fail(f"expected no records for {during:g} s\ngot records {', '.join(added)}")
        self._journal.claim("no_records", *types, during=during)

    def has_record(self, name: str, during: float = 0.0) -> bool:
        """Whether such a record is among the new ones within `during` seconds."""
        return bool(self._bench.within(lambda: name in self.new_records, during))

    # Processes, files, hooks and requests

    def expect_process(self, name: str, timeout: float | None = None) -> None:
        self._eventually(lambda: self._bench.has_process(name), f"a process {name!r}", timeout)
        self._journal.claim("process", name)

    def expect_process_gone(self, name: str, timeout: float | None = None) -> None:
        self._eventually(lambda: not self._bench.has_process(name), f"process {name!r} to end", timeout)
        self._journal.claim("process_gone", name)

    def expect_process_lives(self, name: str, during: float = DEFAULT_WINDOW) -> None:
        self._never(lambda: not self._bench.has_process(name), f"process {name!r} to live", during)
        self._journal.claim("process_lives", name, during=during)

    def expect_no_process(self, name: str, during: float = DEFAULT_WINDOW) -> None:
        self._never(lambda: self._bench.has_process(name), f"no process {name!r}", during)
        self._journal.claim("no_process", name, during=during)

    def has_process(self, name: str, during: float = 0.0) -> bool:
        """Whether such a process runs now, and for all of the next `during` seconds."""
        if during:
            self._journal.note("watch_process", name, declared=during)
        return not self._bench.within(lambda: not self._bench.has_process(name), during)

    @property
    def processes(self) -> list[str]:
        """The names of all that the case's launches started and that still runs."""
        return self._bench.process_names()

    def expect_file(self, name: str, timeout: float | None = None) -> None:
        self._eventually(self._bench.path(name).exists, f"a file {name!r}", timeout)
        self._journal.claim("file", name)

    def expect_no_file(self, name: str, during: float = DEFAULT_WINDOW) -> None:
        self._never(self._bench.path(name).exists, f"no file {name!r}", during)
        self._journal.claim("no_file", name, during=during)

    @property
    def hooks_fired(self) -> list[str]:
        """The hook events since the step began."""
        return self._bench.hooks_fired()[self._bench.hooks_before_step :]

    def expect_hook(self, event: str, timeout: float | None = None) -> None:
        self._bench.check_listened_for(event)
        self._eventually(lambda: event in self.hooks_fired, f"the {event} hook to fire", timeout)
        self._journal.claim("hook", event)

    def expect_no_hook(self, event: str, during: float = DEFAULT_WINDOW) -> None:
        self._bench.check_listened_for(event)
        self._never(lambda: event in self.hooks_fired, f"no {event} hook", during)
        self._journal.claim("no_hook", event, during=during)

    @property
    def requests(self) -> int:
        """How often the model was asked since the step began. Side requests do not count."""
        return self._bench.model.turn_requests - self._bench.requests_before_step

    def expect_requests(self, count: int, timeout: float | None = None) -> None:
        look_until(lambda: self.requests >= count, timeout or self.timeout)
        self.settle()
        if self.requests != count:
            self._fail(f"expected {count} model requests, got {self.requests}")
        self._journal.claim("requests", count)

    def expect_no_request(self, during: float = DEFAULT_WINDOW) -> None:
        self._never(lambda: self.requests, "no further model request", during)
        self._journal.claim("no_request", during=during)

    def expect_that(self, what: str, test: Callable[[], object], timeout: float | None = None) -> None:
        """Claim anything else. `what` is a clause, such as "the stream is closed"."""
        self._eventually(test, f"that {what}", timeout)
        self._journal.claim("that", what)

    def _shows(self, screen: Screen, state: str, kind: str) -> bool:
        reading = self.read(screen)
        return reading.state == state and kind in ("", reading.kind)

    def _excerpt(self, screen: Screen) -> str:
        reading = self.read(screen)
        rows = screen.rows
        if reading.state == "dialog" and reading.rows:
            filled = [index for index, row in enumerate(rows) if row]
            rows = rows[filled[-len(reading.rows)] :]
        return re.sub(r"\n{4,}", "\n\n\n", textwrap.dedent("\n".join(rows))).strip("\n")

    def _eventually(self, test: Callable[[], object], what: str, timeout: float | None) -> None:
        timeout = self.timeout if timeout is None else timeout
        if not self._bench.within(test, timeout):
            raise WaitTimedOut(f"expected {what} within {timeout:g} s", self.screen.text)

    def _never(self, test: Callable[[], object], what: str, during: float) -> None:
        if self._bench.within(test, during):
            self._fail(f"expected {what} for {during:g} s")

    def _fail(self, summary: str) -> NoReturn:
        raise ExpectationFailed(summary, self.screen.text)


def _source(text: Text) -> str:
    return text if isinstance(text, str) else text.pattern


def _search(text: Text, where: str) -> re.Match[str] | None:
    return re.search(re.escape(text) if isinstance(text, str) else text, where)


def _check_state(state: str) -> None:
    if state not in get_args(State):
        raise UsageError(f"{state!r} is not a state; the states are {', '.join(get_args(State))}")
