"""Adds the steps so far and the last screen to the report of a test that fails."""

import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import pytest

from tuilab.errors import ExpectationFailed, TuilabError, Unsupported, framed
from tuilab.results.account import account_of, so_far
from tuilab.results.events import shortened
from tuilab.results.privacy import Privacy
from tuilab.terminal.terminal import Terminal

if TYPE_CHECKING:
    from tuilab.lab.lab import Lab
    from tuilab.lab.tui import Tui

__tracebackhide__ = True

_MOST_STEPS = 30
_LONGEST_STEP = 200


class Witness(ABC):
    @abstractmethod
    def accounts(self) -> Iterator[tuple[str, list[str], "Terminal | Tui | None"]]:
        """For each program: its name, what was done to it, and its terminal."""

    def more(self, failure: BaseException) -> str:
        """What else there is to show."""
        return ""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed and call.excinfo and report.when != "teardown":
            for name, steps, terminal in self.accounts():
                lines = [step[:_LONGEST_STEP] for step in steps[-_MOST_STEPS:]]
                screen = _last_screen(terminal, call.excinfo.value) if terminal else ""
                screen = "\n".join([screen, self.more(call.excinfo.value)]).strip()
                section = (f"tuilab: {name}", "\n".join([*lines, screen]).strip())
                # As part of the failure, it reaches JUnit too.
                add_section = getattr(report.longrepr, "addsection", None)
                add_section(*section) if add_section else report.sections.append(section)
        return report


def _last_screen(terminal: "Terminal | Tui", failure: BaseException) -> str:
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
        self._privacy = Privacy()
        self._accounts: list[tuple[str, list[str], Terminal]] = []

    def start(self, command: Sequence[str | os.PathLike[str]], **options: Any) -> Terminal:
        steps: list[str] = []
        also_tell = options.pop("on_input", lambda *_: None)

        def note(verb: str, arguments: tuple[object, ...]) -> None:
            is_text = verb in ("type", "paste")
            words = [repr(shortened(str(one))) if is_text else str(one) for one in arguments]
            steps.append(" ".join([verb, *words]))
            also_tell(verb, arguments)

        options = {"shown": self._privacy.screen, "on_input": note, **options}
        terminal = self.enter_context(Terminal(command, **options))
        self._accounts.append((shlex.join(map(str, command)).split("\n")[0], steps, terminal))
        return terminal

    def accounts(self) -> Iterator[tuple[str, list[str], "Terminal | Tui | None"]]:
        for name, steps, terminal in self._accounts:
            yield self._privacy.text(name)[:60], [*map(self._privacy.text, steps[-_MOST_STEPS:])], terminal


class LabWitness(Witness):
    def __init__(self, lab: "Lab") -> None:
        self._lab = lab

    def accounts(self) -> Iterator[tuple[str, list[str], "Terminal | Tui | None"]]:
        lab = self._lab
        steps = so_far(account := account_of(lab.log))
        steps += [f"in step {account.steps[-1].name!r}"] if lab.left_last_step else []
        yield f"{lab.agent} {lab.release}", steps, lab.tuis[-1] if lab.tuis else None

    def more(self, failure: BaseException) -> str:
        account = self._lab.open_stage.account() if self._lab.open_stage else ""
        return "" if account in str(failure) else account

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        try:
            yield
            self._lab.conclude()
        except Unsupported as lack:
            raise pytest.skip.Exception(str(lack), _use_item_location=True) from None
        finally:
            self._lab.session.raise_model_fault()
