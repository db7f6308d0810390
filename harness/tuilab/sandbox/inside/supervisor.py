"""The first process of a terminal: starts the program as a shell starts a job, and reports how it ended.

tmux can lose the last output and the exit status of a pane's own process. So this one never exits, and
writes the status to the terminal, where it queues behind all that the program wrote.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import sys

from . import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
else:
    import posix as os

# No terminal gives this OSC number a meaning, so tmux drops the sequence.
EXIT_REPORT = b"\x1b]7770;%s;%d\x07"


def main(address: str) -> None:
    harness = _socket.socket(_socket.AF_UNIX)
    harness.connect(address)
    tty = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, (0).to_bytes(4, sys.byteorder))
    harness.sendmsg([b"supervisor"], [tty])
    token, *order = marshal.loads(b"".join(iter(lambda: harness.recv(1 << 16), b"")))
    # This process is about to be in the background, and must still be able to write.
    _signal.signal(_signal.SIGTTOU, _signal.SIG_IGN)
    # Opened anew, because the program may make the descriptors that it shares with us non-blocking.
    terminal = os.open("/dev/tty", os.O_WRONLY)
    program = start(harness, *order)
    harness.close()
    status = wait(program)

    import termios

    # Undoes a Ctrl+S, which would hold the report back.
    termios.tcflow(terminal, termios.TCOOFF)
    termios.tcflow(terminal, termios.TCOON)
    os.write(terminal, EXIT_REPORT % (token, status))
    while True:
        _signal.pause()


def start(
    harness: _socket.socket,
    command: list[bytes],
    cwd: bytes,
    environment: dict[bytes, bytes],
    names: list[bytes],
) -> int:
    """The harness reads the program's PID, and then why it did not start, unless `exec` ends the stream."""
    if program := os.fork():
        return program
    try:
        harness.send(b"%d\n" % os.getpid())
        os.setpgid(0, 0)
        os.tcsetpgrp(0, os.getpid())
        for number in _signal.valid_signals() - {_signal.SIGKILL, _signal.SIGSTOP}:
            _signal.signal(number, _signal.SIG_DFL)
        os.chdir(cwd)
        own: dict[bytes, bytes] = vars(os)["environ"]
        marks.carry(own.get(marks.VARIABLE.encode(), b"/dev/null"))
        inherited = {name: own[name] for name in names if name in own}
        os.execve(command[0], command[1:], inherited | environment)
    except OSError as error:
        place = b"the folder %s: " % cwd if error.filename == cwd else b""
        harness.send(place + os.strerror(error.errno or 0).encode())
    finally:
        os._exit(127)


def wait(program: int) -> int:
    while True:
        _, status = os.waitpid(program, os.WUNTRACED)
        if not os.WIFSTOPPED(status):
            return os.waitstatus_to_exitcode(status)
        # Nobody is there to type `fg` after Ctrl+Z. tmux resumes a pane's process in the same way.
        if os.WSTOPSIG(status) not in (_signal.SIGTTIN, _signal.SIGTTOU):
            try:
                os.killpg(program, _signal.SIGCONT)
            except ProcessLookupError:  # It has left its process group.
                os.kill(program, _signal.SIGCONT)
