"""All that the launches of one case share: HOME, the model, the records and the journal."""

import shlex
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

import psutil

from tuilab.agents.build import Build
from tuilab.errors import TuilabError, UsageError
from tuilab.lab.journal import Journal
from tuilab.lab.waiting import look_until, settle
from tuilab.model.server import ScriptedModel
from tuilab.places import cache_folder
from tuilab.results.privacy import Privacy
from tuilab.sandbox.census import thread_is_working
from tuilab.terminal.enclosure import Enclosure

T = TypeVar("T")

MOST_RECORDS = 100_000


class Bench:
    def __init__(self, build: Build, live: bool, stack: ExitStack) -> None:
        self.build, self.adapter, self.live, self.stack = build, build.adapter, live, stack
        self.program = stack.enter_context(build.program())
        self.enclosure = stack.enter_context(
            Enclosure(isolated=True, offline=not live, programs=self.program.folders)
        )
        self.model = ScriptedModel(self.enclosure.listener, self.adapter)
        self.enclosure.after_close(self.model.close)
        private_paths = [self.enclosure.root, cache_folder(), *(self.program.folders if build.own else ())]
        self.privacy = Privacy(private_paths, self.adapter.rules.volatile)
        self.journal = Journal(self.privacy.without_paths)
        self._record_source = self.adapter.records(self.enclosure.home)
        self._records: list[str] = []
        self._hook_log = self.enclosure.home / ".tuilab-hooks"
        self._last_named: dict[str, psutil.Process | None] = {}
        self._hook_events: set[str] = set()
        self.claimed_records = 0
        self.hooks_before_step = 0
        self.requests_before_step = 0

    def settle(self) -> None:
        settle(self._at_rest)

    def _at_rest(self) -> bool:
        # An agent also rests while it waits for the model, whose threads need the processor too.
        return self.enclosure.at_rest() and not any(map(thread_is_working, self.model.threads()))

    def mark(self) -> int:
        """Make later claims count from now. Gives the number of records so far."""
        self.claimed_records = len(self.records())
        self.hooks_before_step = len(self.hooks_fired())
        self.requests_before_step = self.model.turn_requests
        return self.claimed_records

    def records(self) -> list[str]:
        self._records += self._record_source.new_records()
        if len(self._records) > MOST_RECORDS:
            raise TuilabError(f"the agent wrote more than {MOST_RECORDS:,} records")
        return self._records

    def hook_command(self, event: str) -> str:
        """The hook's input holds content, so it is thrown away unread."""
        if not event.isidentifier():
            raise UsageError(f"{event!r} is not the name of a hook event")
        self._hook_events.add(event)
        return f"cat >/dev/null; echo {event} >> {shlex.quote(str(self._hook_log))}"

    def check_listened_for(self, event: str) -> None:
        if event not in self._hook_events:
            raise UsageError(f"no launch listens for the {event} hook; give it `hooks=[{event!r}]`")

    def path(self, name: str) -> Path:
        """A file in the working directory, or with `~/` in HOME."""
        home = self.enclosure.home
        path = home / name[2:] if name.startswith("~/") else self.enclosure.work / name
        if not path.resolve().is_relative_to(home.resolve()):
            raise UsageError(f"{name!r} is outside the case's HOME")
        return path

    def hooks_fired(self) -> list[str]:
        return self._hook_log.read_text().split() if self._hook_log.exists() else []

    def has_process(self, name: str) -> bool:
        # Asking the one that was found last is far cheaper than listing them all.
        known = self._last_named.get(name)
        if not (known and known.is_running() and name in _names(known)):
            self._last_named[name] = next(
                (one for one in self.enclosure.processes() if name in _names(one)), None
            )
        return self._last_named[name] is not None

    def process_names(self) -> list[str]:
        names = []
        for process in self.enclosure.processes():
            with suppress(psutil.Error):
                names.append(process.name())
        return sorted(names)

    def within(self, test: Callable[[], T | None], during: float) -> T | None:
        """Look for `during` seconds, and once more when the agent has caught up."""
        if answer := look_until(test, during):
            return answer
        self.settle()
        return test()

    def raise_model_fault(self) -> None:
        if self.model.fault:
            raise self.model.fault


def _names(process: psutil.Process) -> set[str]:
    """A script is named by its interpreter's first argument, and a daemon often by its subcommand."""
    try:
        if process.status() == psutil.STATUS_ZOMBIE:
            return set()
        return {process.name(), *(Path(word).name for word in process.cmdline()[:2])}
    except psutil.Error:
        return set()
