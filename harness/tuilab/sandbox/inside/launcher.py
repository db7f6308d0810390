"""Starts programs, and ends everything under them once the lifeline, a socket to the harness, has closed.

The kernel closes the lifeline however the harness ends, so SIGKILL needs no special case.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import sys

from . import marks
from .removal import remove_root
from .requests import RequestServer
from .wire import ENDED, PID_WIDTH


class Order:
    """What the harness asks for. It arrives as a dictionary."""

    level: str
    root: str
    isolated: bool
    offline: bool
    libraries: list[str]


def run(descriptor: int) -> None:
    """The order is already waiting on the lifeline."""
    lifeline = _socket.socket(fileno=descriptor)
    order = Order()
    vars(order).update(marshal.loads(lifeline.recv(1 << 16)))
    os.environ[marks.VARIABLE] = order.root
    _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
    contain = {"namespaces": in_namespaces, "subreaper": as_subreaper, "portable": by_marker}[order.level]
    if order.isolated and os.geteuid() == 0 and sys.platform == "linux":
        from . import linux

        linux.obey_file_modes()
    try:
        lifeline.send(b"%*d" % (PID_WIDTH, os.getpid()))
        contain(order, lifeline)
    except OSError as error:
        complain(lifeline, error)
    finally:
        try:
            # The harness may look at the folders until it lets go of the lifeline.
            lifeline.send(ENDED)
            while lifeline.recv(1):
                pass
        except ConnectionError:
            pass
        remove_root(order.root)


def in_namespaces(order: Order, lifeline: _socket.socket) -> None:
    from . import linux

    linux.unshare_processes(order.isolated)
    if first := os.fork():
        # The kernel kills the namespace when its first process exits, and only then reports that exit.
        os.waitpid(first, 0)
        return
    try:
        linux.unshare_mounts()
        real_tmp = linux.make_tmp_private(order.root) if order.isolated else None
        if order.isolated and order.offline:
            linux.unshare_network()
        RequestServer(lifeline, real_tmp).serve()
    except OSError as error:
        complain(lifeline, error)
    finally:
        os._exit(0)


def as_subreaper(order: Order, lifeline: _socket.socket) -> None:
    from . import linux, procfs

    linux.adopt_orphans()
    try:
        RequestServer(lifeline).serve()
    finally:
        # Only children are signalled: the PID of a child cannot be reused before it is waited for.
        # Their own children are then adopted, and go in the next round.
        out_of_reach: set[int] = set()
        while children := set(procfs.children(os.getpid())) - out_of_reach:
            for child in children:
                try:
                    os.kill(child, _signal.SIGKILL)
                except PermissionError:  # It has become another user's, as through sudo.
                    out_of_reach.add(child)
            for child in children - out_of_reach:
                os.waitpid(child, 0)


def by_marker(order: Order, lifeline: _socket.socket) -> None:
    os.close(os.open(f"{order.root}/{marks.FILE}", os.O_CREAT, 0o600))
    try:
        RequestServer(lifeline).serve()
    finally:
        if harness_is_gone(lifeline):
            sys.path += order.libraries
            from .marked import MarkedProcesses

            MarkedProcesses(order.root, os.getpid()).end()


def complain(lifeline: _socket.socket, error: OSError) -> None:
    try:
        lifeline.send(str(error).encode(errors="replace"))
    except ConnectionError:
        pass


def harness_is_gone(lifeline: _socket.socket) -> bool:
    """Waits for the harness to say that it is done, or for its end of the lifeline to close."""
    try:
        return not lifeline.recv(1, _socket.MSG_PEEK)
    except ConnectionError:
        return True
