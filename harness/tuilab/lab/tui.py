"""A running agent, with the claims about its effects: processes, files, hooks and requests."""

import time
from collections.abc import Callable

from tuilab.errors import WaitTimedOut
from tuilab.lab.record_claims import RecordClaims
from tuilab.lab.safe_verbs import VerbFailed
from tuilab.lab.waiting import DEFAULT_WINDOW, look_until

__tracebackhide__ = True


class Tui(RecordClaims):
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
        look_until(lambda: self.requests >= count, self.timeout if timeout is None else timeout)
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

    def await_steady(self, during: float = 1.0) -> None:
        """Wait until the state, the records, the requests and the processes have not changed for this long.

        For a key whose effect is not known beforehand, and may be none.
        """

        def summary() -> object:
            return str(self.reading), self._progress(), {one.pid for one in self._bench.enclosure.processes()}

        def window() -> float:
            # An agent that has given the terminal back may take seconds more to exit.
            return max(during, self.timeout) if self.state == "unknown" else during

        deadline = time.monotonic() + self.timeout * 3
        self.settle()
        before = summary()
        while self._bench.within(lambda: summary() != before, window()):  # noqa: B023
            if time.monotonic() > deadline:
                raise VerbFailed(f"things were still changing after {self.timeout * 3:g} s", self)
            before = summary()
        self._journal.note("await_steady", declared=during)

    def _eventually(self, test: Callable[[], object], what: str, timeout: float | None) -> None:
        timeout = self.timeout if timeout is None else timeout
        if not self._bench.within(test, timeout):
            raise WaitTimedOut(f"expected {what} within {timeout:g} s", self.as_shown(self.screen).text)

    def _never(self, test: Callable[[], object], what: str, during: float) -> None:
        if self._bench.within(test, during):
            self._fail(f"expected {what} for {during:g} s")
