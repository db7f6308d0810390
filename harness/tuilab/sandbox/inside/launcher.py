"""Starts tmux, and ends everything under it once the lifeline, a socket to the harness, has closed.

The kernel closes the lifeline however the harness ends, so SIGKILL needs no special case.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import sys

from .removal import remove_root
from .tap import send_descriptor

READY = b"ready"
CLOSE = b"c"
ENDED = b"\0"


class Order:
    """What the harness asks for. It arrives as a dictionary."""

    level: str
    root: str
    isolated: bool
    offline: bool
    read_only: list[str]
    tmux: list[str]
    lifeline: int
    control: int
    lock: int
    libraries: list[str]


def main(encoded_order: str) -> None:
    order = Order()
    vars(order).update(marshal.loads(bytes.fromhex(encoded_order)))
    for descriptor in (order.lifeline, order.control, order.lock):
        os.set_inheritable(descriptor, False)
    # A CI runner that signals a whole process tree must not stop the clean-up.
    for number in (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP):
        _signal.signal(number, lambda *_: None)
    _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
    contain = {"namespaces": in_namespaces, "subreaper": as_subreaper, "portable": by_marker}[order.level]
    lifeline = _socket.socket(fileno=order.lifeline)
    if order.isolated and os.geteuid() == 0 and sys.platform == "linux":
        from . import linux

        linux.obey_file_modes()
    try:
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
    os._exit(0)


def in_namespaces(order: Order, lifeline: _socket.socket) -> None:
    from . import linux

    linux.unshare_processes(order.isolated)
    if first := os.fork():
        os.close(order.control)
        # The kernel kills the namespace when its first process exits, and only then reports that exit.
        os.waitpid(first, 0)
        return
    try:
        linux.unshare_mounts()
        if order.isolated:
            linux.make_tmp_private(order.root, order.read_only)
        if order.isolated and order.offline:
            linux.unshare_network()
        serve(order, lifeline)
    except OSError as error:
        complain(lifeline, error)
    finally:
        os._exit(0)


def as_subreaper(order: Order, lifeline: _socket.socket) -> None:
    from . import linux, procfs

    linux.adopt_orphans()
    try:
        serve(order, lifeline)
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
    try:
        serve(order, lifeline)
    finally:
        if harness_is_gone(lifeline):
            sys.path += order.libraries
            from .marked import MarkedProcesses

            MarkedProcesses(order.root, os.getpid()).end()


def serve(order: Order, lifeline: _socket.socket) -> None:
    """Start tmux, and return when the harness is done or gone."""
    streams = [(os.POSIX_SPAWN_DUP2, order.control, stream) for stream in (0, 1, 2)]
    _signal.signal(_signal.SIGCHLD, reap)
    try:
        os.posix_spawn(order.tmux[0], order.tmux, os.environ, file_actions=streams, setsigmask=())
        os.close(order.control)
        if order.isolated:
            listener = _socket.socket()
            listener.bind(("127.0.0.1", 0))
            listener.listen(128)
            send_descriptor(lifeline, READY, listener.fileno())
            listener.close()
        else:
            lifeline.send(READY)
        lifeline.recv(1, _socket.MSG_PEEK)
    except ConnectionError:
        pass
    finally:
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)


def complain(lifeline: _socket.socket, error: OSError) -> None:
    try:
        lifeline.send(str(error).encode(errors="replace"))
    except ConnectionError:
        pass


def reap(*_: object) -> None:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        pass


def harness_is_gone(lifeline: _socket.socket) -> bool:
    """Waits for the harness to say that it is done, or for its end of the lifeline to close."""
    try:
        return not lifeline.recv(1, _socket.MSG_PEEK)
    except ConnectionError:
        return True
