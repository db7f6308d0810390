"""The harness's side of `inside/launcher.py`."""

import marshal
import os
import select
import socket
import weakref
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import psutil

from tuilab.errors import TuilabError
from tuilab.sandbox.folders import make_root
from tuilab.sandbox.forker import fork_launcher
from tuilab.sandbox.inside import wire
from tuilab.sandbox.inside.marked import MarkedProcesses
from tuilab.sandbox.inside.removal import remove_root


class Level(StrEnum):
    """How a sandbox keeps hold of its processes, best first."""

    NAMESPACES = "namespaces"
    SUBREAPER = "subreaper"
    PORTABLE = "portable"


class LevelUnavailable(TuilabError):
    """The launcher could not set up its level of containment."""


class Refused(TuilabError):
    """The launcher could not do what was asked. The message is the system's reason."""


class Launcher:
    """A folder, and the launcher that starts programs in it and ends them."""

    def __init__(self, level: Level, isolated: bool, offline: bool) -> None:
        self.level = level
        self.root, lock = make_root()
        self._unlock = weakref.finalize(self, os.close, lock)
        self._lifeline, far_lifeline = socket.socketpair()
        _launches.add(self)
        try:
            with far_lifeline:
                far_lifeline.setblocking(True)  # whatever `socket.setdefaulttimeout` says
                order = {
                    "level": level.value,
                    "root": str(self.root),
                    "isolated": isolated,
                    "offline": offline,
                    "libraries": [str(Path(psutil.__file__).parent.parent)],
                }
                self._lifeline.settimeout(wire.PATIENCE)
                self._lifeline.sendall(marshal.dumps(order))
                fork_launcher(far_lifeline, lock)
                self.pid = int(self._receive(wire.PID_WIDTH))
            self._process = psutil.Process(self.pid)
            self.marked = MarkedProcesses(str(self.root), self.pid)
            if (message := self._receive(4096)) != wire.READY:
                reason = message.strip(wire.ENDED).decode(errors="replace")
                raise LevelUnavailable(reason or "the launcher died")
        except BaseException:
            self.release()
            raise

    def _receive(self, size: int) -> bytes:
        try:
            return self._lifeline.recv(size)
        except OSError as error:
            raise TuilabError(f"the launcher did not start: {error}") from None

    def ask(self, *request: object, descriptors: Sequence[int] = ()) -> tuple[object, list[int]]:
        """Call a method of the launcher's `RequestServer`. Gives its result, and the descriptors it sent."""
        channel, far_channel = socket.socketpair()
        received: list[int] = []
        with channel, far_channel:
            channel.settimeout(wire.PATIENCE)
            try:
                wire.send(self._lifeline, wire.REQUEST, [far_channel.fileno()])
                wire.send_value(channel, request, list(descriptors))
                poller = select.poll()
                for end in (channel, self._lifeline):
                    poller.register(end, select.POLLIN)
                if channel.fileno() not in dict(poller.poll(1000 * wire.PATIENCE)):
                    raise ConnectionError("it is gone, or hangs")
                failed, result = wire.receive_value(channel, received)
            except (OSError, EOFError) as error:
                raise TuilabError(f"the sandbox's launcher did not answer: {error}") from None
        if failed:
            raise Refused(result)
        return result, received

    def end_processes(self) -> None:
        if self.level is Level.PORTABLE:
            self.marked.end()
        with suppress(OSError):
            self._lifeline.send(wire.CLOSE)
            if self._lifeline.recv(4096).endswith(wire.ENDED):
                # This wakes any thread that still waits for an answer.
                self._lifeline.shutdown(socket.SHUT_RD)
                return
        # Somebody killed the launcher, or it hangs.
        self.marked.end()
        with suppress(psutil.Error):
            self._process.kill()

    def release(self) -> None:
        """Remove the folder, and let go of the launcher, which would remove it if this were cut short."""
        try:
            remove_root(str(self.root))
        finally:
            self.drop_descriptors()

    def close(self) -> None:
        self.end_processes()
        self.release()

    def drop_descriptors(self) -> None:
        self._lifeline.close()
        self._unlock()


_launches: weakref.WeakSet[Launcher] = weakref.WeakSet()


def _forget_launches() -> None:
    # A forked child that kept a lifeline open would keep the sandbox alive after the harness's death.
    for launch in list(_launches):
        launch.drop_descriptors()


os.register_at_fork(after_in_child=_forget_launches)
