"""A release with its HOME, model, records and hooks. It gives a command line, and starts no agent."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil

from tuilab.agents.adapter import Setup
from tuilab.agents.build import Build
from tuilab.errors import TuilabError, Unsupported, UsageError
from tuilab.model.replies import Replies
from tuilab.model.script import Binding
from tuilab.model.server import Asked, ScriptedModel
from tuilab.places import cache_folder
from tuilab.results.events import EventLog, Recorded, Replied, TruthChanged
from tuilab.results.privacy import Privacy
from tuilab.sandbox.census import thread_is_working
from tuilab.session.hooks import Hooks
from tuilab.session.truth import JointTruth, Truth
from tuilab.session.truth_watcher import MARK, TruthWatcher
from tuilab.session.waiting import look_until, settle, settle_patiently
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.tape import Tape

MOST_RECORDS = 100_000


@dataclass(frozen=True)
class Invocation:
    """How to start the agent in the session's enclosure."""

    setup: Setup
    arguments: tuple[str, ...]
    env: Mapping[str, str]

    @property
    def command(self) -> list[str]:
        return [*self.setup.program.command, *self.arguments]


class Session:
    def __init__(self, build: Build, *, live: bool = False, beside: Session | None = None) -> None:
        """One that stands `beside` another shares its enclosure, its script, its log and its truth."""
        self.adapter, self.release, self.live = build.adapter, build.release, live
        with ExitStack() as stack:
            self.program = stack.enter_context(build.program())
            self.enclosure: Enclosure = (
                beside.enclosure
                if beside
                else stack.enter_context(Enclosure(isolated=True, offline=not live))
            )
            for folder in self.program.folders:
                self.enclosure.show(folder)
            self.machine_settings = self.adapter.hide_machine_settings(self.enclosure)
            private = [self.enclosure.root, cache_folder(), *(self.program.folders if build.own else ())]
            self.log: EventLog = beside.log if beside else EventLog(Privacy(private, self.adapter.volatile))
            self.truth: JointTruth = beside.truth if beside else JointTruth([])
            listener = self.enclosure.listen() if beside else self.enclosure.listener
            self._port: int = listener.getsockname()[1]
            self._model: ScriptedModel = ScriptedModel(
                listener, self.adapter, beside._model if beside else None
            )
            self.enclosure.after_close(self._model.close)
            self._watcher = TruthWatcher(
                self.adapter, self.enclosure, self.program.folders, self._model.script, self.now
            )
            self.enclosure.after_close(self._watcher.close)
            self._model.observers += [self._log_reply, self._watcher.observe]
            self._record_source = self.adapter.records(self.enclosure.home)
            self._stack = stack.pop_all()
        hooks = self.adapter.profile.hooks
        self.hook_events = tuple(hooks.events if hooks else ())
        self.hooks = Hooks(
            self.enclosure.home / f".tuilab-hooks{f'-{self.adapter.name}' if beside else ''}",
            hooks.events if hooks else {},
        )
        self.tapes: list[Tape] = []
        """The output of each terminal, for the trace."""
        self._records_read = 0
        self._reading = threading.Lock()
        self._prepared = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    def add_agent(self, build: Build) -> Session:
        """A session of another agent in the same HOME. It closes with this one."""
        other = Session(build, beside=self)
        self.enclosure.after_close(other.close)
        return other

    def now(self) -> float:
        """On the clock of the log."""
        return time.monotonic() - self.log.started

    def prepare(
        self,
        flags: Sequence[str] = (),
        *,
        settings: Mapping[str, Any] | None = None,
        hooks: Sequence[str] = (),
        dialog: str = "",
        folder: Path | None = None,
        mcp: bool = False,
    ) -> Invocation:
        """Fill HOME for one more start of the agent, perhaps at the start-up `dialog` of that kind."""
        if hooks and not self.adapter.has_hooks:
            raise Unsupported(f"tuilab sets no hooks in {self.adapter.title}")
        setup = Setup(
            self.program,
            self.release,
            self.enclosure,
            tuple(flags),
            settings or {},
            {event: self.hooks.command(event) for event in hooks},
            dialog,
            self.live,
            first=not self._prepared,
            folder=folder,
            port=self._port,
            mcp=mcp,
        )
        launch = self.adapter.prepare(setup)
        if mcp:
            self._model.serve_mcp()
        self._prepared = True
        return Invocation(setup, launch.arguments, {**launch.env, MARK: self.adapter.name})

    def watch(
        self,
        call: Invocation,
        process: psutil.Process,
        *,
        is_tui: bool = True,
        shows: Callable[[str], bool] = lambda _: False,
    ) -> Truth:
        """Follow a started agent. One that is no TUI counts as a launch only once it asks the model."""

        def on_change(truth: Truth) -> None:
            launches, change = self.truth.launches, truth.last
            if truth not in launches and (is_tui or change.activity == "answering"):
                launches.append(truth)
            if truth in launches:
                self.log.add(TruthChanged(launches.index(truth) + 1, change.state, change.activity))

        # Only the screen tells when such a dialog has been answered. A hook is reviewed only if there is one.
        unavoidable = set(self.adapter.profile.dialogs.at_start) - set(self.adapter.profile.answered)
        at_dialog = bool(call.setup.dialog or unavoidable - (set() if call.setup.hooks else {"hooks"}))
        return self._watcher.watch(
            process, call.setup.work, dialog_at_start=at_dialog, shows=shows, listener=on_change
        )

    def _log_reply(self, asked: Asked) -> None:
        if not asked.outcome:
            # Such a log may drop its old files before the step ends.
            if any(log.rotates for log in self.adapter.profile.records):
                self.catch_up()
            self.log.add(Replied(type(asked.reply).__name__))

    def path(self, name: str) -> Path:
        """A file in the working directory, or with `~/` in HOME."""
        home = self.enclosure.home
        path = home / name[2:] if name.startswith("~/") else self.enclosure.work / name
        if not path.resolve().is_relative_to(home.resolve()):
            raise UsageError(f"{name!r} is outside the case's HOME")
        return path

    def script(self, prompt: str, replies: Replies) -> Binding:
        return self._model.script.bind(prompt, replies)

    def unprompted(self, replies: Replies) -> Binding:
        return self._model.script.unprompted(replies)

    def compaction(self, replies: Replies) -> Binding:
        if not self.adapter.profile.compaction:
            raise Unsupported(f"the profile of {self.adapter.title} has no [compaction]")
        return self._model.script.compaction(replies)

    def slash_command(self, replies: Replies) -> Binding:
        return self._model.script.slash_command(replies)

    def check_replies_given(self) -> None:
        self._model.script.check_all_given()

    @property
    def mcp_events(self) -> list[str]:
        return list(self._model.mcp_events)

    @property
    def unserved(self) -> list[str]:
        return list(self._model.unserved)

    @property
    def tools(self) -> frozenset[str]:
        return self._model.tools

    def raise_model_fault(self) -> None:
        if self._model.fault:
            raise self._model.fault

    def catch_up(self) -> int:
        """Log the records and hooks that have come since the last call. Gives the records' total."""
        with self._reading:
            records = self._record_source.new_records()
            self._records_read += len(records)
            if self._records_read > MOST_RECORDS:
                raise TuilabError(f"the agent wrote more than {MOST_RECORDS:,} records")
            for name in records:
                self.log.add(Recorded(name))
            for fired in self.hooks.newly_fired():
                self.log.add(fired)
            return self._records_read

    def check_records_followed(self) -> None:
        self._record_source.check_followed(prompted=self._model.turn_requests > 0)

    def has_process(self, name: str) -> bool:
        return self.enclosure.has_process(name)

    def process_names(self) -> list[str]:
        return self.enclosure.process_names()

    def at_rest(self) -> bool:
        # An agent also rests while it waits for the model, whose threads need the processor too.
        return self.enclosure.at_rest() and not any(map(thread_is_working, self._model.threads()))

    def settle(self) -> None:
        settle(self.at_rest)

    def settle_patiently(self) -> None:
        settle_patiently(self.at_rest, self.enclosure.cpu_seconds, self.adapter.timeout)

    def settle_records(self) -> None:
        """Come to rest, with the records of all that has happened in the log."""
        self.settle()
        if delay := self.adapter.record_delay if self._prepared else 0.0:
            # An agent that writes on a timer looks as if it were at rest while its records wait.
            time.sleep(delay)
            self.settle()
        self.catch_up()

    def within[T](self, test: Callable[[], T | None], during: float) -> T | None:
        """Look for `during` seconds, and once more when the agent has caught up."""
        if answer := look_until(test, during):
            return answer
        self.settle()
        return test()
