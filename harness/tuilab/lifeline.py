"""A process group that does not outlive this process, however it ends."""

import subprocess

_WATCHER = "trap '' HUP INT TERM; read _; kill -KILL 0"


class Lifeline:
    """The group's leader is a shell that reads a pipe from us, and kills the group when that closes.

    A thread would not do: it cannot run while its process is stuck in a call that holds the interpreter.
    """

    def __init__(self) -> None:
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHER],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={},
            process_group=0,
        )
        self.group = self._watcher.pid

    def let_go(self) -> None:
        """For a forked child, whose copy of the pipe would keep the group alive."""
        assert self._watcher.stdin
        self._watcher.stdin.close()

    def close(self) -> None:
        """Kill the group."""
        self.let_go()
        self._watcher.wait()
