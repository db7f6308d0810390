"""The harness's side of `inside/launcher.py`."""

import marshal
import os
import socket
import subprocess
import weakref
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import psutil

from tuilab.errors import TuilabError
from tuilab.sandbox.control import PATIENCE, Control
from tuilab.sandbox.environment import LOCALE
from tuilab.sandbox.folders import make_root
from tuilab.sandbox.inside.launcher import CLOSE, ENDED, READY
from tuilab.sandbox.inside.marked import VARIABLE, MarkedProcesses
from tuilab.sandbox.inside.removal import remove_root
from tuilab.sandbox.interpreter import inside_command, interpreter_paths
from tuilab.sandbox.tmux import SETTINGS, tmux_path


class Level(StrEnum):
    """How an enclosure keeps hold of its processes, best first."""

    NAMESPACES = "namespaces"
    SUBREAPER = "subreaper"
    PORTABLE = "portable"


class LevelUnavailable(TuilabError):
    """The launcher could not set up its level of containment."""


class Launch:
    """A folder, and a launcher with tmux under it."""

    def __init__(self, level: Level, isolated: bool, offline: bool, programs: Sequence[Path]) -> None:
        tmux = tmux_path()
        self.level = level
        self.listener: socket.socket | None = None
        self.root, lock = make_root()
        self._unlock = weakref.finalize(self, os.close, lock)
        self._lifeline, far_lifeline = socket.socketpair()
        self._connection, far_connection = socket.socketpair()
        self._process: subprocess.Popen[bytes] | None = None
        self.control = Control(self._connection)
        _launches.add(self)
        try:
            with far_lifeline, far_connection:
                far_lifeline.setblocking(True)  # whatever `socket.setdefaulttimeout` says
                (self.root / "tmux.conf").write_text(SETTINGS)
                descriptors = {
                    "lifeline": far_lifeline.fileno(),
                    "control": far_connection.fileno(),
                    "lock": lock,
                }
                order = {
                    "level": level.value,
                    "root": str(self.root),
                    "isolated": isolated,
                    "offline": offline,
                    "read_only": _read_only_paths(programs, Path(tmux)) if isolated else [],
                    "tmux": _tmux_command(tmux, self.root),
                    "libraries": [str(Path(psutil.__file__).parent.parent)],
                }
                self._process = subprocess.Popen(
                    inside_command("launcher", marshal.dumps(order | descriptors).hex()),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=list(descriptors.values()),
                    env=_own_environment(self.root),
                    cwd="/",
                    # Out of reach of Ctrl+C, and of a kill of the harness's process group.
                    start_new_session=True,
                )
            self.pid = self._process.pid
            self.marked = MarkedProcesses(str(self.root), self.pid)
            self._await_ready()
        except BaseException:
            self.release()
            raise

    def _await_ready(self) -> None:
        self._lifeline.settimeout(PATIENCE)
        try:
            message, descriptors, _, _ = socket.recv_fds(self._lifeline, 4096, 1)
        except OSError as error:
            raise TuilabError(f"the launcher did not start: {error}") from None
        if message != READY:
            raise LevelUnavailable(message.strip(ENDED).decode(errors="replace") or "the launcher died")
        if descriptors:
            self.listener = socket.socket(fileno=descriptors[0])
            self.listener.set_inheritable(False)
        self.control.await_greeting()

    def end_processes(self) -> None:
        if self.level is Level.PORTABLE:
            self.marked.end()
        with suppress(OSError):
            self._lifeline.send(CLOSE)
            if self._lifeline.recv(4096).endswith(ENDED):
                return
        # Somebody killed the launcher, or it hangs.
        self.marked.end()
        if self._process:
            self._process.kill()

    def release(self) -> None:
        """Let go of the launcher, which then removes the folder."""
        self.drop_descriptors()
        if self._process:
            self._process.wait()
        remove_root(str(self.root))

    def drop_descriptors(self) -> None:
        for connection in (self._lifeline, self._connection, self.listener):
            if connection:
                connection.close()
        self._unlock()


def _tmux_command(tmux: str, root: Path) -> list[str]:
    server = [tmux, "-u", "-S", str(root / "tmux"), "-f", str(root / "tmux.conf")]
    # A control client stays only while it is attached, so it has a session of its own that does nothing.
    return [*server, "-C", "new-session", "-f", "no-output", "-x", "2", "-y", "2", "/bin/cat", "-"]


def _own_environment(root: Path) -> dict[str, str]:
    # Some builds of Python and tmux find their libraries only through these.
    inherited = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    return inherited | {"PATH": os.defpath, "LANG": LOCALE, "HOME": str(root), VARIABLE: str(root)}


def _read_only_paths(programs: Sequence[Path], tmux: Path) -> list[str]:
    tmp = Path("/tmp")
    own = [path for path in (*interpreter_paths(), tmux, tmux.parent.parent) if tmp in path.parents]
    spellings = {spelling for path in (*programs, *own) for spelling in (path.absolute(), path.resolve())}
    # A link outside /tmp is still there, and leads to the resolved spelling.
    return [str(path) for path in spellings if tmp in path.parents or path == path.resolve()]


_launches: weakref.WeakSet[Launch] = weakref.WeakSet()


def _forget_launches() -> None:
    # A forked child that kept a lifeline open would keep the enclosure alive after the harness's death.
    for launch in list(_launches):
        launch.drop_descriptors()


os.register_at_fork(after_in_child=_forget_launches)
