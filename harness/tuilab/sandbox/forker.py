"""The harness's side of `inside/forker.py`."""

import atexit
import os
import resource
import socket
import subprocess
import sys
import threading
from contextlib import suppress

from tuilab.sandbox.environment import own_environment
from tuilab.sandbox.folders import parent_folder
from tuilab.sandbox.inside import procfs, wire
from tuilab.sandbox.interpreter import inside_command

_LIMITS = [getattr(resource, name) for name in dir(resource) if name.startswith("RLIMIT_")]


def inheritance() -> tuple[object, ...]:
    """What a process that started now would get from this one. One that started earlier may differ in it."""
    if sys.platform == "linux":
        umask = procfs.read("self/status").partition(b"\nUmask:")[2][:5]
        system: object = (umask, os.sched_getaffinity(0), _namespaces())
    else:
        system = _umask()
    user = os.geteuid(), os.getegid(), os.getgroups()
    limits = [resource.getrlimit(limit) for limit in _LIMITS]
    return system, user, limits, os.getpriority(os.PRIO_PROCESS, 0), own_environment()


def _umask() -> int:
    """`os.umask` tells it only by changing it, under the feet of other threads."""
    probe = parent_folder() / f"tuilab-umask-{os.urandom(8).hex()}"
    probe.mkdir(0o777)
    try:
        return ~probe.stat().st_mode & 0o777
    finally:
        probe.rmdir()


def _namespaces() -> list[int]:
    with suppress(OSError):
        return [os.stat(f"/proc/thread-self/ns/{kind}").st_ino for kind in ("user", "mnt", "net")]  # noqa: PTH116
    return []


class _Forker:
    def __init__(self) -> None:
        self.inheritance = inheritance()
        self.connection, far_end = socket.socketpair()
        with far_end:
            far_end.setblocking(True)  # whatever `socket.setdefaulttimeout` says
            self.process = subprocess.Popen(
                inside_command("forker", str(far_end.fileno())),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                env=own_environment(),
                cwd="/",
                # Out of reach of Ctrl+C, and of a kill of the harness's process group.
                start_new_session=True,
            )

    def close(self) -> None:
        """It serves the requests that it already has. Its launchers live on."""
        with self.connection, suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
        self.process.wait()


_current: _Forker | None = None
_lock = threading.Lock()


def fork_launcher(lifeline: socket.socket, lock: int) -> None:
    """The launcher reads its order from `lifeline`, and keeps the folder's `lock` as long as it lives."""
    global _current
    with _lock:
        if _current and (_current.process.poll() is not None or _current.inheritance != inheritance()):
            _close()
        _current = _current or _Forker()
        wire.send(_current.connection, wire.REQUEST, [lifeline.fileno(), lock])


@atexit.register
def _close() -> None:
    global _current
    forker, _current = _current, None
    if forker:
        forker.close()


def _forget() -> None:
    # A forked child starts its own, so that its sandboxes are its descendants.
    global _current, _lock
    if _current:
        _current.connection.close()
        _current.process.returncode = 0
    _current, _lock = None, threading.Lock()


os.register_at_fork(after_in_child=_forget)
