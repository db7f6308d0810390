"""What a scenario is handed: launches, steps and observations."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn, Self

import msgspec

from tuilab.agents.build import Build, named_build
from tuilab.errors import MachineLacks, TuilabError, Unsupported, UsageError
from tuilab.install.releases import release_order
from tuilab.lab.job import Job
from tuilab.lab.situations import Situation, check_situation, reach
from tuilab.lab.start_up import await_start
from tuilab.lab.tampering import Control, Tamperer
from tuilab.lab.tui import DEFAULT_SIZE, Tui
from tuilab.model.replies import Replies
from tuilab.model.script import Binding
from tuilab.results import events
from tuilab.results.steps import Conditions, Leeway
from tuilab.sandbox.command import Word
from tuilab.session.session import Session
from tuilab.stage.stage import Stage
from tuilab.terminal.kinds import DEFAULT_TERMINAL, checked_terminal
from tuilab.terminal.pane import Options

__tracebackhide__ = True


class Lab:
    """`control` is what `audit` breaks."""

    def __init__(
        self,
        build: Build,
        *,
        live: bool = False,
        control: Control | None = None,
        terminal: str = DEFAULT_TERMINAL,
    ) -> None:
        self.terminal = checked_terminal(terminal)
        """The terminal of each launch that names no other."""
        self.session = Session(build, live=live)
        self.log = self.session.log
        self.tamperer = Tamperer(self.session, control)
        self.agent, self.release, self.live = build.adapter.name, build.release, live
        self.home, self.work = self.session.enclosure.home, self.session.enclosure.work
        self.truth = self.session.truth
        """What the agent is really doing, known without its screen."""
        self.tuis: list[Tui] = []
        self.open_stage: Stage | None = None
        self.left_last_step: BaseException | None = None
        """The exception with which the last step ended."""
        self._open_step: str | None = None
        self._asserted: set[str] = set()
        self._jobs = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.close()

    def launch(
        self,
        *flags: str,
        size: tuple[int, int] = DEFAULT_SIZE,
        trusted: bool = True,
        dialog: str = "",
        wait: bool = True,
        settings: Mapping[str, Any] | None = None,
        files: Mapping[str, str] | None = None,
        hooks: Sequence[str] = (),
        env: Mapping[str, str | None] | None = None,
        mcp: bool = False,
        terminal: str | None = None,
        tmux_options: Options | None = None,
    ) -> Tui:
        """Start the agent, and return when it is ready, or at the start-up `dialog` of that kind.

        `files` go in the working directory, or with `~/` in HOME. `hooks` names the events to listen for.
        `mcp` connects it to the scripted MCP server. `wait=False` returns at once.
        """
        session = self.session
        call = session.prepare(
            flags, settings=settings, hooks=hooks, dialog=dialog if trusted else "trust", mcp=mcp
        )
        for name, text in (files or {}).items():
            self.write(name, text)
        earlier_records = session.catch_up()
        kind = self.terminal if terminal is None else terminal
        tui = Tui(session, self.tamperer, call.command, size, {**call.env, **(env or {})}, kind, tmux_options)
        # A result is filed under the run's terminal, so it has to say where a launch went its own way.
        if terminal is not None or tmux_options:
            options = [f"{name}={value}" for name, value in (tmux_options or {}).items()]
            self.log.add(events.Did("use_terminal", [*filter(None, [terminal]), *options]))
        self.log.add(events.Did("launch_another" if self.tuis else "launch", [*map(str, flags)]))
        self.tuis.append(tui)
        # The real service tells the lab nothing, so the truth of a live case stays unknown.
        if not self.live and (process := session.enclosure.find_process(tui.pid)):
            session.watch(call, process)
        if wait:
            await_start(session, tui, call.setup, earlier_records)
        mode = session.adapter.mode(call.setup) if wait else ""
        conditions = Conditions([*map(str, call.arguments)], mode, self.session.machine_settings)
        self.log.add(events.Launched(conditions))
        if self._open_step is None:
            session.catch_up()
            self.log.add(events.SetUp())
        return tui

    def stage(
        self,
        *,
        folders: Sequence[Word] = (),
        ports: Sequence[int] = (),
        env: Mapping[str, str] | None = None,
        also: Sequence[str] = (),
        dialog: str = "",
        settings: Mapping[str, Any] | None = None,
    ) -> Stage:
        """Fill HOME and put the agent on PATH, for a program of your own to start. Nothing is launched.

        `folders` are shown to that program, and its `ports` are reachable from here. `also` names other
        agents to put on PATH, as `NAME@RELEASE`. `dialog` and `settings` are as in `launch`.
        """
        if self.open_stage:
            raise UsageError("a lab has one stage; keep what the first `lab.stage()` gave")
        builds = [named_build(name) for name in ([also] if isinstance(also, str) else also)]
        self.open_stage = Stage(
            self.session, folders=folders, ports=ports, env=env, also=builds, dialog=dialog, settings=settings
        )
        return self.open_stage

    def reach(self, situation: str, *, size: tuple[int, int] = DEFAULT_SIZE) -> Situation:
        """Launch any agent, and bring it to `idle`, `draft`, `streaming`, `running` or `approval`."""
        check_situation(situation)
        return reach(self, self.launch(size=size), situation)

    @contextmanager
    def step(
        self,
        name: str,
        *,
        table: str = "",
        known_fault: str = "",
        tui: Tui | None = None,
        any_records: bool = False,
        no_effect: bool = False,
    ) -> Iterator[None]:
        """Name a part of the case. Its result has the records added during it, and the state at its end.

        Steps with one `table` are the rows of a table in the document. `known_fault` says why the step is
        expected to fail. The state is that of `tui`, by default the last one launched. With
        `any_records` its records are shown, but a run that adds others is not `changed`. `no_effect` tells
        `audit` that the step's input may rightly do nothing.
        """
        if self._open_step is not None:
            raise UsageError(f"step {name!r} begins inside step {self._open_step!r}")
        self.session.settle_records()
        self._open_step, self._asserted, self.left_last_step = name, set(), None
        self.log.add(events.StepBegan(name, table, known_fault, no_effect))
        try:
            yield
        except BaseException as problem:
            self.left_last_step = problem
            raise
        finally:
            self._open_step, self._asserted = None, set()
            ending = self.ending(tui)
            ending.leeway |= Leeway(among_others=any_records)
            self.log.add(ending)

    def ending(self, tui: Tui | None = None) -> events.StepEnded:
        """How things stand once they have come to rest."""
        self.session.settle_records()
        ending = events.StepEnded()
        if watched := tui or (self.tuis[-1] if self.tuis else None):
            # With tmux gone there is no screen, and the error that says so is already on its way.
            with suppress(TuilabError):
                reading, capture = watched.reading, self.log.privacy.capture(watched.screen)
                ending = events.StepEnded(reading.state, reading.kind, watched.exit_status, capture)
        added = [record.name for record in self.log.recent(events.Recorded)]
        ending.leeway = self.session.adapter.leeway(added, ending.state == "exited")
        return ending

    def conclude(self) -> None:
        """When a case has run to its end, raise what it has not noticed."""
        self.session.raise_model_fault()
        if self.open_stage:
            self.open_stage.raise_fault()
        for tui in self.tuis:
            tui.check_exit()
        self.session.check_replies_given()

    def pause(self, seconds: float, why: str) -> None:
        """Let time pass that is part of the experiment. The document prints it, with the reason."""
        time.sleep(seconds)
        self.log.add(events.Did("pause", [why], seconds))

    def observe(self, name: str, value: object, *, otherwise: str = "") -> None:
        """Record a value without judging it. A later run that sees another is `changed`.

        `otherwise` has the words that a document prints when the value is False.
        """
        try:
            # Through JSON, so that it compares equal to itself once stored.
            value = msgspec.json.decode(msgspec.json.encode(value, order="deterministic"))
        except TypeError:
            raise UsageError(
                f"the value of {name!r} is a {type(value).__name__}, which JSON cannot hold"
            ) from None
        self.log.add(events.Observed(name, value, otherwise))

    def observe_rate(self, name: str, happened: bool) -> None:
        """Count something that happens in some trials only."""
        self.log.add(events.Counted(name, bool(happened)))

    def asserted(self, source: str) -> None:
        """Note that a bare `assert` has held. One in a loop is noted once."""
        if source not in self._asserted:
            self._asserted.add(source)
            self.log.add(events.Claimed("assert", [source]))

    def job(self) -> Job:
        """A command for `Run` that ends when the scenario calls its `finish`."""
        self._jobs += 1
        job = Job("job" if self._jobs == 1 else f"job{self._jobs}", self.work, self.home)
        self.session.enclosure.after_close(job.close)
        return job

    def script(self, prompt: str, reply: Replies = ()) -> Binding:
        """Give the replies for a prompt, whoever sends it."""
        return self.session.script(prompt, reply)

    def unprompted(self, reply: Replies) -> Binding:
        """Give the replies for a turn that no prompt starts."""
        return self.session.unprompted(reply)

    def compaction(self, reply: Replies) -> Binding:
        """Give the replies for the agent's next request to sum the conversation up."""
        return self.session.compaction(reply)

    def way_to(self, deed: str) -> Any:
        """The agent's keys, command, flags, settings or replies for it, from `[ways]` in its profile."""
        return self.session.adapter.way_to(deed, self.release)

    def write(self, name: str, text: str) -> Path:
        """Make a file in the working directory, or with `~/` in HOME."""
        path = self.session.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def files(self, pattern: str = "*") -> list[str]:
        """The names in the working directory that match."""
        return sorted(str(path.relative_to(self.work)) for path in self.work.glob(pattern))

    @property
    def tools(self) -> frozenset[str]:
        """The tools that the agent offered in its last request."""
        return self.session.tools

    @property
    def hook_events(self) -> tuple[str, ...]:
        """All that the agent's profile lists, for `launch(hooks=…)`."""
        return self.session.hook_events

    @property
    def mcp_events(self) -> list[str]:
        """What has become of each call to the scripted MCP server, such as `hanging` or `cancelled`."""
        return self.session.mcp_events

    @property
    def requests(self) -> int:
        """How often the model was asked in the whole case, for a count that spans steps."""
        return self.log.count(events.Replied)

    @property
    def mode(self) -> str:
        """How the last launch really runs, for an agent that has more than one way."""
        return self.log.all(events.Launched)[-1].conditions.mode

    def release_before(self, release: str) -> bool:
        return release_order(self.release) < release_order(release)

    def unsupported(self, reason: str, *, machine: bool = False) -> NoReturn:
        """End the case, because this release lacks what it is about; or with `machine`, this machine does."""
        raise (MachineLacks if machine else Unsupported)(reason)
