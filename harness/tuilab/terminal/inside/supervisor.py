"""The first process of a pane: starts the program as a shell starts a job, and reports how it ended.

tmux can lose the last output and the exit status of a pane's own process. So this one never exits, and
writes its reports to the terminal, where they queue behind all that the program wrote.
"""

import _signal  # type: ignore[import-not-found]
import marshal
import os

SET_BY_TMUX = ("TMUX", "TMUX_PANE", "TERM_PROGRAM", "TERM_PROGRAM_VERSION")
# No terminal gives this OSC number a meaning, so tmux drops the sequence.
REPORT = "\x1b]7770;{token};{event};{number}\x07"


def main(order_path: str) -> None:
    with open(order_path, "rb") as order:
        token, command, cwd, environment = marshal.loads(order.read())
    os.unlink(order_path)
    environment = {name: os.environ[name] for name in SET_BY_TMUX if name in os.environ} | environment

    def report(event: str, number: int) -> None:
        os.write(1, REPORT.format(token=token, event=event, number=number).encode())

    # This process is about to be in the background, and must still be able to write.
    _signal.signal(_signal.SIGTTOU, _signal.SIG_IGN)
    try:
        program = start(command, cwd, environment)
    except OSError as error:
        report("failed", error.errno or 0)
    else:
        report("started", 0)
        report("exited", wait(program))
    while True:
        _signal.pause()


def start(command: list[bytes], cwd: bytes, environment: dict[str, str]) -> int:
    failures, failure_report = os.pipe()
    program = os.fork()
    if program == 0:
        try:
            os.setpgid(0, 0)
            os.tcsetpgrp(0, os.getpid())
            for number in _signal.valid_signals() - {_signal.SIGKILL, _signal.SIGSTOP}:
                _signal.signal(number, _signal.SIG_DFL)
            os.chdir(cwd)
            os.execve(command[0], command[1:], environment)
        except OSError as error:
            os.write(failure_report, bytes([error.errno or 0]))
        finally:
            os._exit(127)
    os.close(failure_report)
    if failure := os.read(failures, 1):
        os.waitpid(program, 0)
        raise OSError(failure[0], os.strerror(failure[0]))
    return program


def wait(program: int) -> int:
    while True:
        _, status = os.waitpid(program, os.WUNTRACED)
        if not os.WIFSTOPPED(status):
            return os.waitstatus_to_exitcode(status)
        # Nobody is there to type `fg` after Ctrl+Z. tmux resumes a pane's process in the same way.
        if os.WSTOPSIG(status) not in (_signal.SIGTTIN, _signal.SIGTTOU):
            os.killpg(program, _signal.SIGCONT)
