"""Private folders, a fixed environment, and processes that end with them."""

import functools
import os
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import psutil

from tuilab.errors import UsageError
from tuilab.sandbox.census import Census
from tuilab.sandbox.command import Command, Word
from tuilab.sandbox.environment import base_environment, proxy_environment
from tuilab.sandbox.folders import sweep_abandoned
from tuilab.sandbox.inside.removal import OUTSIDE, SECRETS
from tuilab.sandbox.interpreter import interpreter_paths
from tuilab.sandbox.launch import Level
from tuilab.sandbox.levels import launch_at_best
from tuilab.sandbox.names import name, names
from tuilab.sandbox.network import Network
from tuilab.sandbox.process import Process, Stream
from tuilab.sandbox.view import View

_sweep_once = functools.cache(sweep_abandoned)


class Sandbox:
    """See docs/sandbox.md for what each level of containment promises.

    With `isolated`, programs get a private /tmp, a pinned PATH, a `listener`, and, if `offline`, no route
    out. The folders in `programs` stay visible to them, read-only.
    """

    def __init__(self, isolated: bool = False, offline: bool = True, programs: Sequence[Path] = ()) -> None:
        _sweep_once()
        self._owner = os.getpid()
        self._before_close = ExitStack()
        self._after_close = ExitStack()
        self._launcher = launch_at_best(isolated, offline)
        self.closed = False
        self.isolated = isolated
        self.level = self._launcher.level
        self.root = self._launcher.root
        self.home = self.root / "home"
        self.tmp = self.root / "tmp"
        self.work = self.home / "work"
        self.secrets = self.root / SECRETS
        self.environment = base_environment(self.root, self.home, self.tmp, isolated)
        self.default_cwd = self.work if isolated else None
        self._view = View(self._launcher, isolated)
        self._network = Network(self._launcher, self.level is Level.NAMESPACES and isolated and offline)
        self._spawned: list[Process] = []
        self._last_named: dict[str, psutil.Process | None] = {}
        self.after_close(self._network.close)
        try:
            for folder in (self.home, self.tmp, self.work, self.secrets):
                folder.mkdir(0o700)
            self.show_tools(*interpreter_paths())
            for folder in programs:
                self.show(folder)
            self._listener = self.listen() if isolated else None
            if isolated and offline:
                self.environment |= proxy_environment(self.port)
        except BaseException:
            self.close()
            raise

    def command(
        self, words: Sequence[Word], *, env: Mapping[str, Word | None] | None = None, cwd: Word | None = None
    ) -> Command:
        """Check a command, and find its program. `env` is added to `environment`; None removes a variable."""
        self._require_open()
        return Command.checked(words, Path(cwd or self.default_cwd or "."), self.environment, env or {})

    def spawn(
        self,
        command: Sequence[Word] | Command,
        *,
        env: Mapping[str, Word | None] | None = None,
        cwd: Word | None = None,
        stdin: Stream = None,
        stdout: Stream = None,
        stderr: Stream = None,
        terminal: Stream = None,
    ) -> Process:
        """Start a program, as the leader of a new session.

        A stream is a descriptor or has `fileno()`, and stays the caller's to close. `terminal` becomes the
        controlling terminal. A stream that is not given is that terminal, or else /dev/null.
        """
        self._require_open()
        if not isinstance(command, Command):
            command = self.command(command, env=env, cwd=cwd)
        request = ("spawn", *command.encoded())
        process = Process(self._launcher, command.words, request, (stdin, stdout, stderr), terminal)
        self._spawned.append(process)
        return process

    def spawn_supervisor(self, address: str, terminal: Stream) -> Process:
        """Start `inside/supervisor.py` on a terminal, as a helper. It calls the socket at `address`."""
        self._require_open()
        process = Process(
            self._launcher, ["the supervisor"], ("supervise", address), (None, None, None), terminal
        )
        self._spawned.append(process)
        self.count_as_helper(process.inner_pid)
        return process

    def show(self, path: Word, writable: bool = False) -> None:
        """Let an isolated sandbox's programs see a folder or file, even one under /tmp."""
        self._require_open()
        if not Path(path).exists():
            raise UsageError(f"cannot show {os.fspath(path)} to the programs: it does not exist")
        self._view.show(Path(path), writable)

    def show_tools(self, *paths: Path) -> None:
        """Show those of these that the private /tmp would hide."""
        for path in paths if self.isolated else ():
            if Path("/tmp") in path.parents:
                self.show(path)

    def hide(self, path: Word) -> bool:
        """Make a folder empty, or a file absent, for the programs. False if they can still read it."""
        self._require_open()
        return self._view.hide(Path(path))

    def listen(self, port: int = 0) -> socket.socket:
        """A listening socket that programs inside reach at 127.0.0.1. It closes with the sandbox."""
        self._require_open()
        return self._network.listen(port)

    def forward(self, port: int) -> None:
        """Make what listens on this port inside reachable from here, at 127.0.0.1 and the same port."""
        self._require_open()
        self._network.forward(port)

    @property
    def listener(self) -> socket.socket:
        """A listening socket that programs inside reach at 127.0.0.1:`port`."""
        if self._listener is None:
            raise UsageError("only an isolated enclosure has a listener")
        return self._listener

    @functools.cached_property
    def port(self) -> int:
        return int(self.listener.getsockname()[1])

    @functools.cached_property
    def _census(self) -> Census:
        return Census(self._launcher)

    def processes(self) -> list[psutil.Process]:
        """Everything alive that the programs started, themselves and their daemons included."""
        return [] if self.closed else self._census.programs()

    def process_names(self) -> list[str]:
        return sorted(filter(None, map(name, self.processes())))

    def has_process(self, called: str) -> bool:
        """By its name, its program or its first argument."""
        # Asking the one that was found last is far cheaper than listing them all.
        known = self._last_named.get(called)
        if not (known and known.is_running() and called in names(known)):
            self._last_named[called] = next((one for one in self.processes() if called in names(one)), None)
        return self._last_named[called] is not None

    def find_process(self, inner_pid: int) -> psutil.Process | None:
        """The process that programs inside know by this number, which may mean another one out here."""
        return None if self.closed else self._census.find(inner_pid)

    def count_as_helper(self, inner_pid: int, with_children: bool = False) -> psutil.Process | None:
        """Leave a process of tuilab's own out of `processes`, and perhaps its children, but not theirs."""
        return self._census.count_as_helper(inner_pid, with_children)

    def at_rest(self) -> bool:
        """Whether, at this moment, no thread of any process inside is running or waits for a disk."""
        return self.closed or self._census.at_rest()

    def cpu_seconds(self) -> float:
        """The processor time that its live processes have used."""
        return 0.0 if self.closed else self._census.cpu_seconds()

    def _require_open(self) -> None:
        if self.closed:
            raise UsageError("the enclosure is closed")

    def also_remove(self, file: Path) -> None:
        """Remove a file that a program makes outside the sandbox's folders with them, also after a kill."""
        links = self.root / OUTSIDE
        links.mkdir(exist_ok=True)
        (links / os.urandom(8).hex()).symlink_to(file)

    def before_close(self, callback: Callable[[], object]) -> None:
        """Call this while the processes still run. Callbacks run last first, even if one raises."""
        self._before_close.callback(callback)

    def after_close(self, callback: Callable[[], object]) -> None:
        """Call this when the processes are gone and the folders are still there."""
        self._after_close.callback(callback)

    def close(self) -> None:
        if self.closed or os.getpid() != self._owner:
            return
        with ExitStack() as steps:
            steps.callback(self._launcher.release)
            steps.callback(self._after_close.close)
            steps.callback(self._end_processes)
            self._before_close.close()

    def _end_processes(self) -> None:
        self.closed = True
        self._launcher.end_processes()
        for process in self._spawned:
            process.note_the_end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
