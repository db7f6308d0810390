"""What a scenario is handed: launches, steps and observations."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn, Self

from tuilab.agents.adapter import Setup
from tuilab.agents.build import Build
from tuilab.errors import ExpectationFailed, TuilabError, Unsupported
from tuilab.install.releases import release_order
from tuilab.lab.bench import Bench
from tuilab.lab.job import Job
from tuilab.lab.safe_verbs import VerbFailed
from tuilab.lab.screen_claims import DEFAULT_SIZE
from tuilab.lab.situations import Situation, reach
from tuilab.lab.tui import Tui
from tuilab.lab.waiting import look_until, settle_after_start
from tuilab.model.replies import Replies
from tuilab.model.script import Binding
from tuilab.results.steps import Conditions, Step
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen

__tracebackhide__ = True


class Lab:
    def __init__(self, build: Build, *, live: bool = False) -> None:
        with ExitStack() as stack:
            self.bench = Bench(build, live, stack)
            self.bench.stack = stack.pop_all()
        self.agent, self.release, self.live = build.adapter.name, build.release, live
        self.home, self.work = self.bench.enclosure.home, self.bench.enclosure.work
        self.tuis: list[Tui] = []
        self.failed_step: Step | None = None
        self._jobs = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.bench.stack.close()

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
        env: Mapping[str, str] | None = None,
    ) -> Tui:
        """Start the agent, and return when it is ready, or at the start-up `dialog` of that kind.

        `files` go in the working directory, or with `~/` in HOME. `hooks` names the events to listen for.
        `wait=False` returns at once.
        """
        bench, adapter = self.bench, self.bench.adapter
        if hooks and not adapter.has_hooks:
            raise Unsupported(f"tuilab sets no hooks in {adapter.title}")
        setup = Setup(
            bench.program,
            self.release,
            bench.enclosure,
            flags,
            settings or {},
            {event: bench.hook_command(event) for event in hooks},
            dialog if trusted else "trust",
            self.live,
            first=not self.tuis,
        )
        launch = adapter.prepare(setup)
        for name, text in (files or {}).items():
            self.write(name, text)
        earlier_records = len(bench.records())
        tui = Tui(bench, [*bench.program.command, *launch.arguments], size, {**launch.env, **(env or {})})
        self.tuis.append(tui)
        bench.journal.input("launch" if setup.first else "launch_another", *flags)
        if wait:
            self._await_start(tui, setup, earlier_records)
        arguments = [bench.privacy.without_paths(word) for word in launch.arguments]
        bench.journal.trace.launches.append(Conditions(arguments, adapter.mode(setup) if wait else ""))
        if not bench.journal.open_step:
            bench.mark()
        return tui

    def reach(self, situation: str, *, size: tuple[int, int] = DEFAULT_SIZE) -> Situation:
        """Launch any agent, and bring it to `idle`, `draft`, `streaming`, `running` or `approval`."""
        return reach(self, situation, size)

    @contextmanager
    def step(
        self,
        name: str,
        *,
        table: str = "",
        known_fault: str = "",
        tui: Tui | None = None,
        any_records: bool = False,
    ) -> Iterator[None]:
        """Name a part of the case. Its result has the records added during it, and the state at its end.

        Steps with one `table` are the rows of a table in the document. `known_fault` says why the step is
        expected to fail. The state is that of `tui`, by default the last one launched. With
        `any_records` its records are shown, but a run that adds others is not `changed`.
        """
        bench = self.bench
        step = Step(name=name, table=table, known_fault=known_fault, open_ended=any_records)
        bench.journal.begin(step)
        bench.settle()
        first_record = bench.mark()
        try:
            yield
        except BaseException:
            self.failed_step = step
            raise
        finally:
            bench.journal.open_step = None
            self.snapshot(step, first_record, tui)

    def snapshot(self, step: Step, first_record: int, tui: Tui | None = None) -> Step:
        """Fill in how a step ended."""
        bench = self.bench
        bench.settle()
        step.records = bench.records()[first_record : bench.mark()]
        if watched := tui or (self.tuis[-1] if self.tuis else None):
            # With tmux gone there is no screen, and the error that says so is already on its way.
            with suppress(TuilabError):
                reading = watched.reading
                step.state, step.kind = reading.state, reading.kind
                step.exit_status = watched.exit_status
                step.capture = bench.privacy.capture(watched.screen)
        step.allow(bench.adapter.leeway(step.records, step.state == "exited"))
        return step

    def pause(self, seconds: float, why: str) -> None:
        """Let time pass that is part of the experiment. The document prints it, with the reason."""
        time.sleep(seconds)
        self.bench.journal.note("pause", why, declared=seconds)

    def observe(self, name: str, value: object) -> None:
        """Record a value without judging it. A later run that sees another is `changed`."""
        self.bench.journal.observe(name, value)

    def observe_rate(self, name: str, happened: bool) -> None:
        """Count something that happens in some trials only. A rate never counts as a change."""
        count, trials = self.bench.journal.trace.rates.get(name, (0, 0))
        self.bench.journal.trace.rates[name] = (count + bool(happened), trials + 1)

    def job(self) -> Job:
        """A command for `Run` that ends when the scenario calls its `finish`."""
        self._jobs += 1
        job = Job("job" if self._jobs == 1 else f"job{self._jobs}", self.work, self.home)
        self.bench.stack.callback(job.close)
        return job

    def unprompted(self, reply: Replies) -> Binding:
        """Give the replies for a turn that no prompt starts."""
        return self.bench.model.script.unprompted(reply)

    def write(self, name: str, text: str) -> Path:
        """Make a file in the working directory, or with `~/` in HOME."""
        path = self.bench.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def files(self, pattern: str = "*") -> list[str]:
        """The names in the working directory that match."""
        return sorted(str(path.relative_to(self.work)) for path in self.work.glob(pattern))

    @property
    def tools(self) -> frozenset[str]:
        """The tools that the agent offered in its last request."""
        return self.bench.model.tools

    @property
    def requests(self) -> int:
        """How often the model was asked in the whole case, for a count that spans steps."""
        return self.bench.model.turn_requests

    @property
    def mode(self) -> str:
        """How the last launch really runs, for an agent that has more than one way."""
        return self.bench.journal.trace.launches[-1].mode

    def release_before(self, release: str) -> bool:
        return release_order(self.release) < release_order(release)

    def unsupported(self, reason: str) -> NoReturn:
        """End the case, because this release or machine lacks what it is about."""
        raise Unsupported(reason)

    def _await_start(self, tui: Tui, setup: Setup, earlier_records: int) -> None:
        adapter = self.bench.adapter

        def arrival(screen: Screen) -> Reading | None:
            reading = tui.read(screen)
            return reading if reading.state == "dialog" or adapter.is_ready(screen, reading, setup) else None

        def has_logged() -> bool:
            return len(self.bench.records()) > earlier_records or tui.state in ("dialog", "exited")

        try:
            while True:
                tui.wait_for(arrival, f"{adapter.title} to start", adapter.start_timeout)
                if adapter.logs_at_start(self.release):
                    look_until(has_logged, adapter.timeout)
                # Some agents show their box for a moment before a dialog replaces it.
                settle_after_start(self.bench.enclosure, adapter.timeout)
                if not (reading := arrival(tui.screen)):
                    continue
                if reading.kind == setup.dialog:
                    return
                if reading.state != "dialog":
                    raise Unsupported(f"{adapter.title} starts with no {setup.dialog} dialog")
                if not (answer := adapter.start_answer(reading, setup)):
                    raise ExpectationFailed(f"the {reading.kind} dialog is in the way")
                with self.bench.journal.muted():
                    tui.choose(answer)
        except ExpectationFailed as failure:
            raise VerbFailed(f"launch failed: {failure.summary}", tui) from None
