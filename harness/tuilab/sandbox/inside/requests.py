"""Answers the harness's requests from inside the sandbox, and reaps whatever ends there."""

import _signal  # type: ignore[import-not-found]
import _socket
import fcntl
import os
import select
import termios
lazy from collections.abc import Callable

from . import marks, supervisor, wire

CATCHABLE = _signal.valid_signals() - {_signal.SIGKILL, _signal.SIGSTOP}


class RequestServer:
    def __init__(self, lifeline: _socket.socket, real_tmp: int | None = None) -> None:
        self._lifeline = lifeline
        self._real_tmp = real_tmp
        self._reports: dict[int, int] = {}
        """For each child that has not been waited for, the pipe that takes its exit status."""
        self._received: list[int] = []
        self._to_send: list[int] = []

    def serve(self) -> None:
        """Return when the harness is done or gone."""
        bell, bell_push = os.pipe()
        os.set_blocking(bell_push, False)
        _signal.set_wakeup_fd(bell_push, warn_on_full_buffer=False)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)
        poller = select.poll()
        for descriptor in (bell, self._lifeline.fileno()):
            poller.register(descriptor, select.POLLIN)
        try:
            self._lifeline.send(wire.READY)
            while True:
                if bell in dict(poller.poll()):
                    os.read(bell, 4096)
                    self._reap()
                elif self._lifeline.recv(1, _socket.MSG_PEEK) == wire.REQUEST:
                    self._answer()
                else:
                    return
        except ConnectionError:
            pass
        finally:
            _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
            self._reap()

    def _reap(self) -> None:
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return
            if not pid:
                return
            if (report := self._reports.pop(pid, None)) is not None:
                try:
                    os.write(report, b"%d" % os.waitstatus_to_exitcode(status))
                except BrokenPipeError:
                    pass
                os.close(report)

    def _answer(self) -> None:
        _, descriptors = wire.receive(self._lifeline, 1)
        if not descriptors:  # There was no room for it. The harness's wait runs out.
            return
        channel = _socket.socket(fileno=descriptors[0])
        channel.settimeout(wire.PATIENCE)
        try:
            name, *arguments = wire.receive_value(channel, self._received)
            try:
                answer = (0, getattr(self, str(name))(*arguments))
            except OSError as error:
                answer = (error.errno or 1, error.strerror)
            wire.send_value(channel, answer, self._to_send)
        except OSError, EOFError:
            pass  # The harness was interrupted, and no longer waits for this.
        finally:
            channel.close()
            for descriptors in (self._received, self._to_send):
                while descriptors:
                    os.close(descriptors.pop())

    def spawn(self, command: list[bytes], cwd: bytes, environment: dict[bytes, bytes]) -> int:
        """With the request come the pipe for the exit status, the three streams, and perhaps a terminal."""

        def execute() -> None:
            marks.carry(os.environb[marks.VARIABLE.encode()])
            os.execve(command[0], command[1:], environment)

        return self._start(execute, cwd)

    def supervise(self, address: str) -> int:
        """Like `spawn`, for `supervisor.py`, which this interpreter can run without starting another."""

        def run() -> None:
            _signal.set_wakeup_fd(-1)
            os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)
            supervisor.main(address)

        return self._start(run)

    def _start(self, become: Callable[[], None], cwd: bytes = b"/") -> int:
        failures, failure = os.pipe()
        try:
            try:
                if not (pid := os.fork()):
                    _in_child(become, cwd, self._received[1:], failure)
            finally:
                os.close(failure)
            # The pipe closes once the child has become what it was meant to.
            if reason := os.read(failures, 1 << 16):
                raise OSError(1, os.fsdecode(reason))
        finally:
            os.close(failures)
        self._reports[pid] = self._received.pop(0)
        return pid

    def signal(self, pid: int, number: int, group: bool) -> None:
        # The PID of a child cannot be reused before it is waited for.
        if pid in self._reports:
            (os.killpg if group else os.kill)(pid, number)

    def socket(self, family: int) -> None:
        """A socket belongs to the network in which it was made, whoever uses it."""
        self._to_send.append(_socket.socket(family).detach())

    def show(self, path: str, writable: bool) -> None:
        from . import linux

        linux.show(path, writable, self._real_tmp)

    def hide(self, path: str) -> None:
        from . import linux

        linux.hide(path)


def _in_child(become: Callable[[], None], cwd: bytes, streams: list[int], failure: int) -> None:
    try:
        os.setsid()
        if streams[3:]:
            fcntl.ioctl(streams[3], termios.TIOCSCTTY, 0)
        for number, stream in enumerate(streams[:3]):
            os.dup2(stream, number)
        for number in CATCHABLE:
            _signal.signal(number, _signal.SIG_DFL)
        _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
        os.chdir(cwd)
        become()
    except OSError as error:
        place = b"the folder %s: " % cwd if error.filename == cwd else b""
        os.write(failure, place + os.strerror(error.errno or 0).encode())
    finally:
        os._exit(127)
