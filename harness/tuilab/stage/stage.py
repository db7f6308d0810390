"""What `lab.stage` gives: HOME filled, the agent on PATH, and nothing launched."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Literal, get_args

import psutil

from tuilab.agents.build import Build
from tuilab.agents.registry import built_in_agents
from tuilab.agents.settings import merged
from tuilab.errors import ProgramExited, TuilabError, Unsupported, UsageError, WaitTimedOut, framed
from tuilab.model.script import Binding, squeezed
from tuilab.results import events
from tuilab.sandbox.command import Word
from tuilab.sandbox.process import Process, Stream
from tuilab.session.session import Invocation, Session
from tuilab.session.waiting import look_until
from tuilab.stage.door import Door, Knock
from tuilab.stage.search_path import SearchPath, write_program
from tuilab.stage.staged_agent import StagedAgent, StagedPane
from tuilab.states.reading import State
from tuilab.terminal.tape import TapedTerminal
from tuilab.terminal.terminal import Terminal
lazy from tuilab.watching.server import WatchedServer

__tracebackhide__ = True

# With one of these, an agent prints something and exits.
_ONLY_ASKING = {"--version", "-V", "-v", "--help", "-h"}
# The program's own terminal decides these.
_TERMINALS_OWN = ("TERM", "COLORTERM")
_PROGRAMS_OWN = ("PATH", "TMPDIR", "LANG", "SHELL", *_TERMINALS_OWN)
_ECHO = 40
_INTERPRETER = re.compile(
    r"(python|node|bun|deno|ruby|perl|java|(ba|z|da)?sh|env|np[mx]|uvx?|go|cargo)[\d.]*"
)


class Stage:
    """docs/stage.md describes the arguments."""

    def __init__(
        self,
        session: Session,
        *,
        folders: Sequence[Word] = (),
        ports: Sequence[int] = (),
        env: Mapping[str, str] | None = None,
        also: Sequence[Build] = (),
        dialog: str = "",
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        _check(session, also, folders, dialog)
        self._session, self._dialog = session, dialog
        self._sandbox = sandbox = session.enclosure
        self.home, self.work, self.truth = sandbox.home, sandbox.work, session.truth
        self.executable = _names_on_path(session)[0]
        """The agent's name on PATH."""
        self._launched: list[StagedAgent] = []
        self._place = sandbox.root / "stage"
        self._place.mkdir()
        self._sockets = self._place / "tmux"
        self._sockets.mkdir()
        shown = [Path(folder).absolute() for folder in folders]
        # A driver may be built on tuilab's classifier.
        sandbox.show_tools(Path(__file__).parents[1])
        path = SearchPath(sandbox, self._place, shown)
        for folder in shown:
            sandbox.show(folder, writable=True)
        for port in ports:
            sandbox.forward(port)
        self.environment = {"PATH": path.text, "TMUX_TMPDIR": str(self._sockets), **(env or {})}
        """What its programs get, on top of the sandbox's own environment."""
        if env and "PATH" in env:
            self.environment["PATH"] = path.before(env["PATH"])
        self._sessions = {one.adapter.name: one for one in (session, *map(session.add_agent, also))}
        for name in built_in_agents():
            path.refuse(name)
        for name, one in self._sessions.items():
            own = (settings or {}) if one is session else {}
            one.prepare(settings=merged(one.adapter.profile.stage.settings, own), dialog=self._dialog_of(one))
            for executable in _names_on_path(one):
                path.add_agent(executable, name, self._place / "door")
        path.keep_tmux_private(self._sockets)
        self._door = Door(self._place / "door", self._admit)
        sandbox.before_close(self._door.close)

    @property
    def agents(self) -> list[StagedAgent]:
        """Each launch so far, in order. A call such as `codex --version` is none."""
        return [agent for agent in self._launched if agent.truth in self.truth.launches]

    @property
    def installer_ran(self) -> bool:
        """Whether the agent has tried to update itself from the update dialog."""
        return (self._place / "installer-ran").exists()

    def spawn(
        self, command: Sequence[Word], *, env: Mapping[str, str] | None = None, **options: Any
    ) -> Terminal:
        """Start a program that keeps running, such as a server. `options` are those of `Terminal`."""
        options.setdefault("timeout", self._session.adapter.timeout)
        # With the TMUX of the lab's own server, the program's `tmux` would go there.
        environment = {"TMUX": None, "TMUX_PANE": None, **self.environment, **(env or {})}
        terminal = TapedTerminal(command, env=environment, enclosure=self._sandbox, **options)
        self._session.tapes.append(terminal.tape)
        self._note("spawn", command)
        return terminal

    def start(
        self,
        command: Sequence[Word],
        streams: tuple[Stream, Stream, Stream],
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Process:
        """Start a program on these standard streams, with no terminal of its own."""
        environment = {**self.environment, **(env or {})}
        stdin, stdout, stderr = streams
        return self._sandbox.spawn(
            command, env=environment, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr
        )

    def run(
        self,
        command: Sequence[Word] | str,
        *,
        input: str | None = None,
        timeout: float | None = None,
        check: bool = False,
        shell: bool = False,
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
        capture_output: Literal[True] = True,
        text: Literal[True] = True,
    ) -> subprocess.CompletedProcess[str]:
        """As `subprocess.run`, with the output captured as text. `env` adds to the stage's environment."""
        words = ["/bin/sh", "-c", command] if shell and isinstance(command, str) else command
        with ExitStack() as stack:
            # Files, because a tmux server or a daemon that it leaves behind would hold a pipe open.
            stdin, stdout, stderr = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
            stdin.write((input or "").encode())
            stdin.seek(0)
            process = self.start(words, (stdin, stdout, stderr), cwd, env)
            self._note("run", words)
            try:
                status: int | None = process.wait(timeout)
            except subprocess.TimeoutExpired:
                status = None
                process.signal(signal.SIGKILL, group=True)
            output, errors = (_text_of(file.fileno()) for file in (stdout, stderr))
        self.raise_fault()
        if status is None:
            raise subprocess.TimeoutExpired(command, timeout or 0, output, errors)
        done = subprocess.CompletedProcess(command, status, output, errors)
        if check:
            done.check_returncode()
        return done

    def expect_truth(
        self, state: str, timeout: float | None = None, *, after: Binding | None = None, says: str = ""
    ) -> None:
        """Wait until this is the truth. `after` is a turn from `lab.script`, which must have begun."""
        if state not in get_args(State):
            raise UsageError(f"{state!r} is not a state; they are {', '.join(get_args(State))}")
        slowest = max(session.adapter.start_timeout for session in self._sessions.values())
        usual = 3 * max(session.adapter.timeout for session in self._sessions.values())
        has_started = any(truth.last.activity != "starting" for truth in self.truth.launches)
        seconds = timeout if timeout is not None else usual if has_started else slowest

        def holds() -> bool:
            self.raise_fault()
            if after and not after.started.is_set():
                return False
            if state == self.truth.state == "idle":
                # The agent may be on its way to the model with a prompt that it has just been sent.
                self._session.settle()
            return self.truth.state == state

        if not look_until(holds, seconds):
            unsent = f"\n{after.prompt!r} has not reached the model" if after and not after.asked else ""
            failure = ProgramExited if self.truth.state == "exited" else WaitTimedOut
            summary = f"expected the truth to be {state} within {seconds:g} s\nit is {self.truth}{unsent}"
            error = failure(f"{summary}\n{self.account()}".rstrip())
            error.summary = summary
            raise error
        self._session.log.add(events.Claimed("expect_truth", [state], says=says))

    def account(self) -> str:
        """The truth of each launch so far, and the screen of each pane."""
        lines = []
        for number, agent in enumerate(self.agents, 1):
            changes = ", ".join(f"{change} at {change.t:.1f} s" for change in agent.truth.changes[-8:])
            lines.append(f"{agent.name} (launch {number}): {changes}")
        return "\n".join([*lines, self.screens()]).strip()

    def screens(self) -> str:
        """Each pane of the program's tmux servers, in a frame."""
        named = [agent.seat.socket for agent in self._launched if agent.seat]
        seats = {agent.seat: agent for agent in self.agents}
        frames = []
        for socket in dict.fromkeys([*sorted(self._sockets.glob("*/*")), *named]):
            # A socket outlives its server.
            with suppress(TuilabError):
                server = WatchedServer(str(socket))
                targets = {pane.id: pane.target for pane in server.panes()}
                for pane, screen in server.screens(list(targets)).items():
                    title = f"pane {targets[pane]}"
                    if (agent := seats.get(StagedPane(socket, pane))) and agent.truth.state != "exited":
                        title += f", which reads as {agent.adapter.rules.read(screen)}"
                    frames.append(framed(self._session.log.privacy.screen(screen).text, title))
        return "\n".join(frames)

    def raise_fault(self) -> None:
        """Raise what has gone wrong on tuilab's side, where the program could only see its effect."""
        if self._door.fault:
            raise self._door.fault
        for session in self._sessions.values():
            session.raise_model_fault()

    def _note(self, verb: str, command: Sequence[Word]) -> None:
        self._session.log.add(events.Did(f"stage_{verb}", [events.shortened(shlex.join(map(str, command)))]))

    def _dialog_of(self, session: Session) -> str:
        return self._dialog if session is self._session else ""

    def _admit(self, knock: Knock) -> tuple[list[str], dict[str, str]]:
        session, folder = self._sessions[knock.agent], Path(knock.folder)
        if not (process := self._sandbox.find_process(knock.pid)):
            raise TuilabError(f"{knock.agent} was started outside the stage")
        # A flag such as `--cd` may send it elsewhere.
        for elsewhere in _folders_among(knock, process):
            session.prepare(dialog=self._dialog_of(session), folder=elsewhere)
        call = session.prepare(knock.arguments, dialog=self._dialog_of(session), folder=folder)
        seat = self._seat_of(knock)

        def shows(prompt: str) -> bool:
            screen = seat and seat.screen()
            return bool(screen and squeezed(prompt)[:_ECHO] in squeezed(screen.text))

        is_tui = knock.has_terminal and not _ONLY_ASKING.intersection(knock.arguments)
        truth = session.watch(call, process, is_tui=is_tui, shows=shows)
        self._launched.append(StagedAgent(session.adapter, knock.arguments, folder, seat, truth))
        return call.command, self._environment_for(session, call, knock.environment)

    def _seat_of(self, knock: Knock) -> StagedPane | None:
        named = re.fullmatch(r"(.+),(\d+),\d+", knock.environment.get("TMUX", ""))
        server = named and self._sandbox.find_process(int(named[2]))
        if not (named and server and (pane := knock.environment.get("TMUX_PANE"))):
            return None
        socket = Path(named[1])
        if socket.is_relative_to(self._sandbox.root):
            return StagedPane(socket, pane)
        with suppress(OSError, psutil.Error):
            socket = Path(server.cwd(), socket)
            # tmux leaves its socket behind, and this one is not among the sandbox's own files.
            if server in self._sandbox.processes() and socket.samefile(_as_seen_by(server, socket)):
                self._sandbox.also_remove(socket)
        return StagedPane(_as_seen_by(server, socket), pane)

    def _environment_for(
        self, session: Session, call: Invocation, given: Mapping[str, str]
    ) -> dict[str, str]:
        """The program's own, but with all that keeps the agent in its HOME and on the scripted model."""
        base = self._sandbox.environment
        kept = {name: value for name, value in base.items() if name not in _PROGRAMS_OWN}
        wanted = {name: value for name, value in call.env.items() if name not in _TERMINALS_OWN}
        path = given.get("PATH", base["PATH"])
        path = wanted["PATH"].replace(base["PATH"], path) if "PATH" in wanted else path
        if call.setup.dialog == "update":
            path = f"{self._idle_installers(session)}{os.pathsep}{path}"
        return {**given, **kept, **session.adapter.profile.stage.env, **wanted, "PATH": path}

    def _idle_installers(self, session: Session) -> Path:
        """The real ones would replace the user's own copy of the agent."""
        folder = self._place / "installers"
        folder.mkdir(exist_ok=True)
        for name in session.adapter.profile.stage.installers:
            write_program(folder / name, f": > {shlex.quote(str(self._place / 'installer-ran'))}")
        return folder


def _check(session: Session, also: Sequence[Build], folders: Sequence[Word], dialog: str) -> None:
    if session.live:
        raise UsageError("the stage needs the scripted model, so it cannot be live")
    if isinstance(folders, str | os.PathLike):
        raise UsageError(f"`folders` is a list, such as [{os.fspath(folders)!r}]")
    for folder in folders:
        if not Path(folder).exists():
            raise UsageError(f"cannot show {os.fspath(folder)} on the stage: it does not exist")
    names = [session.adapter.name, *(build.adapter.name for build in also)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"{twice} is named twice; PATH has room for one release of each agent")
    if dialog and dialog not in session.adapter.profile.answered:
        raise Unsupported(f"tuilab can bring about no {dialog} dialog in {session.adapter.title}")


def _names_on_path(session: Session) -> list[str]:
    """The usual one first. A shim in an interpreter's place would take over every script."""
    name, program = session.adapter.name, Path(session.adapter.executable).name
    return [name] if _INTERPRETER.fullmatch(program) else [program, name]


def _as_seen_by(process: psutil.Process, path: Path) -> Path:
    """The sandbox may have a /tmp of its own."""
    view = Path(f"/proc/{process.pid}/root")
    return view / path.relative_to("/") if view.exists() else path


def _folders_among(knock: Knock, process: psutil.Process) -> list[Path]:
    found = []
    for argument in knock.arguments:
        value = argument.partition("=")[2] if argument.startswith("-") else argument
        # A prompt may be too long to be the name of a file.
        with suppress(OSError):
            if value and _as_seen_by(process, Path(knock.folder, value)).is_dir():
                found.append(Path(knock.folder, value).resolve())
    return found


def _text_of(descriptor: int) -> str:
    # Without moving the offset, which a daemon that still writes there shares.
    return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")
