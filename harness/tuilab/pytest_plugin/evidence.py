"""Adds the steps so far, the last screen and a trace to the report of a test that fails."""

import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pytest

from tuilab.errors import ExpectationFailed, TuilabError, Unsupported, framed
from tuilab.results.account import account_of, so_far
from tuilab.results.events import Did, Ended, EventLog, Sent, shortened
from tuilab.results.privacy import Privacy
from tuilab.terminal.tape import Tape, TapedTerminal
from tuilab.terminal.terminal import Terminal
lazy from tuilab.lab.lab import Lab
lazy from tuilab.lab.tui import Tui
lazy from tuilab.pytest_plugin.traces import attach, name_for, shown_path
lazy from tuilab.results.trace import trace_of

__tracebackhide__ = True

_MOST_STEPS = 30
_LONGEST_STEP = 200


class Witness(ABC):
    log: EventLog

    @abstractmethod
    def tapes(self) -> list[Tape]: ...

    @abstractmethod
    def accounts(self) -> Iterator[tuple[str, list[str], Terminal | Tui | None]]:
        """For each program: its name, what was done to it, and its terminal."""

    def more(self, failure: BaseException) -> str:
        """What else there is to show."""
        return ""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed and call.excinfo and report.when != "teardown":
            _mask_messages(report, self.log.privacy)
            for name, steps, terminal in self.accounts():
                lines = [step[:_LONGEST_STEP] for step in steps[-_MOST_STEPS:]]
                screen = _last_screen(terminal, call.excinfo.value) if terminal else ""
                screen = "\n".join([screen, self.more(call.excinfo.value)]).strip()
                _add_section(report, f"tuilab: {name}", "\n".join([*lines, screen]).strip())
            if tapes := self.tapes():
                self._add_trace(item, report, tapes, call.excinfo)
        return report

    def _add_trace(
        self,
        item: pytest.Item,
        report: pytest.TestReport,
        tapes: list[Tape],
        raised: pytest.ExceptionInfo[Any],
    ) -> None:
        masked = self.log.privacy.text
        summary = getattr(raised.value, "summary", None) or raised.exconly()
        lines = [entry.lineno + 1 for entry in raised.traceback if entry.path == item.path]
        location = f"{item.path.name}:{lines[-1]}" if lines else ""
        ending = Ended("fails", self.log.privacy.summary(summary), location)
        name = name_for(report, masked(item.nodeid), item.nodeid)
        attach(report, name, trace_of(masked(item.nodeid), self.log, tapes, ending))
        _add_section(report, "tuilab: trace", f"tuilab show {shlex.quote(shown_path(item.config, name))}")


def _mask_messages(report: pytest.TestReport, privacy: Privacy) -> None:
    """A check names what it looked for, and an `assert` quotes the screen. The source stays as written."""
    failure: Any = report.longrepr
    # With `--tb=native` there is one traceback, and no chain of them.
    alone = [(failure.reprtraceback, failure.reprcrash, None)] if hasattr(failure, "reprtraceback") else []
    for traceback, crash, _ in getattr(failure, "chain", alone):
        if crash:
            crash.message = privacy.text(crash.message)
        for entry in traceback.reprentries:
            has_source = entry.style in ("long", "short")
            entry.lines = [
                line if has_source and not line.startswith("E ") else privacy.text(line)
                for line in entry.lines
            ]


def _add_section(report: pytest.TestReport, title: str, text: str) -> None:
    # As part of the failure, it reaches JUnit too.
    add_section = getattr(report.longrepr, "addsection", None)
    add_section(title, text) if add_section else report.sections.append((title, text))


def _last_screen(terminal: Terminal | Tui, failure: BaseException) -> str:
    try:
        shown = framed(terminal.as_shown(terminal.screen).text, "last screen")
    except (TuilabError, ExpectationFailed) as problem:
        return f"no screen: {problem}"
    return "" if shown in str(failure) else shown


@contextmanager
def listening(config: pytest.Config, witness: Witness) -> Iterator[None]:
    config.pluginmanager.register(witness)
    try:
        yield
    finally:
        config.pluginmanager.unregister(witness)


class TerminalWitness(Witness, ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.log = EventLog(Privacy())
        self._terminals: list[tuple[str, TapedTerminal]] = []

    def start(self, command: Sequence[str | os.PathLike[str]], **options: Any) -> Terminal:
        also_tell, number = options.pop("on_input", lambda *_: None), len(self._terminals) + 1

        def note(verb: str, arguments: tuple[object, ...]) -> None:
            self.log.add(Sent(verb, [shortened(str(one)) for one in arguments], terminal=number))
            also_tell(verb, arguments)

        own_masks = options.get("shown")
        options = {"shown": self.log.privacy.screen, "on_input": note, **options}
        terminal = self.enter_context(TapedTerminal(command, **options))
        name = self.log.privacy.text(shlex.join(map(str, command)).split("\n")[0])[:60]
        terminal.tape.shown = own_masks or terminal.tape.shown
        self._terminals.append((name, terminal))
        self.log.add(Did("start", [name]))
        return terminal

    def tapes(self) -> list[Tape]:
        return [terminal.tape for _, terminal in self._terminals]

    def accounts(self) -> Iterator[tuple[str, list[str], Terminal | Tui | None]]:
        for number, (name, terminal) in enumerate(self._terminals, 1):
            yield name, [_line(sent) for sent in self.log.all(Sent) if sent.terminal == number], terminal


def _line(sent: Sent) -> str:
    return str(sent.act) if sent.kind in ("type", "paste") else " ".join([sent.kind, *sent.args])


class LabWitness(Witness):
    def __init__(self, lab: Lab) -> None:
        self._lab, self.log = lab, lab.log

    def tapes(self) -> list[Tape]:
        return self._lab.session.tapes

    def accounts(self) -> Iterator[tuple[str, list[str], Terminal | Tui | None]]:
        lab = self._lab
        steps = so_far(account := account_of(lab.log))
        steps += [f"in step {account.steps[-1].name!r}"] if lab.left_last_step else []
        yield f"{lab.agent} {lab.release}", steps, lab.tuis[-1] if lab.tuis else None

    def more(self, failure: BaseException) -> str:
        account = self._lab.open_stage.account() if self._lab.open_stage else ""
        return "" if account in str(failure) else account

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None]:
        try:
            yield
            self._lab.conclude()
        except Unsupported as lack:
            raise pytest.skip.Exception(str(lack), _use_item_location=True) from None
        finally:
            self._lab.session.raise_model_fault()
