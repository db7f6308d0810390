"""A program that was started in a sandbox."""

import os
import select
import signal
import subprocess
import threading
from contextlib import ExitStack
from typing import Protocol, cast

from tuilab.errors import UsageError
from tuilab.sandbox.launch import Launcher, Refused

LONGEST_POLL = 86_400.0


class HasDescriptor(Protocol):
    def fileno(self) -> int: ...


Stream = int | HasDescriptor | None


class Process:
    """Much like `subprocess.Popen`. If a signal killed it, the exit status is minus that signal's number."""

    def __init__(
        self,
        launch: Launcher,
        words: list[str],
        request: tuple[object, ...],
        streams: tuple[Stream, Stream, Stream],
        terminal: Stream,
    ) -> None:
        self._launcher = launch
        self.words = words
        self._status: int | None = None
        self._lock = threading.Lock()
        with ExitStack() as own:
            self._report, far_report = os.pipe()
            own.callback(os.close, far_report)
            try:
                if terminal is None:
                    default = os.open(os.devnull, os.O_RDWR)
                    own.callback(os.close, default)
                else:
                    default = _descriptor(terminal)
                given = [default if stream is None else _descriptor(stream) for stream in streams]
                given += [] if terminal is None else [default]
                pid, _ = launch.ask(*request, descriptors=[far_report, *given])
            except BaseException as error:
                os.close(self._report)
                if isinstance(error, Refused):
                    raise UsageError(f"cannot run {words[0]}: {error}") from None
                raise
        self.inner_pid = cast(int, pid)
        """Its number inside the sandbox. Never signal that from outside; see `Sandbox.find_process`."""

    def fileno(self) -> int:
        """For `select`: it becomes readable at the exit. It is closed once `poll` has given the status."""
        return self._report

    def poll(self) -> int | None:
        """The exit status, or None while it runs."""
        return self._await(0)

    def wait(self, timeout: float | None = None) -> int:
        """The exit status. Raises `subprocess.TimeoutExpired`, and leaves it running, at the timeout."""
        while (status := self._await(LONGEST_POLL if timeout is None else timeout)) is None:
            if timeout is not None:
                raise subprocess.TimeoutExpired(self.words, timeout)
        return status

    def signal(self, number: int, group: bool = False) -> None:
        """With `group`, its whole process group gets the signal. Nothing happens once it has exited."""
        if self.poll() is None:
            try:
                self._launcher.ask("signal", self.inner_pid, int(number), group)
            except Refused as error:
                if self.poll() is None:
                    raise UsageError(f"cannot send signal {number} to {self.words[0]}: {error}") from None

    def _await(self, seconds: float) -> int | None:
        with ExitStack() as own:
            with self._lock:
                if self._status is not None:
                    return self._status
                # A copy, because another thread may close the pipe during the wait.
                report = os.dup(self._report)
                own.callback(os.close, report)
            poller = select.poll()
            poller.register(report, select.POLLIN)
            if not poller.poll(1000 * min(max(seconds, 0), LONGEST_POLL)):
                return None
        with self._lock:
            if self._status is None:
                # The launcher says nothing of those that it kills as the sandbox closes.
                self._settle(int(os.read(self._report, 16) or -signal.SIGKILL))
            return self._status

    def note_the_end(self) -> None:
        """For the sandbox, once it has ended its processes."""
        self.poll()
        with self._lock:
            if self._status is None:
                self._settle(-signal.SIGKILL)

    def _settle(self, status: int) -> None:
        self._status = status
        os.close(self._report)
        self._report = -1


def _descriptor(stream: int | HasDescriptor) -> int:
    descriptor = stream if isinstance(stream, int) else stream.fileno()
    try:
        os.fstat(descriptor)
    except OSError:
        raise UsageError(f"a stream must be an open file or descriptor, not {stream!r}") from None
    return descriptor
